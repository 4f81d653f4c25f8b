"""Which of a series' rows are in use: the period, and the longer steps that --every makes of it."""

import re
from datetime import date, datetime

import numpy as np
import pandas as pd

from evofx.arrays import Integers
from evofx.data.reader.date_text import meanings
from evofx.data.series import Series, build_series
from evofx.data.steps import DAY, HOUR, NO_TIME, PERIODS, TICK, Stamps, Step, dates, instants, measure_step, wall_clock
from evofx.data.zones import server_clock
from evofx.errors import InputError

Bound = str | date | None
_ISO_DATE = r"\d{4}(-\d\d?(-\d\d?)?|-?Q[1-4])?|\d{8}"
_SHORT_FORMS = {"hour": "1h", "minute": "1min", "1d": "day", "24h": "day", "1w": "week", "1y": "year"}


def within(series: Series, start: Bound, end: Bound) -> tuple[Series, Integers]:
    """The series and its rows in a period; or, if those have another step than the whole, a series of them alone."""
    rows = _rows_between(series, start, end)
    if len(rows) == len(series.times) or len(rows) < 20 or measure_step(series.times[rows]) == series.step:
        return series, rows
    return build_series(series.reading.take(rows), series.given, series.source), np.arange(len(rows))


def _rows_between(series: Series, start: Bound, end: Bound) -> Integers:
    """Both ends are inclusive, so an end of 2020 or 2020-12-31 takes in the whole of that day."""
    times = series.times
    keep = np.ones(len(times), dtype=bool)
    for bound, option, inside in ((start, "--from", np.greater_equal), (end, "--to", np.less_equal)):
        if bound is not None:
            moment = pd.DatetimeIndex([moment_of(bound, option)])
            if moment.tz is None or times.tz is None:
                keep &= inside(series.written(times), wall_clock(moment))
            else:
                keep &= inside(instants(times), instants(moment))
    if not keep.any():
        raise InputError(
            f"{series.name} has no values from {start or 'its start'} to {end or 'its end'}: it runs from "
            f"{series.label(times[0])} to {series.label(times[-1])}. Change --from or --to."
        )
    return np.flatnonzero(keep)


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


def step_named(every: str) -> Step:
    word = str(every).strip().lower()
    word = _SHORT_FORMS.get(word, word)
    if word in PERIODS:
        return PERIODS[word]
    if re.fullmatch(r"[1-9]\d{0,3} ?(min|h)", word) and not DAY % pd.Timedelta(word):
        return Step(pd.Timedelta(word))
    raise InputError(
        f"Unknown period for --every {every!r}. Choose from: {', '.join(PERIODS)}, "
        "or minutes or hours that divide a day, such as 15min or 4h."
    )


def periods_of(
    series: Series, times: pd.DatetimeIndex, step: Step, *, midnight_days: bool
) -> tuple[Stamps, pd.DatetimeIndex]:
    """For each of the series' stamps, the period of `step` in which its price falls, and that period's stamp if it
    ended there."""
    ends = times + series.timing.delay
    if step.intraday:
        into = (series.written(ends - TICK) - np.datetime64(0, "us")) % step.length.to_timedelta64()
        # Counted back in real time, so that the hour which autumn repeats stays two periods.
        starts = np.maximum.accumulate(instants(ends - TICK) - into)
        stamps = pd.DatetimeIndex(starts) + (NO_TIME if series.timing.delay else step.length)
        return starts, stamps if times.tz is None else stamps.tz_localize("UTC").tz_convert(times.tz)
    if midnight_days:
        days = dates(wall_clock(times))
    elif series.step.intraday:
        days = _trading_days(series, ends)
    else:
        days = dates(wall_clock(ends - min(TICK, series.timing.delay)))
    stamps = pd.DatetimeIndex(days.astype("datetime64[us]")) if series.step.intraday else times
    if step.months:
        return days.astype("datetime64[M]").astype(f"datetime64[{step.months}M]"), stamps
    # NumPy's weeks start on Thursday. Ours start on Sunday, whose evening opens the currency market's week.
    return (days if step.length == DAY else (days + np.timedelta64(4, "D")).astype("datetime64[W]")), stamps


def _trading_days(series: Series, ends: pd.DatetimeIndex) -> Stamps:
    """A currency's day ends at 17:00 in New York, and its week has five. Other markets keep their own dates."""
    if not _trades_like_a_currency(series, ends):
        return dates(wall_clock(ends - TICK))
    exact = series.timing.zoned(ends)
    days = dates(wall_clock(ends - TICK) if exact is None else server_clock(exact - TICK))
    weekday = pd.DatetimeIndex(days).day_of_week.to_numpy()
    return np.asarray(days + ((weekday == 6).astype(int) - (weekday == 5)).astype("timedelta64[D]"))


def _trades_like_a_currency(series: Series, ends: pd.DatetimeIndex) -> bool:
    """Round the clock, and with a weekend."""
    hours_covered = len(pd.unique(ends.hour)) * max(1.0, series.step.length / HOUR)
    saturday_noon = (ends.day_of_week == 5) & (ends.hour >= 12)
    return hours_covered >= 20 and float(np.mean(saturday_noon)) < 0.02
