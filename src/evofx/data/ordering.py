"""From a source's rows to one value per moment, oldest first, with nothing dropped unannounced."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from evofx.arrays import Flags
from evofx.data.reading import Reading, counted
from evofx.data.steps import all_midnight, dates, instants, label, measure_step, reversals, wall_clock
from evofx.errors import InputError


def in_order(reading: Reading, zone: str | None) -> Reading:
    direction = np.sign(np.diff(instants(reading.times)).view(np.int64))
    if direction.sum() < 0:
        reading = reading.take(slice(None, None, -1))
    reading = _without_missing(replace(reading, times=in_zone(reading.times, zone, reading.first_of)))
    if not reading.times.is_monotonic_increasing:
        _refuse_swapped_days(reading)
        line = reading.rows[np.diff(instants(reading.times)).view(np.int64).argmin()]
        reading = reading.take(np.argsort(instants(reading.times), kind="stable"))
        reading = reading.noting(f"its rows were out of order, as at {reading.origin.unit} {line}, and were sorted")
    return _without_repeats(reading)


def in_zone(times: pd.DatetimeIndex, zone: str | None, place: Callable[[Flags], str]) -> pd.DatetimeIndex:
    """Stamps that are all midnight are dates, and keep their date in any zone. `place` names the first flagged row."""
    if zone is None or all_midnight(times):
        return times
    if times.tz is not None:
        return times.tz_convert(zone)
    # In the hour that autumn repeats, a stamp is in summer time until the clock has been seen to go back.
    summer = np.ones(len(times), dtype=bool)
    twice = np.flatnonzero(times.tz_localize(zone, ambiguous="NaT", nonexistent="shift_forward").isna())
    for _, night in pd.Series(twice).groupby(times[twice].normalize()):
        rows = night.to_numpy()
        gaps = np.diff(instants(times[rows])).view(np.int64)
        summer[rows[1:]] = np.cumsum(gaps < 0 if (gaps < 0).any() else gaps == 0) == 0
    local = times.tz_localize(zone, ambiguous=summer, nonexistent="NaT")
    if (skipped := np.asarray(local.isna())).any():
        raise InputError(
            f"{place(skipped)}: {times[skipped][0]} never happened in {zone}, where the clocks went forward then. "
            "Give the zone that the stamps are really in, such as @UTC."
        )
    return local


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
