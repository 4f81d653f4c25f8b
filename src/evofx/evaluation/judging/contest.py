"""The contest between a file's forecasts and our benchmarks."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.data import Panel
from evofx.errors import InputError
from evofx.evaluation.assessment import Assessment, assess
from evofx.evaluation.judging.columns import forecast_columns, in_target_units, without_outcomes
from evofx.evaluation.judging.dates import Steps
from evofx.evaluation.scoring import Contest
from evofx.evaluation.settings import DEFAULT_TRAIN, FEWEST_TEST_STEPS, Settings
from evofx.models import Window, benchmarks, tabulate
from evofx.models.baselines.variance import ewma_variance
from evofx.models.table import origins


def judge_forecasts(panel: Panel, given: pd.DataFrame, settings: Settings, units: str | None) -> Assessment:
    """`given` has a column a model, and an index named `origin` or `time`. With `origin`, it may have `time` too."""
    table = tabulate(panel, settings.target, plain=True)
    steps = Steps(panel, table.times[:-1], panel.times[np.flatnonzero(origins(panel.returns))[:-1] + 1])
    row_of = steps.match(given)
    matched = given[row_of >= 0].drop(columns="time", errors="ignore")
    row_of = row_of[row_of >= 0]
    columns, confirmed = without_outcomes(matched, table[row_of])
    models = forecast_columns(columns, settings.target)
    complete = np.isfinite(models.to_numpy(float)).all(axis=1)
    if complete.sum() < FEWEST_TEST_STEPS:
        raise InputError(
            f"Too little data: of the {len(given):,} forecast rows, {len(matched):,} match a step of {panel.name} "
            f"({panel.label(panel.times[0])} to {panel.label(panel.times[-1])}), and {complete.sum():,} of those have "
            f"every model's forecast. At least {FEWEST_TEST_STEPS} are needed. Date them as the series is dated."
        )
    if not confirmed and "time" not in given:
        steps.require_consecutive(row_of)
    chosen = row_of[complete]
    rows = table[chosen]
    theirs = {
        name: in_target_units(name, models[name].to_numpy(float)[complete], rows, units) for name in models.columns
    }
    ours = {name: each[chosen] for name, each in _benchmark_forecasts(table).items()}
    assessment = assess(panel, settings, Contest(rows, ours | theirs, made_elsewhere=True), steps.times[chosen])
    notices = ["evofx cannot see how these forecasts were made, nor how many others were tried and dropped."]
    if left_out := len(given) - len(chosen):
        notices.append(f"Forecast rows left out, for a missing value or no matching step of the series: {left_out:,}.")
    return replace(assessment, notices=(*assessment.notices, *notices, *steps.notices(given)))


def _benchmark_forecasts(table: Window) -> dict[str, Floats]:
    if table.target != "volatility":
        return {"no-change": table.known}
    constant = pd.Series(table.returns**2).rolling(DEFAULT_TRAIN, min_periods=1).mean().to_numpy()
    return dict(zip(benchmarks("volatility"), (constant, ewma_variance(table.returns)), strict=True))
