"""The stamps that are likely to follow a history."""

from datetime import tzinfo

import numpy as np
import pandas as pd

from evofx.arrays import Integers
from evofx.data.steps import DAY, HOUR, NEW_YORK, Stamps, Step, dates, localized, wall_clock
from evofx.errors import InputError

MOST_STEPS = 1_000_000
_MONDAY = np.datetime64("1970-01-05", "us")
_WEEK = np.timedelta64(7, "D")


def times_after(times: pd.DatetimeIndex, step: Step, count: int, *, ecb: bool) -> pd.DatetimeIndex:
    """Skips the days and hours at which the recent past had no rows, and the holidays that it kept."""
    if count > MOST_STEPS or times[-1].year + count * (step.length / DAY) / 250 > 9999:
        raise InputError(f"{count:,} steps of {step} are too far ahead. Choose a shorter horizon.")
    if step.intraday:
        return _bars_after(times, step, count)
    recent, ahead = _latest(times, max(35 * DAY, 12 * step.length)), np.arange(1, count + 1)
    weekdays = set(recent.day_of_week) | (set(range(5)) if len(recent) < 10 or step.length > DAY else set())
    holidays = _holidays(times, int(count * (step.length / DAY) / 50) + 2, ecb=ecb) if ecb or step.length == DAY else []
    calendar = np.busdaycalendar([day in weekdays for day in range(7)], holidays)
    # Days are counted on the wall clock, which keeps a stamp's time of day when the clocks change.
    last = wall_clock(times[-1:])
    day = dates(last)
    if step.length == DAY:
        days = np.busday_offset(day, ahead, "backward", busdaycal=calendar)
    elif step.months:
        days = _months_after(day, recent, ahead * step.months, calendar)
    else:
        days = np.busday_offset(dates(day + ahead * step.length.to_timedelta64()), 0, "backward", busdaycal=calendar)
    return localized(pd.DatetimeIndex(days + (last - day)), times.tz)


def _latest(times: pd.DatetimeIndex, span: pd.Timedelta) -> pd.DatetimeIndex:
    return times[times.searchsorted(times[-1] - span) :]


def _months_after(day: Stamps, recent: pd.DatetimeIndex, ahead: Integers, calendar: np.busdaycalendar) -> Stamps:
    month, one = day.astype("datetime64[M]"), np.timedelta64(1, "D")
    months = month + ahead.astype("timedelta64[M]")
    ends = dates(months + np.timedelta64(1, "M")) - one
    if (
        np.busday_offset(day, 1, "backward", busdaycal=calendar).astype("datetime64[M]") != month
        or min(recent.day) > 24
    ):
        return np.asarray(np.busday_offset(ends, 0, "backward", busdaycal=calendar))
    days = np.minimum(dates(months) + (day - dates(month)), ends)
    if len(set(recent.day)) == 1:
        return np.asarray(days)
    return np.asarray(
        np.busday_offset(dates(months) if max(recent.day) <= 5 else days, 0, "forward", busdaycal=calendar)
    )


def _bars_after(times: pd.DatetimeIndex, step: Step, count: int) -> pd.DatetimeIndex:
    """The week is cut into cells, and time runs only in those where the last five weeks had a row."""
    length = step.length.to_timedelta64()
    on_grid = step.regular and step.length >= HOUR / 60 and not _WEEK % length
    cell = length if on_grid else HOUR.to_timedelta64()

    def in_week(stamps: pd.DatetimeIndex, zone: str | tzinfo | None) -> np.ndarray:
        return np.asarray((wall_clock(stamps if zone is None else stamps.tz_convert(zone)) - _MONDAY) % _WEEK)

    # Currencies keep New York's hours whatever the file's clock, so take the clock on which the week repeats best.
    year = _latest(times, 400 * DAY if on_grid else 35 * DAY)
    zones: list[str | tzinfo | None] = [None] if times.tz is None else [times.tz, NEW_YORK, "UTC"]
    zone = min(zones, key=lambda each: len(pd.unique(in_week(year, each) // min(cell, HOUR.to_timedelta64()))))
    recent = _latest(times, 35 * DAY)
    places = in_week(recent, zone)
    cells = np.unique(places // cell)
    if len(cells) * cell > 0.95 * _WEEK:
        return pd.date_range(times[-1], periods=count + 1, freq=step.length, unit="us")[1:]
    if recent[-1] - recent[0] < 7 * DAY:
        cells = np.union1d(cells, np.arange(5 * DAY.to_timedelta64() // cell))
    elapsed = np.searchsorted(cells, places[-1] // cell) * cell + places[-1] % cell + np.arange(1, count + 1) * length
    weeks, index = np.divmod(elapsed // cell, len(cells))
    monday = wall_clock(times[-1:] if zone is None else times[-1:].tz_convert(zone)) - places[-1]
    clock = pd.DatetimeIndex(monday + weeks * _WEEK + cells[index] * cell + elapsed % cell)
    return clock if zone is None else localized(clock, zone).tz_convert(times.tz)


def _holidays(times: pd.DatetimeIndex, years_ahead: int, *, ecb: bool) -> list[np.datetime64]:
    """The ECB's closing days; for another series, those of them on which it had no row in its last three years."""
    first, last = times[0].year, times[-1].year
    years = range(max(first, last - 3), min(last + years_ahead, 9999))
    easters = dates(np.array([(pd.Timestamp(year, 1, 1) + pd.offsets.Easter()).to_datetime64() for year in years]))
    feasts = [easters + np.timedelta64(days, "D") for days in (-2, 1)]
    feasts += [
        np.array([f"{year:04}-{day}" for year in years], "M8[D]") for day in ("01-01", "05-01", "12-25", "12-26")
    ]
    held = dates(wall_clock(_latest(times, 5 * 366 * DAY)))

    def kept(feast: Stamps) -> bool:
        past = feast[(feast > held[0]) & (feast < held[-1]) & np.is_busday(feast)]
        return bool(len(past)) and not np.isin(past, held).any()

    return [day for feast in feasts if ecb or kept(feast) for day in feast]
