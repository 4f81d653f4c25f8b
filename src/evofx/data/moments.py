"""Moments that are only partly known, and which of two came first."""

from dataclasses import dataclass
from datetime import timedelta, tzinfo

import numpy as np
import pandas as pd

from evofx.arrays import Integers
from evofx.data.steps import DAY, HOUR, TICK, Stamps, dates, instants, localized, wall_clock

_FURTHEST_EAST, _FURTHEST_WEST, _WESTERNMOST_MARKET = 14 * HOUR, 12 * HOUR, 8 * HOUR


@dataclass(frozen=True, eq=False)
class Moments:
    """A date for each row, and the earliest and latest that it can be in UTC. If `exact`, those are one instant."""

    dates: Stamps
    earliest: Stamps
    latest: Stamps
    exact: bool

    def shifted(self, by: pd.Timedelta) -> "Moments":
        span = by.to_timedelta64()
        days = self.dates + np.timedelta64(int(by / DAY), "D")
        return Moments(days, self.earliest + span, self.latest + span, self.exact)

    def take(self, rows: Integers) -> "Moments":
        earliest = self.earliest[rows]
        return Moments(self.dates[rows], earliest, earliest if self.exact else self.latest[rows], self.exact)


def on_days(days: pd.DatetimeIndex, time: timedelta | None, zone: str | tzinfo | None) -> Moments:
    written = dates(wall_clock(days))
    if time is not None and zone is not None:
        exact = instants(localized(days + time, zone))
        return Moments(written, exact, exact, True)
    # The world's markets all close within their own date in UTC, from Wellington's to Chicago's.
    start = pd.DatetimeIndex(written)
    earliest, latest = instants(start), instants(start + DAY)
    if zone is not None:
        earliest = np.minimum(earliest, instants(localized(start, zone)))
        latest = np.maximum(latest, instants(localized(start + DAY, zone)))
    elif time is not None:
        earliest = np.minimum(earliest, instants(days + time - _FURTHEST_EAST))
        latest = np.maximum(latest, instants(days + time + _WESTERNMOST_MARKET))
    return Moments(written, earliest, latest, False)


def at_times(times: pd.DatetimeIndex) -> Moments:
    # A bar that closes at midnight belongs to the day that is ending.
    written, stamps = dates(wall_clock(times - TICK)), instants(times)
    if times.tz is not None:
        return Moments(written, stamps, stamps, True)
    return Moments(written, stamps - _FURTHEST_EAST.to_timedelta64(), stamps + _FURTHEST_WEST.to_timedelta64(), False)


def latest_known(known: Moments, observed: Moments, *, one_clock: bool) -> tuple[Integers, Stamps, Stamps]:
    """For each observed moment, the last row known by then (-1 for none); and both sides on the clock compared.

    Without exact times a value waits for the next date, and then until no choice of zones could make that too soon.
    """
    rules = [(known.latest, observed.earliest)]
    if not (known.exact and observed.exact):
        rules = [*([] if one_clock else rules), (known.dates + np.timedelta64(1, "D"), observed.dates)]
    rows = [np.searchsorted(np.maximum.accumulate(usable), now, side="right") - 1 for usable, now in rules]
    return np.minimum.reduce(rows), *rules[-1]
