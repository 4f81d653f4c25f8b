"""How far apart a series' stamps usually are, and which gaps are holes."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evofx.arrays import Flags, Floats, Integers

Stamps = NDArray[np.datetime64]
DAY = pd.Timedelta(days=1)
HOUR = DAY / 24
NO_TIME = 0 * DAY
TICK = pd.Timedelta(1, "us")
NEW_YORK = "America/New_York"
DAYS_A_YEAR = 365.25
_MONTH = DAY * DAYS_A_YEAR / 12
_WORDS = {pd.Timedelta(f"1 {word}"): word for word in ("second", "minute", "hour")}
_WORDS |= {DAY: "day", 7 * DAY: "week", _MONTH: "month", 3 * _MONTH: "quarter", 12 * _MONTH: "year"}


@dataclass(frozen=True)
class Step:
    """The usual gap between stamps. `months` is 0 unless the step is a whole number of calendar months."""

    length: pd.Timedelta
    months: int = 0
    regular: bool = True

    @property
    def intraday(self) -> bool:
        return self.length < DAY

    @property
    def word(self) -> str:
        return _WORDS.get(self.length, "step")

    def __str__(self) -> str:
        if self.word != "step":
            return f"one {self.word}"
        units = ((DAY, "days"), (DAY / 24, "hours"), (DAY / 1440, "minutes"))
        size, unit = next(((s, u) for s, u in units if self.length >= s), (DAY / 86400, "seconds"))
        return f"{'' if self.regular else 'irregular, typically '}{self.length / size:.4g} {unit}"

    def too_long(self, earlier: Stamps, later: Stamps) -> Flags:
        """Which spans are holes, and not weekends, holidays or one missing period."""
        if self.intraday:
            return np.asarray(_weekdays_elapsed(later) - _weekdays_elapsed(earlier) > 2)
        limit = max(10 * DAY, (2.5 if self.regular else 10) * self.length)
        return np.asarray(later - earlier > limit.to_timedelta64())

    def holes(self, times: pd.DatetimeIndex) -> Flags:
        """For each gap between neighbours, whether it is a hole."""
        stamps = instants(times)
        return self.too_long(stamps[:-1], stamps[1:])


PERIODS = {"day": Step(DAY), "week": Step(7 * DAY), "month": Step(_MONTH, 1)}
PERIODS |= {"quarter": Step(3 * _MONTH, 3), "year": Step(12 * _MONTH, 12)}


def measure_step(times: pd.DatetimeIndex) -> Step:
    gaps = np.diff(instants(times))
    if not len(gaps):
        return PERIODS["day"]
    usual = pd.Timedelta(np.quantile(gaps.view(np.int64), 0.5, method="lower"), "us")
    if usual < 0.8 * DAY:
        # Quiet minutes have no bar, so a bar's length is the commonest gap and not the middle one.
        lengths, counts = np.unique(gaps.view(np.int64), return_counts=True)
        regular = bool(counts.max() >= len(gaps) / 4)
        return Step(pd.Timedelta(lengths[counts.argmax()], "us") if regular else usual, regular=regular)
    if usual < 4.5 * DAY:
        return PERIODS["day"]
    if np.mean(np.abs(gaps / usual.to_timedelta64() - 1) < 0.3) < 0.7:
        # Quarters that give way to months are regular all the same, and their step is that of the latest rows.
        steady = np.abs(gaps[1:] / gaps[:-1] - 1) < 0.12
        if len(gaps) < 12 or steady.mean() < 0.8:
            return Step(usual, regular=False)
        return measure_step(times[-7:]) if steady[-5:].all() else measure_step(times[: len(times) - 6])
    months = round(usual / _MONTH)
    if months in (1, 2, 3, 4, 6, 12) and abs(usual / _MONTH - months) < 0.17:
        return Step(months * _MONTH, months)
    return Step(usual.round("D"))


def steps_per_year(times: pd.DatetimeIndex, step: Step) -> float:
    """Measured over the time that the series covers, so closed days count and holes do not."""
    if step.months:
        return 12 / step.months
    days = (np.diff(instants(times)) / np.timedelta64(1, "D"))[~step.holes(times)]
    return DAYS_A_YEAR / float(days.mean() if len(days) else step.length / DAY)


def own_lengths(times: pd.DatetimeIndex, step: Step) -> NDArray[np.timedelta64]:
    """How long each row's own period may last: the step, or until the next row where the rows are further apart."""
    stamps, usual = instants(times), step.length.to_timedelta64().astype("timedelta64[us]")
    gaps, lengths = np.diff(stamps), np.full(len(stamps), usual)
    if not step.regular or len(gaps) < 2:
        return lengths

    def in_runs(flags: Flags, least: int) -> Flags:
        return np.asarray(run_places(flags) + run_places(flags[::-1])[::-1] > least)

    # One long gap is a weekend or an outage, unless it could be a day's bar among shorter ones.
    longer = in_runs(gaps > 1.8 * usual, 2 if step.length > DAY else 6) | in_runs(gaps >= 4 * usual, 2)
    if step.intraday:
        clock = wall_clock(times)[:-1]
        longer |= (gaps >= DAY.to_timedelta64()) & (clock == dates(clock)) & (times[:-1].day_of_week < 5)
    lengths[:-1][longer] = gaps[longer]
    lengths[-1] = lengths[-2]
    return lengths


def run_places(flags: Flags) -> Integers:
    """Each flagged row's place in its run of flagged rows, from 1; 0 for the others."""
    places = np.arange(1, len(flags) + 1)
    return np.asarray(places - np.maximum.accumulate(np.where(flags, 0, places)))


def instants(times: pd.DatetimeIndex) -> Stamps:
    """In UTC where the zone is known, else as written."""
    return (times if times.tz is None else times.tz_convert(None)).as_unit("us").to_numpy()


def wall_clock(times: pd.DatetimeIndex) -> Stamps:
    return instants(times.tz_localize(None))


def localized(clock: pd.DatetimeIndex, zone: str | tzinfo | None) -> pd.DatetimeIndex:
    """A time that the change of clocks repeats or skips is taken at its later reading."""
    return clock.tz_localize(zone, ambiguous=np.zeros(len(clock), dtype=bool), nonexistent="shift_forward")


def dates(stamps: NDArray[Any]) -> Stamps:
    return stamps.astype("datetime64[D]")


def reversals(stamps: Stamps) -> int:
    """How many steps go against the direction of most."""
    gaps = np.diff(stamps).view(np.int64)
    return int(min((gaps > 0).sum(), (gaps < 0).sum()))


def all_midnight(times: pd.DatetimeIndex) -> bool:
    clock = wall_clock(times)
    return bool((clock == dates(clock)).all())


def label(time: pd.Timestamp, step: Step) -> str:
    """An ISO date where a date is all there is, else the ISO time with any offset."""
    dated = not step.intraday and time.tz is None and time == time.normalize()
    return time.date().isoformat() if dated else time.isoformat()


def _weekdays_elapsed(stamps: Stamps) -> Floats:
    """A clock, in days, that stands still on Saturday and Sunday."""
    days = (stamps - np.datetime64("1970-01-05")) / np.timedelta64(1, "D")
    weeks = np.floor(days / 7)
    return np.asarray(5 * weeks + np.minimum(days - 7 * weeks, 5))
