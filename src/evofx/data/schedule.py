"""The stamps that are likely to follow a history, and how many of them reach a tenor or a date."""

import re
from collections.abc import Callable
from datetime import date, datetime, tzinfo
from numbers import Integral

import numpy as np
import pandas as pd

from evofx.data.reader.date_text import meanings
from evofx.data.steps import (
    DAY,
    DAYS_A_YEAR,
    HOUR,
    NEW_YORK,
    Stamps,
    Step,
    dates,
    label,
    localized,
    wall_clock,
)
from evofx.errors import InputError

MOST_STEPS = 1_000_000
_MONDAY = np.datetime64("1970-01-05", "us")
_WEEK = np.timedelta64(7, "D")
_ISO_DATE = r"\d{4}(-\d\d?(-\d\d?)?|-?Q[1-4])?|\d{8}"
_SPANS = {"min": HOUR / 60, "h": HOUR, "d": DAY, "w": 7 * DAY}
_MONTHS = {"m": 1, "y": 12}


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


def steps_to(
    horizon: int | str | date, times: pd.DatetimeIndex, step: Step, after: Callable[[int], pd.DatetimeIndex]
) -> int:
    """How many of the stamps that `after` gives come nearest to a tenor or a date."""
    last = times[-1]
    if isinstance(horizon, date) or re.match(r"\d{8}|\w+[-/. ]\w+[-/., ]+\d|\d{4}-", str(horizon).strip()):
        end = moment_of(horizon if isinstance(horizon, date) else str(horizon), "--horizon")
        end = (end.tz_convert(last.tz) if end.tz and last.tz else end).tz_localize(None)
        end = end if step.intraday else pd.Timestamp.combine(end.date(), last.time())
    else:
        number, unit = _count_and_unit(horizon, "or a date (2030-06-28)")
        if unit is None:
            return number
        end = last.tz_localize(None) + (
            pd.DateOffset(months=number * _MONTHS[unit]) if unit in _MONTHS else number * _SPANS[unit]
        )
    span = end - last.tz_localize(None)
    if span <= pd.Timedelta(0):
        raise InputError(
            f"The horizon {horizon} is not after the last price, of {label(last, step)}. Give a later one."
        )
    stamps = wall_clock(after(min(int(span / step.length) + 2, MOST_STEPS)))
    if stamps[-1] < end:
        raise InputError(f"The horizon {horizon} is over {MOST_STEPS:,} steps of {step}. Use --every, or a nearer one.")
    _require_a_step(horizon, span, step)
    if step.intraday:
        return max(1, int(np.searchsorted(stamps, end.to_datetime64(), side="right")))
    return int(np.abs(stamps - end.to_datetime64()).argmin()) + 1


def steps_in(horizon: int | str, times: pd.DatetimeIndex, step: Step) -> int:
    """The usual number of steps in a tenor, by the markets' convention of 21 days a month and 252 a year."""
    number, unit = _count_and_unit(horizon, "but no date, which only a forecast takes")
    if unit is None:
        return number
    span = number * (_MONTHS[unit] * DAY * DAYS_A_YEAR / 12 if unit in _MONTHS else _SPANS[unit])
    _require_a_step(horizon, span, step)
    if step.length > DAY or span < DAY:
        return round(span / step.length)
    # Measured on the first weeks, so that later rows do not change it.
    weeks = times[: times.searchsorted(times[0] + 70 * DAY)]
    rows_by_date = pd.Series(dates(wall_clock(weeks))).value_counts()
    days_a_week = 7 if np.mean(weeks.day_of_week >= 5) > 0.22 else 5
    steps_a_day = float(rows_by_date.median())
    days = {"w": days_a_week, "m": 21, "y": 252}.get(unit) if days_a_week == 5 else None
    return max(1, round((number * days if days else span / DAY) * steps_a_day))


def _count_and_unit(horizon: object, other: str) -> tuple[int, str | None]:
    text = str(horizon).strip().lower()
    if isinstance(horizon, Integral | str) and (
        found := re.fullmatch(r"([1-9]\d{0,6})|([1-9]\d{0,2}) ?(min|[hdwmy])", text)
    ):
        return int(found[1] or found[2]), found[3]
    raise InputError(
        f"Cannot read {horizon!r} as a horizon. Give a number of steps from 1 (63) or a tenor (2w, 3m, 1y), {other}."
    )


def _require_a_step(horizon: object, span: pd.Timedelta, step: Step) -> None:
    if span < 0.75 * step.length:
        raise InputError(f"The horizon {horizon} is shorter than a step, which is {step}. Give a longer one.")


def moment_of(bound: str | date, option: str) -> pd.Timestamp:
    """The first moment of a year, month or day for --from, and otherwise its last."""
    # A pandas date arrives as its midnight, and means the whole day.
    text = str(bound).strip().removesuffix(" 00:00:00")
    if re.fullmatch(r"\w+[-/. ]\w+[-/., ]+\d+", text) and len(days := set(meanings(text)) - {None}) == 1:
        text = str(days.pop())
    try:
        if re.fullmatch(_ISO_DATE, text):
            period = pd.Period(text)
            return period.start_time if option == "--from" else period.end_time.floor("us")
        return pd.Timestamp(datetime.fromisoformat(text))
    except ValueError:
        raise InputError(
            f"Cannot read {text!r} as a date for {option}. Write it as 2020-01-31, 2020-01, 2020 or 2020-01-31T14:00."
        ) from None


def _latest(times: pd.DatetimeIndex, span: pd.Timedelta) -> pd.DatetimeIndex:
    return times[times.searchsorted(times[-1] - span) :]


def _months_after(day: Stamps, recent: pd.DatetimeIndex, ahead: np.ndarray, calendar: np.busdaycalendar) -> Stamps:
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
