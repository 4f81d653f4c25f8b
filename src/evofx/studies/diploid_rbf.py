"""The thesis's RBF network on stock indices, with the indices joined by date and joined as they were known."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evofx.api.contests import evaluate
from evofx.api.results import Result
from evofx.data import Series, load
from evofx.models import Evolved
from evofx.models.committee.champion import Champion
from evofx.models.scaler import Scaler
from evofx.options import Options, listed
from evofx.search import Diploid
from evofx.stats.significance import SIGNIFICANT, holm
from evofx.studies.study import PAIR, Finding
from evofx.targets import Window
from evofx.verdict.verdict import p_text

_COLUMNS = {"total_return": ("return", "+,.0%"), "sharpe": ("Sharpe", "+.2f"), "p_value": ("p", "p")}
_CLAIM = "The thesis reports, in a chart without figures, that following its network beats holding the market."


@dataclass(frozen=True)
class OnUnitRange:
    """The thesis's own scaling: each input runs from 0 to 1 over the training window."""

    champion: Champion
    name: str = "RBF, levels"

    def fit(self, window: Window, rng: np.random.Generator) -> Evolved:
        return self.champion.fit_scaled(
            window, Scaler(window.features, window.inputs.min(axis=0), np.ptp(window.inputs, axis=0)), rng
        )


def diploid_rbf(options: Options) -> Iterator[Finding]:
    indices = [load(each) for each in listed(options.get("inputs") or ())]
    joins = {"by date": [_by_date(each) for each in indices]} if indices else {}
    results = {join: _contests(inputs, options) for join, inputs in (joins | {"in time": indices}).items()}
    tables = {join: _scores(contests) for join, contests in results.items()}
    columns = {
        f"{join} {key}": (f"{join}: {header}" if key == "total_return" else header, form)
        for join in tables
        for key, (header, form) in _COLUMNS.items()
    }
    if indices:
        joining = "'By date' pairs each fixing with that day's closes; 'in time' uses only those already known."
    else:
        joining = "No index was given, so the inputs are the last three returns. Add the S&P 500 and the DAX as inputs."
    yield Finding(
        "The diploid RBF network against the market",
        f"{_CLAIM} Below are {results['in time'][0].test_steps:,} out-of-sample days before costs, with each model's "
        f"uncorrected p-value against no change. {joining}",
        pd.concat([table.add_prefix(f"{join} ") for join, table in tables.items()], axis=1),
        " ".join(_conclusion(join, table) for join, table in tables.items()),
        columns,
    )


def _by_date(index: Series) -> Series:
    """A join by date treats a day's close as known all that day, whenever it really was."""
    closes = pd.Series(index.values, index.times.tz_localize(None).normalize(), name=index.name)
    return load(closes.groupby(level=0).last(), when="00:00,UTC", kind=index.kind)


def _contests(indices: list[Series], options: Options) -> list[Result]:
    """Each coding on the indices' returns and, if there are any, the indices themselves."""
    recipe = options | {"inputs": indices, "plain": True, "cost_bp": 0}
    contests = [
        evaluate(PAIR, **recipe | {"models": ["rbf"], "search": Diploid(coding="ieee")}),
        evaluate(PAIR, **recipe | {"models": ["rbf", "linear"], "search": Diploid(coding="gray")}),
    ]
    champion = Champion("rbf", contests[-1].settings)
    if indices:
        levels = [load(each, kind="level") for each in indices]
        contests.append(evaluate(PAIR, **recipe | {"inputs": levels, "models": [OnUnitRange(champion)]}))
    return contests


def _scores(contests: list[Result]) -> pd.DataFrame:
    ieee, gray, *levels = contests
    rows = {"RBF, IEEE 754": ieee.scores.loc["rbf"], "RBF, Gray": gray.scores.loc["rbf"]}
    if levels:
        rows[OnUnitRange.name] = levels[0].scores.loc[OnUnitRange.name]
    rows |= {"linear": gray.scores.loc["linear"], "buy and hold": pd.Series(vars(gray.holding))}
    return pd.DataFrame(rows).T[list(_COLUMNS)]


def _conclusion(join: str, table: pd.DataFrame) -> str:
    corrected = pd.Series(holm(table.p_value.to_numpy()), table.index)
    odds = f"{p_text(corrected.min())} after allowing for {corrected.count()} models"
    if corrected.min() >= SIGNIFICANT:
        return f"Joined {join}, nothing shows skill ({odds})."
    caution = ", which is look-ahead for any index that closes after 14:15 in Frankfurt" if join == "by date" else ""
    return f"Joined {join}, '{corrected.idxmin()}' shows skill ({odds}){caution}."
