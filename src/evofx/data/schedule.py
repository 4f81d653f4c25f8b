"""The stamps that are likely to follow a history."""

import numpy as np
import pandas as pd

from evofx.data.steps import DAY, Step

_HOUR = DAY / 24


def time_after(times: pd.DatetimeIndex, step: Step, count: int, *, ecb: bool) -> pd.Timestamp:
    """Skips the days and hours at which the recent past had no rows, and for the ECB its closing days."""
    last = times[-1]
    recent = times[times.searchsorted(last - max(35 * DAY, 12 * step.length)) :]
    if count == 0:
        return last
    if step.intraday:
        return _bar_after(recent, step, count)
    weekdays = set(recent.day_of_week) | (set(range(5)) if len(recent) < 10 or step.length > DAY else set())

    def first_open(day: pd.Timestamp, direction: int) -> pd.Timestamp:
        while day.day_of_week not in weekdays or (ecb and _ecb_closed(day)):
            day += direction * DAY
        return day

    # Days are counted on the wall clock, which keeps a stamp's time of day when the clocks change.
    day = last.tz_localize(None)
    if step.length == DAY:
        for _ in range(count):
            day = first_open(day + DAY, 1)
    elif not step.months:
        day = first_open(day + count * step.length, -1)
    else:
        at_end = first_open(day + DAY, 1).month != day.month
        day += pd.DateOffset(months=count * step.months)
        if at_end:
            day = first_open(day.replace(day=day.days_in_month), -1)
        elif len(set(recent.day)) > 1:
            day = first_open(day.replace(day=1) if max(recent.day) <= 5 else day, 1)
    return day.tz_localize(last.tz, ambiguous=False, nonexistent="shift_forward")


def _bar_after(recent: pd.DatetimeIndex, step: Step, count: int) -> pd.Timestamp:
    hours = set(np.unique(24 * recent.day_of_week + recent.hour).tolist())
    if recent[-1] - recent[0] < 7 * DAY:
        hours |= set(range(5 * 24))
    time = recent[-1]
    for _ in range(count):
        time += step.length
        # Hour by hour, since a change of clocks moves four-hour bars off their old grid.
        while 24 * time.day_of_week + time.hour not in hours:
            time += _HOUR - pd.Timedelta(minutes=time.minute if step.length < _HOUR else 0)
    return time


def _ecb_closed(day: pd.Timestamp) -> bool:
    easter = pd.Timestamp(day.year, 1, 1) + pd.offsets.Easter()
    return (day.month, day.day) in ((1, 1), (5, 1), (12, 25), (12, 26)) or (day - easter).days in (-2, 1)
