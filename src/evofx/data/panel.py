"""A target and its inputs on the target's rows."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from evofx.arrays import Flags, Floats
from evofx.data import horizons, schedule, steps
from evofx.data.findings import Effect, Finding
from evofx.data.reading import Bar
from evofx.data.timing import dated_early
from evofx.data.zones import from_clock, in_rollover


@dataclass(frozen=True, eq=False)
class Input:
    """`values` (n,) hold what is known at each row, by `kind`; NaN before the series starts and once it has stopped."""

    name: str
    kind: str
    values: Floats


@dataclass(frozen=True, eq=False)
class Panel:
    """Everything in row t but `next_open` was known when `prices[t]` was observed.

    `returns[t]` is the log return into row t: NaN at row 0 and for a move that is no step, such as one across a long
    hole or a change of units. `prices` are as quoted, so a path through such a move must be built from `returns`.
    `impossible_moves` counts the moves and bad prints that were taken out.
    `rates` (n, 2) are the base and quote currencies' interest rates in percent a year, NaN where unknown.
    `bar` is the latest bar that was complete at each row, and `bar_close` its close.
    `next_open` is the first price that could be dealt at after each row: NaN where unknown, None without opens.
    `side` is "bid", "ask" or "mid" where the source says which the prices are.
    `market_times` are naive stamps of when each price was observed: on New York's clock if `zoned`, else as written.
    `delay` is how long after its stamp a row's price is observed, as a bar's close is.
    `zone` is that of naive `times`, where their header or their hours show it.
    """

    name: str
    times: pd.DatetimeIndex
    prices: Floats
    returns: Floats
    inputs: tuple[Input, ...]
    rates: Floats | None
    steps_per_year: float
    findings: tuple[Finding, ...]
    impossible_moves: int
    pegged: bool
    spacing: steps.Step
    ecb: bool
    bar: Bar
    bar_close: Floats
    next_open: Floats | None
    side: str | None
    market_times: pd.DatetimeIndex
    zoned: bool
    delay: pd.Timedelta
    zone: str | None

    @property
    def notices(self) -> tuple[str, ...]:
        """Every finding, as a sentence."""
        return tuple(map(str, self.findings))

    @property
    def artefacts(self) -> tuple[Finding, ...]:
        """The findings that say that nobody could have dealt at these prices."""
        return tuple(each for each in self.findings if each.effect is Effect.ARTEFACT)

    @property
    def warnings(self) -> tuple[str, ...]:
        """The notices that belong beside a forecast from the last row."""
        return tuple(str(each) for each in self.findings if each.effect is Effect.WARNING)

    @property
    def rollover(self) -> Flags:
        """Intraday rows whose price may be a bid or an ask, observed while spreads are wide around 17:00 New York."""
        return in_rollover(self.market_times, self.spacing, zoned=self.zoned, side=self.side)

    @property
    def step(self) -> str:
        """A word for one step: "hour", "day", "week", "month" and so on, or just "step"."""
        return self.spacing.word

    def times_after(self, count: int) -> pd.DatetimeIndex:
        """The next `count` likely stamps."""
        return schedule.times_after(self.times, self.spacing, count, ecb=self.ecb)

    def time_after(self, count: int) -> pd.Timestamp:
        """The likely stamp that many steps past the last row."""
        return self.times_after(count)[-1] if count else self.times[-1]

    def market_times_after(self, count: int) -> pd.DatetimeIndex:
        """`market_times` for the next `count` likely stamps."""
        return self.market_times_of(self.times_after(count))

    def market_times_of(self, stamps: pd.DatetimeIndex) -> pd.DatetimeIndex:
        """`market_times` for other stamps, taken to be observed as the latest rows were."""
        exact = stamps if stamps.tz is not None or self.zone is None else from_clock(stamps, self.zone)
        if exact.tz is not None:
            return (exact + self.delay).tz_convert(steps.NEW_YORK).tz_localize(None)
        return stamps + sorted(self.market_times[-3:] - self.times[-3:].tz_localize(None))[len(self.times[-3:]) // 2]

    def steps_in(self, horizon: int | str) -> int:
        """The steps in a count or a tenor, whatever the last date: of weekdays, 2w is 10, 3m is 63 and 1y is 252."""
        return horizons.steps_in(horizon, self.times, self.spacing)

    def steps_to(self, horizon: int | str | date) -> int:
        """The steps from the last row to a horizon: a count, a tenor such as 2w, 3m or 1y, or a later date."""
        return horizons.steps_to(horizon, self.times, self.spacing, self.delay, self.times_after)

    def label(self, timestamp: pd.Timestamp) -> str:
        return steps.label(pd.Timestamp(timestamp), self.spacing)

    def price_label(self, timestamp: pd.Timestamp) -> str:
        """When the price of the row with that stamp is for: the 13:00 hourly bar's close is for 14:00."""
        stamp = pd.Timestamp(timestamp)
        if self.bar.high is None or self.spacing.length <= steps.DAY or not dated_early(self.times, self.spacing):
            return self.label(stamp + self.delay)
        months = self.spacing.months
        return self.label(stamp + (pd.offsets.BMonthEnd(months) if months else pd.offsets.Week(weekday=4)))
