"""Many series in one contest, corrected for having tried them all."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evofx.backtest.splits import DEFAULT_TEST
from evofx.compute.workers import Workers
from evofx.data import Panel
from evofx.data.ecb import as_pair
from evofx.errors import InputError
from evofx.jsonable import jsonable
from evofx.models.lineup import ENSEMBLE, Lineup, slow_models
from evofx.options import Settings
from evofx.stats.significance import holm
from evofx.targets import target_named
from evofx.verdict.evaluation import evaluate_panel
from evofx.verdict.verdict import Verdict, p_text

_COLUMNS = (
    *("series", "test_steps", "best", "rmse_ratio", "p_value", "p_adjusted", "skill", "tradable", "drift", "pegged"),
    *("artefact", "doubtful", "horizon", "detectable_r_squared", "impossible_moves", "text", "notices", "error"),
)
_FLAGS, _COUNTS = ["skill", "drift", "pegged", "artefact", "doubtful"], ["test_steps", "horizon", "impossible_moves"]
_REMARKS = {
    "artefact": "Made from prices that nobody could have dealt at, so not tradable",
    "implausible": "Implausibly good, so more likely a leak than real",
    "pegged": "Pegged or managed, so following a central bank",
    "drift": "Only a drift, which interest rates may offset",
}


@dataclass(frozen=True)
class Unreadable:
    name: str
    error: str


@dataclass(frozen=True, eq=False)
class Screening:
    """`table` has a row a series. Its `p_value` allows for the models tried, and `p_adjusted` for the series too."""

    target: str
    table: pd.DataFrame
    verdict: Verdict

    @property
    def notices(self) -> tuple[str, ...]:
        """Every series' notices. One that they all have is given once, and any other under the series that have it."""
        screened, having = self.table[self.table.error.isna()], defaultdict(list)
        for series, notices in zip(screened.series, screened.notices, strict=True):
            for notice in notices:
                having[notice].append(series)
        return tuple(
            notice if len(names) == len(screened) or notice.startswith(names[0]) else f"{', '.join(names)}: {notice}"
            for notice, names in having.items()
        )

    @property
    def flat_table(self) -> pd.DataFrame:
        """With each series' notices as one text, as a cell can hold them."""
        return self.table.assign(notices=self.table.notices.map(" ".join, na_action="ignore"))

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = jsonable(
            {"target": self.target, "series": self.table.to_dict("records"), "verdict": self.verdict}
        )
        return fields


class Screened(NamedTuple):
    """One series on its own. It has no verdict if it could not be evaluated."""

    facts: dict[str, Any]
    verdict: Verdict | None = None


def screen_panels(
    panels: Sequence[Panel | Unreadable], lineup: Lineup, settings: Settings, workers: Workers
) -> Screening:
    _require_one_pair([each.name for each in panels if isinstance(each, Panel) and each.rates is not None])
    screened: list[Screened] = []
    target = target_named(settings["target"])
    windows = sum(len(each.times) for each in panels if isinstance(each, Panel)) // (settings["test"] or DEFAULT_TEST)
    workers.watch("Screening", 0, len(panels))
    for each in workers.map(_screen_one, workers.share((lineup, settings)), panels, windows * slow_models(lineup)):
        screened.append(each)
        workers.watch("Screening", len(screened), len(panels))
    if not any(each.verdict for each in screened):
        raise InputError(f"No series could be screened. {screened[0].facts['error']}")
    table = _table(screened)
    table["tradable"] = table.tradable.eq(True) if target.directional else None
    return Screening(target.name, table, _verdict(table, traded=target.directional))


def _require_one_pair(names: list[str]) -> None:
    """Of the series that were given interest rates. A name such as eurusd_daily says which pair it is."""
    pairs = {as_pair(re.sub(r"(?i)^([a-z]{3}.?[a-z]{3})[^a-z].*", r"\1", name)) or name: name for name in names}
    if len(pairs) > 1:
        one, other, *_ = pairs.values()
        raise InputError(
            f"--rates are the interest rates of one pair, so they cannot serve both {one} and {other}. Screen without "
            "--rates, then evaluate each series of interest with its own."
        )


def _screen_one(shared: tuple[Lineup, Settings], panel: Panel | Unreadable) -> Screened:
    lineup, settings = shared
    if isinstance(panel, Unreadable):
        return Screened({"series": panel.name, "error": panel.error})
    try:
        found = evaluate_panel(panel, settings, lineup, Workers())
    except InputError as error:
        return Screened({"series": panel.name, "error": str(error)})
    facts = {
        "series": panel.name,
        "test_steps": found.test_steps,
        "rmse_ratio": found.scores.rmse_ratio[ENSEMBLE],
        "pegged": panel.pegged,
        "artefact": bool(panel.artefacts),
        "impossible_moves": panel.impossible_moves,
        "notices": found.notices,
    }
    return Screened(facts, found.verdict)


def _table(screened: list[Screened]) -> pd.DataFrame:
    """Each series' verdict as it stands once the others are allowed for, with the best first."""
    adjusted = holm(np.array([each.verdict and each.verdict.p_value for each in screened], dtype=float))
    others = f"the {np.sum(~np.isnan(adjusted))} series"
    rows = [
        facts | (vars(verdict.among(p_value, others)) if verdict else {}) | {"p_adjusted": p_value}
        for (facts, verdict), p_value in zip(screened, adjusted, strict=True)
    ]
    table = pd.DataFrame(rows).reindex(columns=_COLUMNS).astype({"p_value": float} | dict.fromkeys(_COUNTS, "Int64"))
    table[_FLAGS] = table[_FLAGS].eq(True)
    return table.sort_values(["p_adjusted", "p_value"], kind="stable", ignore_index=True)


def _verdict(table: pd.DataFrame, *, traded: bool) -> Verdict:
    tested, skilled = table[table.p_value.notna()], table[table.skill]
    tradable, horizon = bool(table.tradable.any()) if traded else None, int(table.horizon.dropna().iloc[0])
    if tested.empty:
        text = "None of the series moves, so there is nothing to test."
        return Verdict(False, tradable, None, None, text, horizon=horizon)
    best, p_value = str(tested.series.iloc[0]), float(tested.p_adjusted.iloc[0])
    allowing = f"after allowing for all {len(tested)} series and their models"
    if skilled.empty:
        text = f"No evidence of skill {allowing} (best: {best}, {p_text(p_value)})."
        return Verdict(False, tradable, best, p_value, text, horizon=horizon)
    flags = skilled.assign(artefact=skilled.artefact & traded, implausible=skilled.doubtful & ~skilled.artefact)
    remarks = {
        flag: f"{remark}: {', '.join(flags.series[flags[flag]])}." if flags[flag].any() else ""
        for flag, remark in _REMARKS.items()
    }
    doubts = [remarks.pop("artefact"), remarks.pop("implausible")]
    sentences = [*doubts, f"Evidence of skill in {', '.join(skilled.series)}, {allowing}.", *remarks.values()]
    if traded:
        paying = ", ".join(table.series[table.tradable])
        sentences.append(
            f"Profitable after costs: {paying}." if paying else "None is shown to be tradable after costs."
        )
    text = " ".join(filter(None, sentences))
    drift, doubtful = bool(skilled.drift.all()), bool(skilled.doubtful.all())
    return Verdict(True, tradable, best, p_value, text, drift, horizon, doubtful=doubtful)
