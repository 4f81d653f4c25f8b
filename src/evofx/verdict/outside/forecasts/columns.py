"""Which of a file's columns are forecasts and which are ranges, all in the target's units."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Floats
from evofx.backtest.trading import HOLDING
from evofx.errors import InputError
from evofx.models.lineup import RESERVED_COLUMNS
from evofx.targets import Window
from evofx.verdict.outside.forecasts.intervals import Interval, split_intervals
from evofx.verdict.outside.forecasts.outcomes import derived_columns, is_headed_as_outcome, outcome_units, sample_of
from evofx.verdict.outside.forecasts.units import forecast_units, in_target_units
from evofx.verdict.outside.layout import OutsideTable

_OF_A_STRATEGY = re.compile(r"(?i)(.*[ _])?(positions?|pnl|p&l|equity|balance)")


@dataclass(frozen=True, eq=False)
class ForecastColumns:
    """`forecasts` are by model. `ends` are the columns that the `intervals` name, as log returns. A gap is NaN.

    `confirmed` says that the file has the outcomes too, which shows that its rows mean the steps that we think.
    """

    forecasts: dict[str, Floats]
    intervals: list[Interval]
    ends: dict[str, Floats]
    confirmed: bool
    notices: list[str]

    def __getitem__(self, rows: Flags) -> Self:
        forecasts, ends = ({name: each[rows] for name, each in part.items()} for part in (self.forecasts, self.ends))
        return replace(self, forecasts=forecasts, ends=ends)


def forecast_columns(given: OutsideTable, rows: Window, units: str | None) -> ForecastColumns:
    """`rows` has the step of each of the table's rows."""
    values = given.values.dropna(axis="columns", how="all")
    sample, sampled_rows = sample_of(values, rows)
    outcomes = _outcomes(sample, sampled_rows, given.cross_validated)
    of_outcomes = next(iter(outcomes.values()), None)
    unused = {*RESERVED_COLUMNS, *rows.target.benchmarks, HOLDING} - {"low", "high"}
    if "open" in values.columns.str.lower():  # they are then the high and low of a bar
        unused |= {"open", "high", "low", "volume"}
    values = values[[name for name in values.columns if name.lower() not in unused and name not in outcomes]]
    centres, intervals, unpaired = split_intervals(values)
    derived = derived_columns(*sample_of(centres, rows))
    flags = [name for name in centres.columns if name not in derived and _is_flag(centres[name])]
    left_out: dict[str, list[str]] = {
        "hold the outcome or were worked out from it": [*outcomes, *derived],
        "hold only -1, 0 and 1": flags,
        "are one end of a range that has no other": unpaired,
    }
    notices = [
        f"Columns that {reason} are not judged: {', '.join(unexpected)}."
        for reason, names in left_out.items()
        if (unexpected := [name for name in names if name != "y" and name.lower() not in RESERVED_COLUMNS])
    ]
    centres = centres.drop(columns=[*derived, *flags])
    if centres.columns.empty:
        raise InputError(
            f"{given.title} has no column of forecasts. {''.join(f'{notice} ' for notice in notices)}Give each model a "
            "column, and check that `origin` and `time` are not swapped. "
            "For strategies, add --as positions or --as pnl."
        )
    if units is None and (traded := [name for name in centres.columns if _OF_A_STRATEGY.fullmatch(name)]):
        raise InputError(f"`{traded[0]}` is no forecast. Add --as positions, --as pnl or --as equity, or remove it.")
    intervals = [each for each in intervals if each.model in centres and rows.target.directional]
    units = (units or (of_outcomes if given.cross_validated else None)) if rows.target.directional else "returns"
    units_of = {
        name: units or forecast_units(name, centres[name].to_numpy(float), rows, of_outcomes)
        for name in centres.columns
    }
    forecasts = {
        name: _forecasts(name, centres[name].to_numpy(float), rows, units_of[name]) for name in centres.columns
    }
    ends = {
        name: rows.unknown_part(in_target_units(values[name].to_numpy(float), rows, units_of[each.model]))
        for each in intervals
        for name in (each.low, each.high)
    }
    return ForecastColumns(forecasts, intervals, ends, bool(outcomes), notices)


def _outcomes(values: pd.DataFrame, rows: Window, cross_validated: bool) -> dict[str, str]:
    """The columns that hold the outcome, with their units. One that only claims to is refused."""
    found = {name: units for name in values.columns if (units := outcome_units(values[name].to_numpy(float), rows))}
    for name in values.columns:
        if name not in found and len(rows) and (is_headed_as_outcome(name) or (cross_validated and name == "y")):
            span = "one step" if rows.target.horizon == 1 else f"{rows.target.horizon} steps"
            raise InputError(
                f"The `{name}` column is not the series' {rows.target.name} {span} after each origin. Check the "
                "series, --target, --every, --horizon, and whether the dates are `origin` or `time`; or remove it."
            )
    return found


def _is_flag(column: "pd.Series[float]") -> bool:
    values = column.to_numpy(float)
    return bool(np.nanmax(values) == 1 > np.nanmin(values) and column.dropna().isin([-1, 0, 1]).all())


def _forecasts(name: str, values: Floats, rows: Window, units: str) -> Floats:
    if not rows.target.directional and (values < 0).any():
        raise InputError(f"The column {name} has negative values, and a forecast of a squared return cannot.")
    if units == "prices" and (values <= 0).any():
        raise InputError(f"The column {name} has values of zero or less, so it holds no prices. Try --as returns.")
    return in_target_units(values, rows, units)
