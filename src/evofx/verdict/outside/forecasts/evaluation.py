"""The contest between a file's forecasts and our benchmarks."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evofx.backtest.splits import FEWEST_TEST_STEPS
from evofx.data import Panel
from evofx.errors import InputError
from evofx.options import Settings
from evofx.targets import Window, tabulate, target_named
from evofx.targets.table import outcome_times
from evofx.verdict.artefacts import wrong_units
from evofx.verdict.contest import Contest
from evofx.verdict.evaluation import Evaluation, assess
from evofx.verdict.outside.dates import is_coarser, matching_notices, too_little_data
from evofx.verdict.outside.forecasts.columns import ForecastColumns, forecast_columns
from evofx.verdict.outside.forecasts.horizons import at_one_horizon
from evofx.verdict.outside.forecasts.range_scores import main_record, score_intervals
from evofx.verdict.outside.layout import OutsideTable


def judge_forecasts(
    panel: Panel, given: OutsideTable, settings: Settings, units: str | None
) -> tuple[Evaluation, pd.DataFrame | None]:
    """Also the record of each model's ranges, if the file has any."""
    asked = None if settings["horizon"] is None else panel.steps_in(settings["horizon"])
    matched, horizon = at_one_horizon(panel, given, asked, settings["target"])
    steps = matched.dates["first"].to_numpy()
    _require_enough(panel, given, len(steps), f"match the series at a horizon of {horizon}")
    table = tabulate(panel, target_named(settings["target"], horizon), plain=True)
    rows = table[steps[0] : steps[-1] + 1] if (np.diff(steps) == 1).all() else table[steps]  # a slice is no copy
    columns = forecast_columns(matched, rows, units)
    if asked is None:
        _require_clear_horizon(panel, given, columns, rows, float(np.median(np.diff(steps))))
    kept = np.logical_and.reduce([np.isfinite(each) for each in columns.forecasts.values()])
    _require_enough(panel, given, int(kept.sum()), "match a step and have every model's forecast")
    notices = [*matched.notices, *columns.notices]
    if not kept.all():
        rows, steps, columns = rows[np.flatnonzero(kept)], steps[kept], columns[kept]
        notices.append(f"Forecast rows left out, for a missing value: {np.count_nonzero(~kept):,}.")
    ours = {name: each[steps] for name, each in table.target.benchmark_forecasts(table).items()}
    contest = Contest(panel, rows, outcome_times(panel, horizon)[steps], ours | columns.forecasts, made_elsewhere=True)
    judged, ranges = assess(panel, settings, contest), None
    if columns.intervals:
        ranges, on_levels = score_intervals(columns, contest, settings["level"])
        judged = replace(judged, ranges=main_record(ranges, contest.ranked))
        notices += on_levels
    notices.append("evofx cannot see how these forecasts were made, nor how many others were tried and dropped.")
    notices += matching_notices(panel, pd.DatetimeIndex(given.dates.iloc[:, 0]), "forecasts")
    # Warnings are about a live forecast, and a cross-validation's outcomes have settled its units.
    moot = {*panel.warnings, *(wrong_units(judged.scores, contest.target) if given.cross_validated else ())}
    return replace(judged, notices=(*(each for each in judged.notices if each not in moot), *notices)), ranges


def _require_enough(panel: Panel, given: OutsideTable, count: int, that: str) -> None:
    if count < FEWEST_TEST_STEPS:
        advice = ", and cross-validate with more cutoffs" if given.cross_validated else ""
        raise too_little_data(panel, f"of the {len(given):,} forecast rows, {count:,} {that}", advice)


def _require_clear_horizon(
    panel: Panel, given: OutsideTable, columns: ForecastColumns, rows: Window, gap: float
) -> None:
    """Weekly forecasts may be for the next day or the next week, and may bear the date on which their week began.

    Outcomes settle both, unless they are prices and no origin is given: a price is the same however far ahead it was.
    """
    horizon, made = rows.target.horizon, given.stamps("origin")
    if columns.confirmed and (made is not None or not _start_from_the_row_before(columns, rows)):
        return
    if gap > 1 and (made is None or "time" not in given.dates):
        raise InputError(
            f"The forecasts are about {gap:.0f} steps of {panel.name} apart, and their dates do not say how far ahead "
            "each looks. Add --horizon with the number of steps, or sample the prices to match, as --every does."
        )
    if horizon > 1 and made is not None and is_coarser(panel, made.unique()):
        raise InputError(
            f"The forecasts are about {gap:.0f} steps of {panel.name} apart. If they were made from longer bars, "
            f"sample the prices to match, as --every does. If each was made at its origin, add --horizon {horizon}."
        )


def _start_from_the_row_before(columns: ForecastColumns, rows: Window) -> bool:
    """Whether some model's forecasts lie nearer to the outcome of the file's previous row than to their origin."""
    skipped = np.log(rows.prices[1:] / rows.prices[:-1]) - rows.next_returns[:-1]
    expected = (rows.unknown_part(each)[1:] for each in columns.forecasts.values())
    return any(np.nansum(np.abs(each + skipped)) < 0.9 * np.nansum(np.abs(each)) for each in expected)
