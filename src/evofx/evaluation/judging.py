"""Lines up forecasts made by another tool with the series that they are about."""

from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from evofx.arrays import Floats, Integers
from evofx.data import Panel
from evofx.errors import InputError, require_choice
from evofx.evaluation.assessment import Assessment, assess
from evofx.evaluation.lineup import RESERVED_COLUMNS
from evofx.evaluation.scoring import Contest
from evofx.evaluation.settings import DEFAULT_TRAIN, FEWEST_TEST_STEPS, Settings
from evofx.evaluation.trading import HOLDING
from evofx.models import Window, benchmarks, tabulate
from evofx.models.baselines.variance import ewma_variance
from evofx.models.table import origins

UNITS = ("prices", "returns")
_FARTHEST = 30  # usual moves between a forecast and no change, beyond which it is not in those units


def judge_forecasts(panel: Panel, given: pd.DataFrame, settings: Settings, units: str | None) -> Assessment:
    """`given` has a column a model, and an index named `origin` or `time`."""
    if units is not None:
        require_choice("--as", units, UNITS)
    table = tabulate(panel, settings.target, plain=True)
    times = panel.times[np.flatnonzero(origins(panel.returns))[:-1] + 1]
    ours = _benchmark_forecasts(table)
    names = [name for name in given if str(name).lower() not in (*RESERVED_COLUMNS, *ours, HOLDING)]
    models = given[names].dropna(axis="columns", how="all")
    if models.empty:
        raise InputError("The forecasts file has no column of forecasts. Give each model a column beside its dates.")

    row_of = _rows(pd.DatetimeIndex(given.index), table.times[:-1] if given.index.name == "origin" else times)
    usable = (row_of >= 0) & np.isfinite(models.to_numpy(float)).all(axis=1)
    if usable.sum() < FEWEST_TEST_STEPS:
        raise InputError(
            f"Too little data: only {usable.sum()} of the {len(given):,} forecast rows are complete and match a step "
            f"of {panel.name} ({panel.label(panel.times[0])} to {panel.label(panel.times[-1])}). "
            f"At least {FEWEST_TEST_STEPS} are needed."
        )
    chosen = row_of[usable]
    rows = _pick(table, chosen)
    if "actual" in given:
        _require_same_outcomes(given["actual"].to_numpy(float)[usable], rows)
    forecasts = {
        str(name): _in_target_units(str(name), models[name].to_numpy(float)[usable], rows, units) for name in models
    }
    contest = Contest(rows, {name: each[chosen] for name, each in ours.items()} | forecasts, made_elsewhere=True)
    assessment = assess(panel, settings, contest, times[chosen])
    notices = ["evofx cannot see how these forecasts were made, nor how many others were tried and dropped."]
    if left_out := np.count_nonzero(~usable):
        notices.append(
            f"{left_out:,} forecast rows are left out: a value is missing, or no step of the series matches."
        )
    return replace(assessment, notices=(*assessment.notices, *notices))


def _benchmark_forecasts(table: Window) -> dict[str, Floats]:
    if table.target != "volatility":
        return {"no-change": table.known}
    constant = pd.Series(table.returns**2).rolling(DEFAULT_TRAIN, min_periods=1).mean().to_numpy()
    return dict(zip(benchmarks("volatility"), (constant, ewma_variance(table.returns)), strict=True))


def _rows(stamps: pd.DatetimeIndex, ours: pd.DatetimeIndex) -> Integers:
    """Where each stamp stands among ours, or -1. If only one side has a zone, both are read by their own clocks."""
    if (stamps.tz is None) != (ours.tz is None):
        stamps, ours = stamps.tz_localize(None), ours.tz_localize(None)
    if stamps.has_duplicates:
        raise InputError(f"The forecasts have two rows for {stamps[stamps.duplicated()][0]}. Keep one for each step.")
    positions = pd.Series(np.arange(len(ours)), index=ours)[~ours.duplicated(keep=False)]
    return positions.reindex(stamps, fill_value=-1).to_numpy()


def _pick(table: Window, chosen: Integers) -> Window:
    whole = ("target", "features")
    picked: dict[str, Any] = {f.name: getattr(table, f.name)[chosen] for f in fields(table) if f.name not in whole}
    return replace(table, **picked)


def _require_same_outcomes(stated: Floats, rows: Window) -> None:
    """The file's own `actual` column shows whether its rows mean the steps that we think."""
    tolerance = 0.1 * np.abs(rows.outcomes).mean()
    with np.errstate(invalid="ignore", divide="ignore"):
        readings = (stated, rows.expecting(np.log(stated / rows.prices)))
    agreeing = max(np.count_nonzero(np.abs(reading - rows.outcomes) <= tolerance) for reading in readings)
    if agreeing < np.count_nonzero(~np.isnan(stated)) / 2:
        raise InputError(
            f"The `actual` column is not the series' {rows.target} one step after each origin. Check the series, "
            "--target, --every, and whether the dates are `origin` or `time`; or remove that column."
        )


def _in_target_units(name: str, values: Floats, rows: Window, units: str | None) -> Floats:
    if rows.target == "volatility":
        if (values < 0).any():
            raise InputError(f"The column {name} has negative values, and a forecast of a squared return cannot.")
        return values
    if (units or _evident_units(name, values, rows)) == "returns":
        return values
    if (values <= 0).any():
        raise InputError(f"The column {name} has values of zero or less, so it holds no prices. Try --as returns.")
    return rows.expecting(np.log(values / rows.prices))


def _evident_units(name: str, values: Floats, rows: Window) -> str:
    usual = np.abs(rows.next_returns).mean()
    as_prices = (values > 0).all() and np.median(np.abs(np.log(values / rows.prices))) <= _FARTHEST * usual
    as_returns = np.median(np.abs(values)) <= 3 * usual
    if as_prices == as_returns:
        raise InputError(
            f"It is unclear whether the column {name} holds prices or log returns (as fractions, not percent). "
            "Add --as prices or --as returns."
        )
    return "prices" if as_prices else "returns"
