"""Columns that are no forecasts, since their values show that they hold the outcome or were worked out from it."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Floats, Integers
from evofx.targets import Window
from evofx.verdict.outside.forecasts.units import UNITS, in_target_units, stated_in

_OUTCOME = re.compile(
    r"(?i)(actual|y?[ _]?true|truth|observed|reali[sz]ed|outcome)s?([ _]?(price|return|value|rate|close|mid|bid|ask))?"
)
_ERROR = re.compile(r"(?i)err|resid")
_TOLERANCE = 0.1  # of a usual move, which allows for rounding and for simple returns
_SAMPLE = 400


def is_headed_as_outcome(name: str) -> bool:
    return bool(_OUTCOME.fullmatch(name))


def sample_of(values: pd.DataFrame, rows: Window) -> tuple[pd.DataFrame, Window]:
    """Enough rows to know a column by. Where the price did not move, a forecast of no change equals the outcome."""
    moved = np.flatnonzero(rows.actual)
    chosen = moved[:: max(1, len(moved) // _SAMPLE)]
    return values.iloc[chosen], rows[chosen]


def outcome_units(stated: Floats, rows: Window) -> str | None:
    """The units in which the values are the rows' outcomes, if they are."""
    if not (filled := np.count_nonzero(~np.isnan(stated))):
        return None
    tolerance = _TOLERANCE * np.abs(rows.outcomes).mean()
    for units in UNITS:
        near = np.abs(in_target_units(stated, rows, units) - rows.outcomes) <= tolerance
        # Many squared returns are so near zero that any small number matches them.
        if np.count_nonzero(near) > (0.5 if rows.target.directional else 0.9) * filled:
            return units
    return None


def derived_columns(values: pd.DataFrame, rows: Window) -> list[str]:
    """Those that are, at any scale, the move or another column's error, or the size or the square of either.

    A strategy's returns are among them, since they have the size of the move.
    """
    stated = values.to_numpy(float)
    if len(stated) < 10 or not stated.size:
        return []
    # A return less its forecast is the error, and less the error is the forecast. The error is more like the move.
    likeness = np.abs(_directions(stated).T @ _directions(rows.actual[:, None]))[:, 0]
    likeness += [bool(_ERROR.search(name)) for name in values.columns]
    size, derived = np.abs(stated), np.zeros(stated.shape[1], bool)
    for errors, tolerance in _errors(stated, rows):
        for columns, quantities in ((stated, errors), (size, np.abs(errors)), (np.sqrt(size), np.abs(errors))):
            sources, matched = _nearest(columns, quantities, tolerance)
            mutual = (sources >= 0) & matched[sources] & (sources[sources] == np.arange(len(sources)))
            derived |= matched & ~(mutual & (likeness < likeness[sources]))
    return [str(name) for name in values.columns[derived]]


def _errors(stated: Floats, rows: Window) -> Iterator[tuple[Floats, float]]:
    """For each way to measure an error: that of no change and then of every column, and how near counts as equal."""
    for units in UNITS if rows.target.directional else ("returns",):
        outcomes, no_change = (stated_in(units, each, rows)[:, None] for each in (rows.outcomes, rows.known))
        forecasts = np.hstack([no_change, stated])
        measures = [outcomes - forecasts]
        if units == "prices":
            positive = np.where(forecasts > 0, forecasts, np.nan)
            measures += [measures[0] / outcomes, measures[0] / positive, np.log(outcomes / positive)]
        for errors in measures:
            yield errors, _TOLERANCE * np.abs(errors[:, 0]).mean()


def _nearest(columns: Floats, quantities: Floats, tolerance: float) -> tuple[Integers, Flags]:
    """For each column, the other whose error it is most like (-1: no change), and whether it is a multiple of that
    or of the move.
    """
    cosines = np.abs(_directions(columns).T @ _directions(quantities))
    np.fill_diagonal(cosines[:, 1:], 0)
    sources = cosines.argmax(axis=1)
    matched = np.zeros(len(sources), bool)
    for number, source in enumerate(sources):
        for quantity in (quantities[:, source], quantities[:, 0]):
            usable = np.isfinite(columns[:, number] * quantity) & (columns[:, number] != 0)
            column, quantity = columns[usable, number], quantity[usable]
            # A column that never varies, or a quantity that is always small, would match by accident.
            if len(column) >= 10 and np.std(quantity) > 3 * tolerance:
                misses = np.abs(column * np.median(quantity / column) - quantity)
                matched[number] |= np.mean(misses <= tolerance) > 0.9
    return sources - 1, matched


def _directions(columns: Floats) -> Floats:
    filled = np.nan_to_num(columns, posinf=0, neginf=0)
    return np.asarray(filled / np.maximum(np.linalg.norm(filled, axis=0), 1e-300))
