"""When each value was observed, when it became known, and which values a forecast may therefore see."""

from dataclasses import dataclass
from datetime import timedelta, tzinfo

import numpy as np
import pandas as pd

from evofx.arrays import Integers
from evofx.data.reading import Reading
from evofx.data.spec import When
from evofx.data.steps import DAY, NO_TIME, TICK, Stamps, Step, all_midnight, dates, instants, localized, wall_clock
from evofx.errors import InputError

_ECB_ZONE = "Europe/Berlin"


@dataclass(frozen=True, eq=False)
class Moments:
    """A date for each row, and its instant in UTC if both the time of day and the zone are known."""

    dates: Stamps
    instants: Stamps | None = None

    def take(self, rows: Integers) -> "Moments":
        return Moments(self.dates[rows], None if self.instants is None else self.instants[rows])


@dataclass(frozen=True, eq=False)
class Timing:
    """`text` says when a value is known. `doubt` is what a target's `observed` assumes, if that could leak."""

    observed: Moments
    known: Moments
    text: str
    doubt: str | None = None
    delay: pd.Timedelta = NO_TIME

    def zoned(self, times: pd.DatetimeIndex) -> pd.DatetimeIndex | None:
        return None if times.tz is None else times


def latest_known(known: Moments, observed: Moments) -> tuple[Integers, Stamps, Stamps]:
    """For each observed moment, the last row known by then (-1 for none); and both sides on the clock compared."""
    if known.instants is not None and observed.instants is not None:
        usable, now = known.instants, observed.instants
    else:
        usable, now = known.dates + np.timedelta64(1, "D"), observed.dates
        if observed.instants is not None:
            # An Asian night falls before the American close of the date before.
            now = np.minimum(now, dates(observed.instants))
    return np.searchsorted(np.maximum.accumulate(usable), now, side="right") - 1, usable, now


def find_timing(reading: Reading, step: Step, when: When) -> Timing:
    if when.time is not None and step.intraday:
        raise InputError(
            f"{reading.name} has several values a day, so one time of day cannot say when they are known. "
            "Give the zone of its stamps, open or close, or a shift, such as @Europe/Athens,close."
        )
    if reading.ecb and when.time is None:
        return _ecb_timing(reading.times + (when.shift or timedelta()))
    if all_midnight(reading.times):
        return _dated_timing(reading, step, when)
    return _stamped_timing(reading, step, when)


def _ecb_timing(days: pd.DatetimeIndex) -> Timing:
    minutes = np.where(days < pd.Timestamp("2016-07-01"), 14 * 60 + 30, 16 * 60)
    fixed = _on(days, timedelta(hours=14, minutes=15), _ECB_ZONE)
    published = _on(days + pd.to_timedelta(minutes, unit="min"), timedelta(), _ECB_ZONE)
    return Timing(fixed, published, f"fixed at 14:15 {_ECB_ZONE} and known at 16:00 (14:30 before July 2016)")


def _dated_timing(reading: Reading, step: Step, when: When) -> Timing:
    days = reading.times.tz_localize(None)
    zone = when.zone or reading.times.tz
    observed = days + (when.shift or timedelta())
    # A time of day alone cannot mean that a month's figure is out on its first day.
    told = when.shift is not None or when.stamp == "close" or (when.time is not None and not _dated_early(days, step))
    if told or step.length == DAY or not step.regular:
        known, text = observed, f"{_signed(when.shift)} its date" if when.shift else "on its date"
    else:
        known, text = _after_period(days, step, reading.bars)
    if when.time is None or zone is None:
        unknown = "time of day" if when.time is None else "zone"
        text = f"known {text}; with no {unknown} given, it is used as an input from the next date on"
    else:
        text = f"known {text} at {_clock(when.time)} {zone}"
    return Timing(_on(observed, None if reading.opening else when.time, zone), _on(known, when.time, zone), text)


def _stamped_timing(reading: Reading, step: Step, when: When) -> Timing:
    times, shift, doubt = reading.times, when.shift or timedelta(), None
    stamp = when.stamp or reading.stamp
    opens = stamp != "close"
    assumed = stamp is None and not reading.bars
    if when.time is not None:
        clock = times.tz_localize(None)
        due = clock.normalize() + when.time
        passed = due <= clock if opens and not assumed else due < clock
        due += pd.to_timedelta(passed.astype(int), unit="D") + shift
        known = observed = _on(due, timedelta(), times.tz)
        text = f"known at the first {_clock(when.time)} after its stamp"
    else:
        if not opens or (assumed and when.shift is not None and not step.intraday):
            ends, text = times, "known at its stamp"
        elif step.months:
            days, text = _after_period(times.tz_localize(None).normalize(), step, reading.bars)
            ends, text = localized(days + DAY, times.tz), f"known {text}"
        else:
            ends = times + step.length
            text = f"stamped at the start of its bar and known when that closes, {step} later"
        known = observed = _at(ends + shift)
        if assumed and step.intraday and step.regular:
            doubt = "its stamps are taken as the starts of bars; if each price held at its stamp, add @close"
        elif assumed:
            # One price a day may be a fixing, and uneven ones ticks. For a target the earlier moment is the safe one.
            observed = _at(times + shift)
    if reading.opening:
        observed = _at((times if opens else times - step.length) + shift)
    if when.shift:
        text += f", shifted to {_signed(when.shift)} that"
    if times.tz is None:
        text += "; with no zone given, it is used as an input from the next date on"
    at_stamp = reading.opening or not opens or (assumed and not (step.intraday and step.regular))
    return Timing(observed, known, text, doubt, pd.Timedelta(0) if at_stamp else step.length)


def _dated_early(days: pd.DatetimeIndex, step: Step) -> bool:
    """Whether the dates are the first days of weeks or months, and so name periods that are still to come."""
    if step.months:
        return bool(np.median(days.day) <= 4)
    return step.word == "week" and bool(np.isin(days.day_of_week, (6, 0)).mean() > 0.5)


def _after_period(days: pd.DatetimeIndex, step: Step, bars: bool) -> tuple[pd.DatetimeIndex, str]:
    """The default date on which a value slower than daily is known."""
    if not step.months:
        return days + step.length - DAY, f"when the {step.word} that starts on its date ends"
    months = wall_clock(days).astype("datetime64[M]")
    # A quarter dated at its end is over with that month; dated earlier, it may only be starting.
    ended = np.median(days.day) > 24 and bool((days.month % step.months == 0).all())
    ahead = (1 if ended else step.months) + (0 if bars else step.months)
    known = pd.DatetimeIndex((months + np.timedelta64(ahead, "M")).astype("datetime64[us]")) - DAY
    return known, f"when its {step.word} ends" if bars else f"a {step.word} after its {step.word} ends"


def _on(days: pd.DatetimeIndex, time: timedelta | None, zone: str | tzinfo | None) -> Moments:
    exact = None if time is None or zone is None else instants(localized(days + time, zone))
    return Moments(dates(wall_clock(days)), exact)


def _at(times: pd.DatetimeIndex) -> Moments:
    # A bar that closes at midnight belongs to the day that is ending.
    return Moments(dates(wall_clock(times - TICK)), None if times.tz is None else instants(times))


def _clock(time: timedelta) -> str:
    return "{:02}:{:02}".format(*divmod(time // timedelta(minutes=1), 60))


def _signed(shift: timedelta) -> str:
    return f"{Step(pd.Timedelta(abs(shift)))} {'before' if shift < timedelta() else 'after'}"
