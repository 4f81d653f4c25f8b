"""From a source's rows to one value per moment, oldest first, with nothing dropped unannounced."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evofx.data.reading import Reading, counted
from evofx.data.steps import all_midnight, instants, label, measure_step
from evofx.errors import InputError


def in_order(reading: Reading, zone: str | None) -> Reading:
    """Stamps that are all midnight are dates, and keep their date in any zone; others are put in `zone`."""
    direction = np.sign(np.diff(instants(reading.times)).view(np.int64))
    if direction.sum() < 0:
        reading = reading.take(slice(None, None, -1))
    if zone and not all_midnight(reading.times):
        reading = replace(reading, times=_in_zone(reading, zone))
    reading = _without_missing(reading)
    if not reading.times.is_monotonic_increasing:
        reading = reading.take(np.argsort(instants(reading.times), kind="stable"))
        reading = reading.noting("its rows were out of order, and were sorted by time")
    return _without_repeats(reading)


def _in_zone(reading: Reading, zone: str) -> pd.DatetimeIndex:
    times = reading.times
    if times.tz is not None:
        return times.tz_convert(zone)
    # In the hour that autumn repeats, a stamp is in summer time until the clock has been seen to go back.
    summer = np.ones(len(times), dtype=bool)
    twice = np.flatnonzero(times.tz_localize(zone, ambiguous="NaT", nonexistent="shift_forward").isna())
    for _, night in pd.Series(twice).groupby(times[twice].normalize()):
        rows = night.to_numpy()
        summer[rows[1:]] = np.cumsum(np.diff(instants(times[rows])).view(np.int64) <= 0) == 0
    local = times.tz_localize(zone, ambiguous=summer, nonexistent="NaT")
    if local.hasnans:
        raise InputError(
            f"{reading.first_of(local.isna())}: {times[local.isna()][0]} never happened in {zone}, where the clocks "
            "went forward then. Give the zone that the stamps are really in, such as @UTC."
        )
    return local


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
