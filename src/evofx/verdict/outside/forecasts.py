"""The contest between a file's forecasts and our benchmarks."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evofx.arrays import Integers
from evofx.backtest.splits import FEWEST_TEST_STEPS
from evofx.data import Panel
from evofx.errors import InputError
from evofx.options import Settings
from evofx.targets import tabulate, target_named
from evofx.targets.table import outcome_times
from evofx.verdict.contest import Contest
from evofx.verdict.evaluation import Evaluation, assess
from evofx.verdict.outside.columns import forecast_columns
from evofx.verdict.outside.dates import is_coarser, matching_notices, too_little_data
from evofx.verdict.outside.horizons import at_one_horizon
from evofx.verdict.outside.layout import OutsideTable
from evofx.verdict.outside.range_scores import score_intervals


def judge_forecasts(
    panel: Panel, given: OutsideTable, settings: Settings, units: str | None, level: float | None
) -> tuple[Evaluation, pd.DataFrame | None]:
    """Also the record of each model's ranges, if the file has any."""
    asked = None if settings["horizon"] is None else panel.steps_in(settings["horizon"])
    matched, horizon = at_one_horizon(panel, given, asked, settings["target"])
    steps = matched.dates["first"].to_numpy()
    _require_enough(panel, given, len(steps), f"match the series at a horizon of {horizon}")
    table = tabulate(panel, target_named(settings["target"], horizon), plain=True)
    rows = table[steps]
    columns = forecast_columns(matched, rows, units)
    if not columns.confirmed and asked is None:
        _require_clear_horizon(panel, given, steps, horizon)
    kept = np.logical_and.reduce([np.isfinite(each) for each in columns.forecasts.values()])
    _require_enough(panel, given, int(kept.sum()), "match a step and have every model's forecast")
    notices = [*matched.notices, *columns.notices]
    if not kept.all():
        rows, steps = rows[np.flatnonzero(kept)], steps[kept]
        notices.append(f"Forecast rows left out, for a missing value: {np.count_nonzero(~kept):,}.")
    ours = {name: each[steps] for name, each in table.target.benchmark_forecasts(table).items()}
    theirs = {name: each[kept] for name, each in columns.forecasts.items()}
    contest = Contest(panel, rows, outcome_times(panel, horizon)[steps], ours | theirs, made_elsewhere=True)
    judged, ranges = assess(panel, settings, contest), None
    if columns.intervals:
        ranges, on_levels = score_intervals(columns, kept, contest, level)
        notices += on_levels
    notices.append("evofx cannot see how these forecasts were made, nor how many others were tried and dropped.")
    notices += matching_notices(panel, pd.DatetimeIndex(given.dates.iloc[:, 0]), "forecasts")
    on_series = [each for each in judged.notices if each not in panel.warnings]  # which are about a live forecast
    return replace(judged, notices=(*on_series, *notices)), ranges


def _require_enough(panel: Panel, given: OutsideTable, count: int, that: str) -> None:
    if count < FEWEST_TEST_STEPS:
        raise too_little_data(panel, f"of the {len(given):,} forecast rows, {count:,} {that}", FEWEST_TEST_STEPS)


def _require_clear_horizon(panel: Panel, given: OutsideTable, steps: Integers, horizon: int) -> None:
    """Weekly forecasts may be for the next day or the next week, and may bear the date on which their week began."""
    gap = np.median(np.diff(steps))
    if gap > 1 and len(given.dates.columns) == 1:
        raise InputError(
            f"The forecasts are about {gap:.0f} steps of {panel.name} apart, and their dates do not say how far ahead "
            "each looks. Add --horizon with the number of steps, or sample the prices to match, as --every does."
        )
    if horizon > 1 and gap >= 0.75 * horizon and is_coarser(panel, pd.DatetimeIndex(given.dates.iloc[:, 0]).unique()):
        raise InputError(
            f"The forecasts are about {gap:.0f} steps of {panel.name} apart. If they were made from longer bars, "
            f"sample the prices to match, as --every does. If each was made at its origin, add --horizon {horizon}."
        )
