"""From a source's rows to one value per moment, oldest first, with nothing dropped unannounced."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from evofx.data.reading import Reading, counted
from evofx.data.steps import dates, instants, label, measure_step, reversals, wall_clock
from evofx.data.zones import in_zone
from evofx.errors import InputError

_MOST_LEAPS, _LONGEST_SLIP = 200, 25


def in_order(reading: Reading, zone: str | None) -> Reading:
    direction = np.sign(np.diff(instants(reading.times)).view(np.int64))
    if direction.sum() < 0:
        reading = reading.take(slice(None, None, -1))
    reading = _without_missing(replace(reading, times=in_zone(reading.times, zone, reading.first_of)))
    if not reading.times.is_monotonic_increasing:
        _refuse_swapped_days(reading)
    _refuse_mistyped_dates(reading)
    if not reading.times.is_monotonic_increasing:
        line = reading.rows[np.diff(instants(reading.times)).view(np.int64).argmin()]
        reading = reading.take(np.argsort(instants(reading.times), kind="stable"))
        reading = reading.noting(f"its rows were out of order, as at {reading.origin.unit} {line}, and were sorted")
    return _without_repeats(reading)


def _refuse_swapped_days(reading: Reading) -> None:
    """A program in the wrong locale reads 02/01 with its day and month swapped, but 13/01 as it was meant."""
    days = dates(wall_clock(reading.times))
    day, month = reading.times.day.to_numpy(), reading.times.month.to_numpy()
    swapped = (days.astype("datetime64[M]") + (day - month)).astype("datetime64[D]") + (month - 1)
    mended = np.where(day <= 12, swapped, days)
    if reversals(mended) < reversals(days) / 4:
        raise InputError(
            f"{reading.first_of(mended != days)}: the dates are out of order, but only where day and month could "
            "be confused; a spreadsheet may have swapped days and months. Export the dates again."
        )


def _refuse_mistyped_dates(reading: Reading) -> None:
    """Rows far from their neighbours in the file, which would be in their place with another year or month."""
    stamps = wall_clock(reading.times)
    gaps = np.diff(stamps)
    if len(gaps) < 5:
        return
    usual = max(np.median(np.abs(gaps)), np.timedelta64(1, "D"))
    near = max(1.6 * usual, np.timedelta64(5, "D"))
    leaps = np.flatnonzero(np.abs(gaps) > max(2.5 * usual, np.timedelta64(20, "D"))) + 1
    if len(leaps) > _MOST_LEAPS:
        return
    steady = np.mean(np.abs(gaps) <= near) > 0.9
    edges = [0, *leaps.tolist(), len(stamps)]
    for first, after in pairwise(edges if len(leaps) else []):
        starts, ends = first == 0, after == len(stamps)
        ordered = (starts or stamps[first - 1] < stamps[first]) and (ends or stamps[after - 1] < stamps[after])
        # In order, a few rows at either end may just be far from the rest, but the last ones decide the forecast.
        if (ordered and not (ends and steady and after - first <= 5)) or (
            (starts or ends) and after - first > _LONGEST_SLIP
        ):
            continue
        beside = stamps[after if starts else first - 1]
        months = int((beside.astype("M8[M]") - stamps[after - 1 if starts else first].astype("M8[M]")).astype(int))
        for shift in (months - 1, months, months + 1):
            if not shift or (shift % 12 and (starts or ends or after - first > 1)):
                continue
            low, high = (pd.Timestamp(stamps[row]) + pd.DateOffset(months=shift) for row in (first, after - 1))
            follows = starts or stamps[first - 1] < low <= stamps[first - 1] + near
            if follows and (ends or high < stamps[after] <= high + near):
                raise InputError(
                    f"{reading.origin.at(reading.rows[first])}: the date {dates(stamps[first])} is far from those "
                    f"around it, where {low.date()} would fit. Correct the {'month' if shift % 12 else 'year'}, "
                    "or remove the row."
                )


def _without_missing(reading: Reading) -> Reading:
    missing = np.isnan(reading.values)
    if missing.all():
        raise InputError(f"{reading.origin.title} has no values in {reading.column}. Pick another with #NAME.")
    if np.isinf(reading.values).any():
        raise InputError(f"{reading.first_of(np.isinf(reading.values))}: the value is infinite. Correct or remove it.")
    if not missing.any():
        return reading
    first = f"{reading.origin.unit} {reading.rows[missing].min()}"
    return reading.take(~missing).noting(f"skipped {counted(missing.sum(), 'row')} with no value, from {first} on")


def _without_repeats(reading: Reading) -> Reading:
    stamps = instants(reading.times)
    repeated = stamps[:-1] == stamps[1:]
    if not repeated.any():
        return reading
    kept = reading.take(np.append(~repeated, True))
    step = measure_step(kept.times)
    conflicts = np.flatnonzero(repeated & (reading.values[:-1] != reading.values[1:]))
    if copies := repeated.sum() - len(conflicts):
        kept = kept.noting(f"skipped {counted(copies, 'row')} repeating another's time and value")
    if not len(conflicts):
        return kept
    if step.length < pd.Timedelta(minutes=1):
        return kept.noting(f"skipped {counted(len(conflicts), 'tick')} followed by another under the same stamp")
    row = conflicts[0]
    time, (old, new) = label(reading.times[row], step), reading.values[row : row + 2]
    # Downloads made during trading end with the live quote, under a stamp that is already there.
    if row == len(stamps) - 2 and row > 0:
        return kept.noting(f"its last stamp, {time}, appears twice; the later value, {new:.10g}, replaces {old:.10g}")
    autumn = step.intraday and reading.times.tz is None
    hint = " If the clocks went back then, give the zone, such as @Europe/Berlin." if autumn else ""
    raise InputError(
        f"{reading.origin.at(*reading.rows[row : row + 2])}: two values for {time}, {old:.10g} and {new:.10g}. "
        f"Remove the wrong one.{hint}"
    )
