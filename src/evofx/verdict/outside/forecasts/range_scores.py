"""How well outside ranges held, beside the simplest range there is."""

from dataclasses import asdict

import numpy as np
import pandas as pd
from scipy import special

from evofx.backtest.prediction import DEFAULT_LEVEL
from evofx.errors import InputError
from evofx.stats.ranges import RangeRecord, score_ranges
from evofx.verdict.contest import Contest
from evofx.verdict.outside.forecasts.columns import ForecastColumns


def score_intervals(columns: ForecastColumns, contest: Contest, level: float | None) -> tuple[pd.DataFrame, list[str]]:
    """A row for each model and level, and notices.

    `no-change` is a normal range around the last price, as wide as recent moves suggest.
    """
    levels = {each: each.level or level or each.assumed_level(DEFAULT_LEVEL) for each in columns.intervals}
    if level is not None:
        stated = ", ".join(f"{each:g}" for each in sorted(set(levels.values())))
        if not (levels := {interval: each for interval, each in levels.items() if np.isclose(each, level)}):
            raise InputError(f"The table has no range at --level {level:g}. Its levels are {stated}.")
    ranges = [(each.model, at, columns.ends[each.low], columns.ends[each.high]) for each, at in levels.items()]
    for at in set(levels.values()):
        half_width = special.ndtri(0.5 + at / 2) * contest.rows.scale
        ranges.append(("no-change", at, -half_width, half_width))
    records = [
        {"model": model} | asdict(score_ranges(contest.rows.next_returns, low, high, at, contest.overlap))
        for model, at, low, high in ranges
    ]
    notices = [
        f"`{each.low}` and `{each.high}` are taken for a {at:.0%} range. If they are at another level, add --level."
        for each, at in levels.items()
        if each.level is None and level is None
    ]
    return pd.DataFrame(records).sort_values(["level", "pinball"], ignore_index=True), notices


def main_record(scores: pd.DataFrame, ranked: list[str]) -> RangeRecord:
    """That of the best model that has ranges, at its level nearest to the usual one."""
    theirs = scores[scores.model == next(name for name in ranked if name in set(scores.model))]
    record = theirs.drop(columns="model").to_dict("records")[np.abs(theirs.level - DEFAULT_LEVEL).argmin()]
    return RangeRecord(**{str(name): value for name, value in record.items()})
