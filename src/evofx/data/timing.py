"""When each value was observed, when it became known, and which values a forecast may therefore see."""

import re
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np
import pandas as pd

from evofx.arrays import Flags
from evofx.data.bars import closes_at_open
from evofx.data.moments import Moments, at_times, on_days
from evofx.data.reading import Reading
from evofx.data.spec import When
from evofx.data.steps import (
    DAY,
    HOUR,
    NEW_YORK,
    NO_TIME,
    PERIODS,
    Step,
    all_midnight,
    dates,
    instants,
    localized,
    own_lengths,
    wall_clock,
)
from evofx.data.zones import SERVER, SERVER_LEAD, from_clock, infer_zone, lead_of_server
from evofx.errors import InputError

_ECB_ZONE = "Europe/Berlin"

_FEDERAL_RESERVE = r"fred:((?P<weekly>DEX|DTWEX)|DFF$|DGS\d|DTB\d|DFII\d|DPRIME$)"
_HELD = {"quarter": ("Q", 184), "month": ("M", 62), "week": ("W", 7), "day": ("D", 1)}  # pandas' code, days of delay
_TRADE_FIGURES = r"(?i)\bBOP[A-Z]{3,}\b|trade[ _-]?balance|balance[ _-]of[ _-]trade"
_TRADE_DELAY = 12 * DAY  # beyond the usual month: America's trade balance is out 33 to 40 days after its month


@dataclass(frozen=True, eq=False)
class Timing:
    """`text` says when a value is known. `doubt` is said of a target whose zone looks wrong.

    `early` flags prices from the start of their bar. `delay` is how long after its stamp a price is observed.
    `zone` is that of naive stamps, where their header or they themselves show it.
    With `same`, an input goes by its stamps alone.
    `guessed` says that nothing tells whether the stamps of intraday prices mark the starts or the ends of bars.
    """

    observed: Moments
    known: Moments
    text: str
    early: Flags
    doubt: str | None = None
    delay: pd.Timedelta = NO_TIME
    zone: str | None = None
    same: bool = False
    guessed: bool = False

    def zoned(self, times: pd.DatetimeIndex) -> pd.DatetimeIndex | None:
        """The series' stamps with their zone, if that is known."""
        if times.tz is None:
            return None if self.zone is None else from_clock(times, self.zone)
        return times


def find_timing(reading: Reading, step: Step, when: When, source: str | None) -> Timing:
    if when.time is not None and (step.intraday or when.same):
        problem = "goes by its stamps with `same`" if when.same else "has several values a day"
        raise InputError(
            f"{reading.name} {problem}, so one time of day cannot say when they are known. "
            "Give the zone of its stamps, open or close, or a shift, such as @Europe/Athens,close."
        )
    early = np.full(len(reading.times), reading.opening or bool(re.fullmatch(r"yahoo:.*=X", source or "")))
    early |= closes_at_open(reading.bar, reading.values, intraday=step.intraday)
    dated = all_midnight(reading.times)
    if when.zone == SERVER:
        time = DAY if when.time is None and dated else when.time
        when = replace(when, zone=NEW_YORK, time=None if time is None else time - SERVER_LEAD)
    if reading.ecb and when.time is None:
        timing = _ecb_timing(reading.times + (when.shift or timedelta()), early)
    elif (fed := re.match(_FEDERAL_RESERVE, source or "")) and step.length == DAY and when.time is when.shift is None:
        timing = _federal_reserve_timing(reading.times, early, weekly=bool(fed["weekly"]))
    else:
        timing = (_dated_timing if dated else _stamped_timing)(reading, step, when, early)
    if when.same:
        return replace(timing, same=True, text="used as an input at the target's row with the same stamp")
    if when.shift is None and (held := _held_for(reading, step)):
        text = f"repeated through {held[0]}, and so taken as known {Step(held[1])} later"
        return replace(timing, known=timing.known.shifted(held[1]), text=text)
    return timing


def _held_for(reading: Reading, step: Step) -> tuple[str, pd.Timedelta] | None:
    """The period at whose starts alone the values change, as when a monthly figure is copied to each of its days, and
    how long each must then wait."""
    changes = np.flatnonzero(np.diff(reading.values)) + 1
    if not 8 <= len(changes) < len(reading.values) / 1.9:
        return None
    clock = reading.times.tz_localize(None)
    for word, (code, days) in _HELD.items():
        starts = np.flatnonzero(np.diff(clock.to_period(code).asi8)) + 1
        if (
            PERIODS[word].length > step.length
            and np.isin(changes, starts).mean() > 0.95
            and len(changes) > len(starts) / 2
        ):
            return f"a whole {word}", days * DAY
    runs = np.bincount(np.diff(changes))
    # Up to a week: a policy rate that changes at every meeting is known from its first day.
    if (rows := int(runs.argmax())) > 1 and runs[rows] > 0.75 * runs.sum() and rows * step.length <= 7 * DAY:
        return f"{rows} rows", (clock[changes[1:] - 1] - clock[changes[:-1]]).to_series().median()
    return None


def dated_early(days: pd.DatetimeIndex, step: Step) -> bool:
    """Whether the dates are the first days of weeks or months, and so name periods that are still to come."""
    if step.months:
        return bool(np.median(days.day) <= 4)
    return step.word == "week" and bool(np.isin(days.day_of_week, (6, 0)).mean() > 0.5)


def _ecb_timing(days: pd.DatetimeIndex, early: Flags) -> Timing:
    # The fixing moved five minutes earlier in 2016 or later. For a target the earlier moment is the safe one.
    fixed = days + pd.to_timedelta(np.where(days.year < 2016, 14 * 60 + 15, 14 * 60 + 10), unit="min")
    published = days + pd.to_timedelta(np.where(days < pd.Timestamp("2016-07-01"), 14 * 60 + 30, 16 * 60), unit="min")
    text = f"fixed at 14:10 {_ECB_ZONE} (14:15 before 2016) and known at 16:00 (14:30 before July 2016)"
    return Timing(on_days(fixed, timedelta(), _ECB_ZONE), on_days(published, timedelta(), _ECB_ZONE), text, early)


def _federal_reserve_timing(days: pd.DatetimeIndex, early: Flags, *, weekly: bool) -> Timing:
    """Exchange rates come out once a week, in release H.10, and interest rates a day late, in H.15."""
    from pandas.tseries.holiday import USFederalHolidayCalendar

    holidays = dates(USFederalHolidayCalendar().holidays(days[0], days[-1] + 14 * DAY).to_numpy())
    due = dates(wall_clock(days + pd.to_timedelta(7 - days.day_of_week, unit="D") if weekly else days + DAY))
    published = pd.DatetimeIndex(np.busday_offset(due, 0, "forward", holidays=holidays).astype("datetime64[us]"))
    known = on_days(published, timedelta(hours=16, minutes=15), NEW_YORK)
    if not weekly:
        return Timing(on_days(days, None, None), known, f"known at 16:15 {NEW_YORK} on the next working day", early)
    text = f"fixed at 12:00 {NEW_YORK} and known at 16:15 on the next week's first working day"
    return Timing(on_days(days, timedelta(hours=12), NEW_YORK), known, text, early)


def _dated_timing(reading: Reading, step: Step, when: When, early: Flags) -> Timing:
    days = reading.times.tz_localize(None)
    zone = when.zone or reading.times.tz or reading.zone
    shifted = days + (when.shift or timedelta())
    # A time of day alone cannot mean that a month's figure is out on its first day.
    timed = when.time is not None and step.length > DAY and not dated_early(days, step)
    if when.shift is not None or when.stamp == "close" or timed or not step.regular:
        known, text = shifted, f"{_signed(when.shift)} its date" if when.shift else "on its date"
    else:
        known, text = _after_period(days, step, reading)
    if when.shift is None and step.length == DAY and _dated_a_day_late(days):
        shifted, text = (
            days - DAY,
            f"{text}, and set on the working day before, since its weeks run Tuesday to Saturday",
        )
    if shifted[0] < days[0]:
        # A rate that is dated after it was set was set on a working day.
        shifted -= pd.to_timedelta(np.maximum(shifted.day_of_week - 4, 0), unit="D")
    if when.time is None or zone is None:
        unknown = "time of day" if when.time is None else "zone"
        text = f"known {text}; with no {unknown} given, it is used as an input from the next date on"
    else:
        text = f"known {text} at {_clock(when.time)} {zone}"
    observed = on_days(shifted, None if reading.opening else when.time, zone)
    if early.any():
        # A currency's bar can open at 17:00 in New York on the date before; Yahoo's opens at London's midnight.
        starts = localized(shifted - 7 * HOUR, NEW_YORK) if reading.opening else localized(shifted, "Europe/London")
        earliest = np.where(early, np.minimum(instants(starts), observed.earliest), observed.earliest)
        observed = replace(observed, earliest=earliest, latest=earliest if observed.exact else observed.latest)
    return Timing(observed, on_days(known, when.time, zone), text, early)


def _stamped_timing(reading: Reading, step: Step, when: When, early: Flags) -> Timing:
    shift, doubt, delay, guessed = when.shift or timedelta(), None, NO_TIME, False
    named = reading.zone if reading.times.tz is None else None
    # A header outlives a conversion of its stamps, so their own evidence comes first.
    zone = infer_zone(reading.times, step, metatrader=reading.bar.least_spread) or named
    times = reading.times if zone is None else from_clock(reading.times, zone)
    stamp = when.stamp or reading.stamp
    opens = stamp != "close"
    assumed = stamp is None and not reading.bars
    if when.time is not None:
        clock = times.tz_localize(None)
        due = clock.normalize() + when.time % DAY
        passed = due <= clock if opens and not assumed else due < clock
        due = localized(due + pd.to_timedelta(passed.astype(int), unit="D"), times.tz)
        ends, observed, delay = due, due, due[-1] - times[-1]
        text = f"known at the first {_clock(when.time)} after its stamp"
    elif not opens or (assumed and when.shift is not None and not step.intraday):
        ends, observed, text = times, times, "known at its stamp"
    elif step.months:
        days, text = _after_period(times.tz_localize(None).normalize(), step, reading)
        ends, observed, text = localized(days + DAY, times.tz), times, f"known {text}"
    else:
        ends = times + pd.TimedeltaIndex(own_lengths(times, step))
        text = f"stamped at the start of its bar and known when that closes, {step} later"
        # One price a day may be a fixing, and uneven ones ticks. For a target the earlier moment is the safe one.
        delay = step.length if not assumed or (step.intraday and step.regular) else NO_TIME
        observed = times + delay
        guessed = assumed and bool(delay)
    if early.any():
        starts = times if opens else times - step.length
        observed, delay = observed.where(~early, starts), NO_TIME if early[-1] else delay
    if when.shift:
        text += f", shifted to {_signed(when.shift)} that"
    if zone is not None:
        shown_by = "its header says" if zone == named else "the hours at which its weeks open and close show"
        text += f"; {shown_by} that its clock is {zone}"
    elif times.tz is None:
        text += "; with no zone given, it is used as an input only once it is known in every zone"
    elif (lead := lead_of_server(times)) is not None:
        observed -= lead
        doubt = (
            f"its weeks fit {SERVER} better than {times.tz}, so the less favourable is taken; if it is, say @{SERVER}"
        )
    return Timing(at_times(observed + shift), at_times(ends + shift), text, early, doubt, delay, zone, guessed=guessed)


def _dated_a_day_late(days: pd.DatetimeIndex) -> bool:
    """The Bank of Russia dates each rate by the day on which it takes effect."""
    return len(days) >= 20 and np.mean(days.day_of_week == 0) < 0.03 and np.mean(days.day_of_week == 5) > 0.12  # type: ignore[return-value]


def _after_period(days: pd.DatetimeIndex, step: Step, reading: Reading) -> tuple[pd.DatetimeIndex, str]:
    """The default date on which each value is known, by the length of its own period."""
    lengths = own_lengths(days, step)
    if not step.months:
        text = "on its date" if step.length == DAY else f"when the {step.word} that starts on its date ends"
        return days + pd.TimedeltaIndex(lengths) - DAY, text
    own = np.round(lengths / (step.length / step.months).to_timedelta64()).astype(int)
    # A quarter dated at its end is over with that month; dated earlier, it may only be starting.
    ended = np.median(days.day) > 24 and bool((days.month % step.months == 0).all())
    ahead = (1 if ended else own) + (0 if reading.bars else own)
    months = wall_clock(days).astype("datetime64[M]") + np.asarray(ahead).astype("timedelta64[M]")
    known = pd.DatetimeIndex(months.astype("datetime64[us]")) - DAY
    if reading.bars:
        return known, f"when its {step.word} ends"
    if re.search(_TRADE_FIGURES, f"{reading.name} {reading.column}"):
        return known + _TRADE_DELAY, f"a {step.word} and {_TRADE_DELAY.days} days after its {step.word} ends"
    return known, f"a {step.word} after its {step.word} ends"


def _clock(time: timedelta) -> str:
    return "{:02}:{:02}".format(*divmod(time // timedelta(minutes=1) % 1440 or time // timedelta(minutes=1), 60))


def _signed(shift: timedelta) -> str:
    return f"{Step(pd.Timedelta(abs(shift)))} {'before' if shift < timedelta() else 'after'}"
