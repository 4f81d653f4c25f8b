"""A target and its inputs on the target's rows."""

from dataclasses import dataclass, field

import pandas as pd

from evofx.arrays import Floats
from evofx.data import schedule, steps
from evofx.data.reading import Bar


@dataclass(frozen=True, eq=False)
class Input:
    """`values` (n,) hold what is known at each row, by `kind`; NaN before the series starts and once it has stopped."""

    name: str
    kind: str
    values: Floats


@dataclass(frozen=True, eq=False)
class Panel:
    """Everything in row t was known when `prices[t]` was observed.

    `returns[t]` is the log return into row t: NaN at row 0 and across a long hole.
    `bar` is the latest bar that was complete at each row.
    `rates` (n, 2) are the base and quote currencies' interest rates in percent a year, NaN where unknown.
    """

    name: str
    times: pd.DatetimeIndex
    prices: Floats
    returns: Floats
    inputs: tuple[Input, ...]
    rates: Floats | None
    steps_per_year: float
    notices: tuple[str, ...]
    pegged: bool
    spacing: steps.Step
    ecb: bool
    bar: Bar = field(default_factory=Bar)

    @property
    def step(self) -> str:
        """A word for one step: "hour", "day", "week", "month" and so on, or just "step"."""
        return self.spacing.word

    def time_after(self, steps: int) -> pd.Timestamp:
        """The likely stamp that many steps past the last row."""
        return schedule.time_after(self.times, self.spacing, steps, ecb=self.ecb)

    def label(self, timestamp: pd.Timestamp) -> str:
        return steps.label(pd.Timestamp(timestamp), self.spacing)
