"""What every source hands over: stamps and values in the source's own order, and where each came from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Floats, Integers


@dataclass(frozen=True)
class Origin:
    """A file or object, and what its rows are called in messages."""

    title: str
    unit: str = "line"

    def at(self, *rows: int) -> str:
        return f"{self.title}, {self.unit}{'s' * (len(rows) > 1)} {' and '.join(map(str, sorted(rows)))}"


@dataclass(frozen=True, eq=False)
class Bar:
    """The rest of each row's bar, where the source has it: one value a row, NaN where missing.

    `spread` is the ask less the bid, in the price's units. With `least_spread` it is only the bar's least, as in
    MetaTrader's exports, whose prices are bids. `variance` is the sum of the squared log returns of the finer rows
    that a row was made from. `close` is given only where the reading's own values are another part of the bar.
    """

    open: Floats | None = None
    high: Floats | None = None
    low: Floats | None = None
    volume: Floats | None = None
    spread: Floats | None = None
    variance: Floats | None = None
    close: Floats | None = None
    least_spread: bool = False

    @property
    def columns(self) -> dict[str, Floats]:
        return {name: values for name, values in vars(self).items() if isinstance(values, np.ndarray)}

    def map(self, change: Callable[[Floats], Floats]) -> "Bar":
        changed: dict[str, Any] = {name: change(values) for name, values in self.columns.items()}
        return replace(self, **changed)


@dataclass(frozen=True, eq=False)
class Reading:
    """`values` are NaN where missing. `bars` says that each row is known to span a period, as open-high-low-close
    rows do, and `opening` that the values are those at its start. `stamp` is "close" if the header says that stamps
    mark the ends of bars, and `zone` is the stamps' zone if the header names it. `side` is "bid", "ask" or "mid" where
    the source says which the prices are. `notes` are notices without the series' name."""

    name: str
    times: pd.DatetimeIndex
    values: Floats
    rows: Integers
    origin: Origin
    column: str
    bars: bool = False
    opening: bool = False
    stamp: str | None = None
    zone: str | None = None
    side: str | None = None
    bar: Bar = field(default_factory=Bar)
    ecb: bool = False
    refreshable: bool = False
    formats_hidden: bool = False  # from a workbook in which a cell shown as 25% would be read as 0.25
    notes: tuple[str, ...] = ()

    def take(self, which: Integers | Flags | slice) -> "Reading":
        bar = self.bar.map(lambda values: values[which])
        return replace(self, times=self.times[which], values=self.values[which], rows=self.rows[which], bar=bar)

    def noting(self, note: str) -> "Reading":
        return replace(self, notes=(*self.notes, note))

    def first_of(self, flags: Flags) -> str:
        """The place of the first flagged row, for a message."""
        return self.origin.at(int(np.min(self.rows[flags])))


def counted(number: int | np.integer[Any], noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
