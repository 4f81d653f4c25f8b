"""Putting stamps in a zone, and telling the zone from the stamps."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from evofx.arrays import Flags
from evofx.data.steps import DAY, HOUR, NEW_YORK, Stamps, Step, all_midnight, instants, localized, wall_clock
from evofx.errors import InputError

SERVER = "NY+7"
"""The clock of most MetaTrader servers, whose midnight is 17:00 in New York. Its stamps get New York's zone."""
SERVER_LEAD = 7 * HOUR
_CLOCKS = (
    NEW_YORK,
    "Europe/London",
    "Europe/Berlin",
    "Europe/Athens",
    *(f"UTC{hour:+03}:00" for hour in range(-8, 11)),
)


def in_zone(times: pd.DatetimeIndex, zone: str | None, place: Callable[[Flags], str]) -> pd.DatetimeIndex:
    """Stamps that are all midnight are dates, and keep their date in any zone. `place` names the first flagged row."""
    if zone is None or all_midnight(times):
        return times
    if zone == SERVER:
        # MetaTrader counts seconds since 1970 on its own clock, which then passes for UTC.
        if times.tz is None or (str(times.tz) == "UTC" and _keeps_server_weeks(times)):
            times = times.tz_localize(None) - SERVER_LEAD
        zone = NEW_YORK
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


def from_clock(clock: pd.DatetimeIndex, zone: str) -> pd.DatetimeIndex:
    """Naive stamps in a zone that may be the server's."""
    return localized(clock - SERVER_LEAD, NEW_YORK) if zone == SERVER else localized(clock, zone)


def server_clock(times: pd.DatetimeIndex) -> Stamps:
    return wall_clock(times.tz_convert(NEW_YORK)) + SERVER_LEAD.to_timedelta64()


def infer_zone(times: pd.DatetimeIndex, step: Step, *, metatrader: bool) -> str | None:
    """The one clock on which the weeks of naive bars open and close at 17:00 in New York, as currencies' do."""
    if times.tz is not None or not (step.intraday and step.regular):
        return None
    if metatrader and _keeps_server_weeks(times):
        return SERVER
    weekends = np.flatnonzero(np.diff(instants(times)) > DAY.to_timedelta64())
    closes, opens = times[weekends] + step.length, times[weekends + 1]
    whole = np.abs((opens - closes) / HOUR - 48) < 1.2
    closes = closes[whole].round("h")
    # Only a change of clocks tells a zone from the others with its offset, and from weeks that were cut to shape.
    winter, summer = (closes.month.isin(months).sum() for months in ((12, 1, 2), range(4, 11)))
    if min(winter, summer) < 3 or whole.mean() < 0.6:
        return None

    def fits(zone: str) -> bool:
        there = localized(closes, zone).tz_convert(NEW_YORK)
        return bool(np.mean((there.day_of_week == 4) & (there.hour == 17)) > 0.98)

    found = [zone for zone in _CLOCKS if fits(zone)]
    shown = len(set(closes.hour)) > 1 or found == [NEW_YORK]
    return found[0].removesuffix("+00:00") if len(found) == 1 and shown else None


def lead_of_server(times: pd.DatetimeIndex) -> pd.TimedeltaIndex | None:
    """How much earlier each stamp would be on the server's clock, if their zone may be a mistake for that.

    Athens keeps the server's time but for the weeks when only America is on summer time.
    """
    if times.tz is None or not _keeps_server_weeks(times):
        return None
    lead = pd.TimedeltaIndex(server_clock(times) - wall_clock(times))
    return lead if lead.isin([0 * HOUR, HOUR]).all() and 0 < np.mean(lead == HOUR) < 1 else None


def in_rollover(market_times: pd.DatetimeIndex, step: Step, *, zoned: bool, side: str | None) -> Flags:
    """Prices that may be bids or asks, seen while spreads are wide: from just before 17:00 in New York until 19:00.

    If the times are not New York's, that hour is the one at which the market last opened after a weekend.
    """
    if not step.intraday or side == "mid":
        return np.zeros(len(market_times), dtype=bool)
    day_end = np.full(len(market_times), 17)
    if not zoned:
        shut = (np.diff(instants(market_times)) - step.length.to_timedelta64()) / HOUR.to_timedelta64()
        openings = np.flatnonzero(np.abs(shut - 48) < 1.2) + 1
        if not len(openings):
            return np.zeros(len(market_times), dtype=bool)
        hours = (market_times[openings] - step.length).round("h").hour.to_numpy()
        day_end = hours[np.maximum(np.searchsorted(openings, np.arange(len(market_times)), side="right") - 1, 0)]
    return np.asarray((60 * (market_times.hour - day_end) + market_times.minute + 5) % 1440 < 125)


def _keeps_server_weeks(times: pd.DatetimeIndex) -> bool:
    """From Monday's first hour until late on Friday, as written, and never at the weekend."""
    clock = times.tz_localize(None)
    hours = np.bincount(24 * clock.day_of_week + clock.hour, minlength=7 * 24)
    return bool(hours[0] and hours[4 * 24 + 20 : 5 * 24].any() and hours[5 * 24 + 1 :].sum() <= len(times) / 1000)
