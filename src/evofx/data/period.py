"""Which of a series' rows are in use: the period, and each day's, week's or month's last value."""

import re
from datetime import date, datetime

import numpy as np
import pandas as pd

from evofx.arrays import Integers
from evofx.data.reader.date_text import meanings
from evofx.data.series import Series
from evofx.data.steps import PERIODS, Stamps, Step, dates, instants, wall_clock
from evofx.errors import InputError, require_choice

Bound = str | date | None
_ISO_DATE = r"\d{4}(-\d\d?(-\d\d?)?|-?Q[1-4])?|\d{8}"


def rows_between(series: Series, start: Bound, end: Bound) -> Integers:
    """Both ends are inclusive, so an end of 2020 or 2020-12-31 takes in the whole of that day."""
    times = series.times
    keep = np.ones(len(times), dtype=bool)
    for bound, option, within in ((start, "--from", np.greater_equal), (end, "--to", np.less_equal)):
        if bound is not None:
            moment = pd.DatetimeIndex([_moment(bound, option)])
            clock = wall_clock if moment.tz is None or times.tz is None else instants
            keep &= within(clock(times), clock(moment))
    if not keep.any():
        raise InputError(
            f"{series.name} has no values from {start or 'its start'} to {end or 'its end'}: it runs from "
            f"{series.label(times[0])} to {series.label(times[-1])}. Change --from or --to."
        )
    return np.flatnonzero(keep)


def sampled(series: Series, rows: Integers, every: str | None) -> tuple[Integers, Step]:
    if every is None:
        return rows, series.step
    require_choice("period for --every", every, PERIODS)
    if PERIODS[every].length < series.step.length:
        raise InputError(f"{series.name} has a step of {series.step}, so it has no value every {every}. Drop --every.")
    periods = period_of(series.times[rows], every)
    return rows[np.append(periods[1:] != periods[:-1], True)], PERIODS[every]


def period_of(times: pd.DatetimeIndex, every: str) -> Stamps:
    days = dates(wall_clock(times))
    if every == "week":
        # NumPy's weeks start on Thursday. Ours start on Sunday, whose evening opens the currency market's week.
        return (days + np.timedelta64(4, "D")).astype("datetime64[W]")
    return days.astype("datetime64[M]") if every == "month" else days


def _moment(bound: str | date, option: str) -> pd.Timestamp:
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
