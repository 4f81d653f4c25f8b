"""The contest between a file's forecasts and our benchmarks."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evofx.backtest.splits import FEWEST_TEST_STEPS
from evofx.data import Panel
from evofx.errors import InputError
from evofx.options import Settings
from evofx.targets import tabulate, target_named
from evofx.targets.table import outcome_times
from evofx.verdict.contest import Contest
from evofx.verdict.evaluation import Evaluation, assess
from evofx.verdict.outside.columns import forecast_columns, in_target_units, without_outcomes
from evofx.verdict.outside.dates import Steps


def judge_forecasts(panel: Panel, given: pd.DataFrame, settings: Settings, units: str | None) -> Evaluation:
    """`given` has a column a model, and an index named `origin` or `time`. With `origin`, it may have `time` too."""
    table = tabulate(panel, target_named(settings["target"]), plain=True)
    steps = Steps(panel, table.times[:-1], outcome_times(panel, 1))
    row_of = steps.match(given)
    matched = given[row_of >= 0].drop(columns="time", errors="ignore")
    row_of = row_of[row_of >= 0]
    columns, confirmed = without_outcomes(matched, table[row_of])
    models = forecast_columns(columns, table.target)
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
    ours = {name: each[chosen] for name, each in table.target.benchmark_forecasts(table).items()}
    found = assess(panel, settings, Contest(panel, rows, steps.times[chosen], ours | theirs, made_elsewhere=True))
    notices = ["evofx cannot see how these forecasts were made, nor how many others were tried and dropped."]
    if left_out := len(given) - len(chosen):
        notices.append(f"Forecast rows left out, for a missing value or no matching step of the series: {left_out:,}.")
    return replace(found, notices=(*found.notices, *notices, *steps.notices(given)))
