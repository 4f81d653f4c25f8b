"""A feature is one input column. Fits and model files find their columns by these definitions, never by position."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import pandas as pd

from evofx.arrays import Floats
from evofx.data import Input
from evofx.data.reading import Bar

Form = Literal[
    "return", "move", "sign", "size", "run", "trend", "level", "volatility", "variance",
    "range", "close in range", "gap", "volume", "calendar", "cycle", "sine", "cosine",
]  # fmt: skip


@dataclass(frozen=True)
class Feature:
    """One input column: of which series, in what form, how far back (1 is the latest) and over how many steps.

    A `return` is a log return, a `move` is one divided by the volatility known before it, a `size` is the mean absolute
    move, a `run` is the signed length of a streak, a `trend` is a fading sum of moves, and a `level` is a figure less
    its first known value. A `volatility` is the log of a recent mean squared return over the usual one, and a
    `variance` is the same from the bars. A `cycle` counts up to its `span` and starts again.
    Saved models rely on these meanings, so a new meaning takes a new form.
    """

    source: str
    form: Form
    lag: int = 1
    span: int = 1

    @property
    def name(self) -> str:
        if self.form in ("calendar", "cycle"):
            return self.source
        if self.form in ("sine", "cosine"):
            return f"{self.source}, {self.form} of period {self.span}"
        return f"{self.source} {self.form}, " + (f"last {self.span}" if self.span > 1 else f"lag {self.lag}")

    @property
    def sums_up(self) -> bool:
        """Whether it is worked out from moves that are features too."""
        return self.form in ("sign", "size", "run", "trend") or (self.form == "move" and self.span > 1)


Columns = Iterator[tuple[Feature, Floats]]


@dataclass(frozen=True, eq=False)
class Sources:
    """What features are made from: the target's log returns, the other inputs, and how far back they may reach.

    `clock` is when each price was observed, on the market's clock. `bar` has its `close` if it has any part.
    """

    times: pd.DatetimeIndex
    own: Input
    others: tuple[Input, ...] = ()
    lags: int | None = None
    clock: pd.DatetimeIndex | None = None
    intraday: bool = False
    bar: Bar = field(default_factory=Bar)

    @property
    def series(self) -> tuple[Input, ...]:
        return (self.own, *self.others)

    def opening(self, rows: int) -> Self:
        """The first rows alone."""
        own, *others = (replace(each, values=each.values[:rows]) for each in self.series)
        clock, bar = None if self.clock is None else self.clock[:rows], self.bar.map(lambda values: values[:rows])
        return replace(self, times=self.times[:rows], own=own, others=tuple(others), clock=clock, bar=bar)
