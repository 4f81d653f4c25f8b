"""Which of a file's columns are forecasts, and in what units."""

import re

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.backtest.trading import HOLDING
from evofx.errors import InputError, require_choice
from evofx.models.lineup import RESERVED_COLUMNS
from evofx.targets import Target, Window

UNITS = ("prices", "returns", "percent")
_OUTCOME = re.compile(r"(?i)(actual|y?[ _]?true|truth|observed|reali[sz]ed|outcome)s?([ _](price|return|value|rate))?")
_PERHAPS_OUTCOME = re.compile(r"(?i)y|y_test|target|label|close|price|rate|return")
_HORIZONS = ("horizon", "h", "steps ahead")
_FARTHEST = 30  # usual moves between a forecast and no change, beyond which it is not in those units


def without_outcomes(given: pd.DataFrame, rows: Window) -> tuple[pd.DataFrame, bool]:
    """Also whether there were any: a column of outcomes confirms that the rows mean the steps that we think."""
    outcomes = []
    for name in given.columns:
        stated = given[name].to_numpy(float)
        if _OUTCOME.fullmatch(name) and not np.isnan(stated).all() and not _are_outcomes(stated, rows):
            raise InputError(
                f"The `{name}` column is not the series' {rows.target.name} one step after each origin. "
                "Check the series, --target, --every, and whether the dates are `origin` or `time`; "
                "or remove that column."
            )
        if (_OUTCOME.fullmatch(name) or _PERHAPS_OUTCOME.fullmatch(name)) and _are_outcomes(stated, rows):
            outcomes.append(name)
    return given.drop(columns=outcomes), bool(outcomes)


def _are_outcomes(stated: Floats, rows: Window) -> bool:
    with np.errstate(invalid="ignore", divide="ignore"):
        readings = stated, stated / 100, rows.expecting(np.log(stated / rows.prices))
    tolerance = 0.1 * np.abs(rows.outcomes).sum() / max(len(rows), 1)
    agreeing = max(np.count_nonzero(np.abs(reading - rows.outcomes) <= tolerance) for reading in readings)
    return bool(agreeing > np.count_nonzero(~np.isnan(stated)) / 2)


def forecast_columns(given: pd.DataFrame, target: Target) -> pd.DataFrame:
    for name in given.columns:
        if name.lower() in _HORIZONS and (given[name].dropna() != 1).any():
            raise InputError(f"Only one-step forecasts are judged. Keep the rows whose {name} is 1.")
    others = (*RESERVED_COLUMNS, *target.benchmarks, HOLDING, *_HORIZONS)
    models = given[[name for name in given.columns if name.lower() not in others]]
    if not len(models.columns):
        raise InputError("The forecasts file has no column of forecasts. Give each model a column beside its dates.")
    return models.dropna(axis="columns", how="all") if models.notna().any(axis=None) else models


def in_target_units(name: str, values: Floats, rows: Window, units: str | None) -> Floats:
    if units is not None:
        require_choice("--as", units, UNITS)
    if not rows.target.directional:
        if (values < 0).any():
            raise InputError(f"The column {name} has negative values, and a forecast of a squared return cannot.")
        return values
    units = units or _evident_units(name, values, rows)
    if units != "prices":
        return values / 100 if units == "percent" else values
    if (values <= 0).any():
        raise InputError(f"The column {name} has values of zero or less, so it holds no prices. Try --as returns.")
    return rows.expecting(np.log(values / rows.prices))


def _evident_units(name: str, values: Floats, rows: Window) -> str:
    usual = np.abs(rows.next_returns).mean()
    as_prices = (values > 0).all() and np.median(np.abs(np.log(values / rows.prices))) <= _FARTHEST * usual
    as_returns = np.median(np.abs(values)) <= 3 * usual
    if as_prices == as_returns:
        raise InputError(
            f"It is unclear whether the column {name} holds prices, log returns, or log returns in percent. "
            "Add --as prices, --as returns or --as percent."
        )
    return "prices" if as_prices else "returns"
