"""A table: columns of cells under their headers, and the line that each row came from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa

from evofx.arrays import Flags, Integers
from evofx.data.reader.headers import role_of, roles_within
from evofx.data.reading import Origin

SAMPLE_ROWS = 1000
SPACES = ("  ", " ")


@dataclass(eq=False)
class Column:
    """`number` counts from 1. `titles` are its headers proper, nearest the data first; `labels` all text above it.

    `take` fetches rows' cells, as text or already typed, so that unused columns of a large file cost nothing.
    """

    number: int
    titles: tuple[str, ...]
    labels: tuple[str, ...]
    size: int
    take: Callable[[Integers], pa.Array] = field(repr=False)

    @cached_property
    def cells(self) -> pa.Array:
        return self.take(np.arange(self.size))

    @cached_property
    def sample(self) -> pa.Array:
        """Cells from all over the column, in order."""
        return self.take(np.linspace(0, self.size - 1, min(self.size, SAMPLE_ROWS)).round().astype(np.int64))

    @cached_property
    def role(self) -> str | None:
        return next(filter(None, map(role_of, self.titles)), None)

    @cached_property
    def hints(self) -> set[str]:
        roles = {self.role or "", *(role for title in self.titles for role in roles_within(title))} - {""}
        return roles | {"aside"} if "volume" in roles else roles

    @property
    def title(self) -> str:
        return " ".join(next(filter(role_of, self.titles), self.titles[0] if self.titles else "").split())

    def __str__(self) -> str:
        title = self.title if len(self.title) <= 60 else f"{self.title[:35]}...{self.title[-22:]}"
        return f"column {self.number} ({title})" if title else f"column {self.number}"


@dataclass(frozen=True, eq=False)
class RawTable:
    """`short` flags the rows of a text file that have fewer cells than most."""

    origin: Origin
    rows: Integers
    columns: list[Column]
    separator: str | None = None
    short: Flags | None = None

    @property
    def spaced(self) -> bool:
        return self.separator in SPACES


def is_text(cells: pa.Array) -> bool:
    return bool(pa.types.is_large_string(cells.type))


def as_text(cells: pa.Array) -> pa.Array:
    return cells.cast(pa.large_string()).fill_null("")


def distinct(cells: pa.Array) -> tuple[pa.Array, Integers]:
    """The different cells, and which of them each row holds. Slow work is done once for each."""
    encoded = cells.dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()
