"""Many series in one contest, corrected for having tried them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from evofx.backtest.splits import DEFAULT_TEST
from evofx.compute.workers import Workers
from evofx.data import Panel
from evofx.errors import InputError
from evofx.jsonable import jsonable
from evofx.models.lineup import ENSEMBLE, Lineup, slow_models
from evofx.options import Settings
from evofx.stats.significance import SIGNIFICANT, holm
from evofx.targets import target_named
from evofx.verdict.evaluation import evaluate_panel
from evofx.verdict.verdict import Verdict
from evofx.verdict.wording import p_text

_COLUMNS = (
    *("series", "test_steps", "best", "rmse_ratio", "p_value", "p_adjusted"),
    *("skill", "tradable", "drift", "pegged", "text", "notices", "error"),
)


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

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = jsonable(
            {"target": self.target, "series": self.table.to_dict("records"), "verdict": self.verdict}
        )
        return fields


def screen_panels(
    panels: Sequence[Panel | Unreadable], lineup: Lineup, settings: Settings, workers: Workers
) -> Screening:
    rows: list[dict[str, Any]] = []
    target = target_named(settings["target"])
    windows = sum(len(each.times) for each in panels if isinstance(each, Panel)) // (settings["test"] or DEFAULT_TEST)
    workers.watch("Screening", 0, len(panels))
    for row in workers.map(_screen_one, workers.share((lineup, settings)), panels, windows * slow_models(lineup)):
        rows.append(row)
        workers.watch("Screening", len(rows), len(panels))
    table = pd.DataFrame(rows).reindex(columns=_COLUMNS).astype({"p_value": float, "test_steps": "Int64"})
    if table.error.notna().all():
        raise InputError(f"No series could be screened. {table.error.iloc[0]}")
    table["p_adjusted"] = holm(table.p_value.to_numpy())
    table["skill"] = table.skill.eq(True) & (table.p_adjusted < SIGNIFICANT)
    table["tradable"] = table.tradable.eq(True) & table.skill if target.directional else None
    table[["drift", "pegged"]] = table[["drift", "pegged"]].eq(True)
    table = table.sort_values(["p_adjusted", "p_value"], kind="stable", ignore_index=True)
    return Screening(target.name, table, _verdict(table, traded=target.directional))


def _screen_one(shared: tuple[Lineup, Settings], panel: Panel | Unreadable) -> dict[str, Any]:
    lineup, settings = shared
    if isinstance(panel, Unreadable):
        return {"series": panel.name, "error": panel.error}
    try:
        found = evaluate_panel(panel, settings, lineup, Workers())
    except InputError as error:
        return {"series": panel.name, "error": str(error)}
    own = {"series": panel.name, "test_steps": found.test_steps, "pegged": panel.pegged, "notices": found.notices}
    return own | vars(found.verdict) | {"rmse_ratio": found.scores.rmse_ratio[ENSEMBLE]}


def _verdict(table: pd.DataFrame, *, traded: bool) -> Verdict:
    tested, skilled = table[table.p_value.notna()], table[table.skill]
    tradable = bool(table.tradable.any()) if traded else None
    if tested.empty:
        return Verdict(False, tradable, None, None, "None of the series moves, so there is nothing to test.")
    best, p_value = str(tested.series.iloc[0]), float(tested.p_adjusted.iloc[0])
    allowing = f"after allowing for all {len(tested)} series and their models"
    if skilled.empty:
        return Verdict(
            False, tradable, best, p_value, f"No evidence of skill {allowing} (best: {best}, {p_text(p_value)})."
        )
    sentences = [f"Evidence of skill in {', '.join(skilled.series)}, {allowing}."]
    if skilled.pegged.any():
        sentences.append(
            f"Pegged or managed, so following a central bank: {', '.join(skilled.series[skilled.pegged])}."
        )
    if skilled.drift.any():
        sentences.append(f"Only a drift, which interest rates may offset: {', '.join(skilled.series[skilled.drift])}.")
    if traded:
        paying = ", ".join(table.series[table.tradable])
        sentences.append(
            f"Profitable after costs: {paying}." if paying else "None is shown to be tradable after costs."
        )
    return Verdict(True, tradable, best, p_value, " ".join(sentences))
