"""From a horizon as users write it to a number of steps."""

import re
from collections.abc import Callable
from datetime import date
from numbers import Integral

import numpy as np
import pandas as pd

from evofx.data.period import moment_of
from evofx.data.schedule import MOST_STEPS
from evofx.data.steps import DAY, DAYS_A_YEAR, HOUR, TICK, Step, dates, label, wall_clock
from evofx.errors import InputError

_SPANS = {"min": HOUR / 60, "h": HOUR, "d": DAY, "w": 7 * DAY}
_MONTHS = {"m": 1, "y": 12}


def steps_to(
    horizon: int | str | date,
    times: pd.DatetimeIndex,
    step: Step,
    delay: pd.Timedelta,
    after: Callable[[int], pd.DatetimeIndex],
) -> int:
    """How many of the stamps that `after` gives come nearest to a tenor or a date.

    A time of day is that of the price, which is `delay` after its stamp. A date alone means its last row.
    """
    last = times[-1]
    if isinstance(horizon, date) or re.match(r"\d{8}|\w+[-/. ]\w+[-/., ]+\d|\d{4}-", str(horizon).strip()):
        end = moment_of(horizon if isinstance(horizon, date) else str(horizon), "--horizon")
        end = (end.tz_convert(last.tz) if end.tz and last.tz else end).tz_localize(None)
        if not step.intraday:
            end = pd.Timestamp.combine(end.date(), last.time())
        elif end + TICK != (end + TICK).normalize():
            end -= delay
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
            f"The horizon {horizon} is not after the last price, of {label(last + delay, step)}. Give a later one."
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
