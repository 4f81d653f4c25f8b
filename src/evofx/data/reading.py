"""What every source hands over: stamps and values in the source's own order, and where each came from."""

from dataclasses import dataclass, replace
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
class Reading:
    """`values` are NaN where missing. `bars` says that each row is known to span a period, as open-high-low-close
    rows do, and `opening` that the values are those at its start. `stamp` is "close" if the header says that stamps
    mark the ends of bars. `notes` are notices without the series' name."""

    name: str
    times: pd.DatetimeIndex
    values: Floats
    rows: Integers
    origin: Origin
    column: str
    bars: bool = False
    opening: bool = False
    stamp: str | None = None
    ecb: bool = False
    refreshable: bool = False
    notes: tuple[str, ...] = ()

    def take(self, which: Integers | Flags | slice) -> "Reading":
        return replace(self, times=self.times[which], values=self.values[which], rows=self.rows[which])

    def noting(self, note: str) -> "Reading":
        return replace(self, notes=(*self.notes, note))

    def first_of(self, flags: Flags) -> str:
        """The place of the first flagged row, for a message."""
        return self.origin.at(int(np.min(self.rows[flags])))


def counted(number: int | np.integer[Any], noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
