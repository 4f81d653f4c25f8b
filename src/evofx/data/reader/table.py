"""A table: columns of cells under their headers, and the line that each row came from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa

from evofx.arrays import Flags, Integers
from evofx.data.reader.cells import is_text, matching, numeric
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

    @cached_property
    def holds_numbers(self) -> bool:
        count = numeric(self.sample).sum()
        certain = not is_text(self.sample) or count >= len(self.sample) / 2
        return bool(count and (certain or count >= matching(self.sample, r"\d").sum() / 2))

    @property
    def holds_flags(self) -> bool:
        """Whether it holds True and False, which count as 1 and 0 where the column is asked for."""
        return is_text(self.sample) and bool(matching(self.sample, "(?i)^(true|false)$").mean() > 0.1)

    @property
    def title(self) -> str:
        return " ".join(next(filter(role_of, self.titles), self.titles[0] if self.titles else "").split())

    def __str__(self) -> str:
        return self.described(self.title)

    def described(self, title: str) -> str:
        title = title if len(title) <= 60 else f"{title[:35]}...{title[-22:]}"
        return f"column {self.number} ({title})" if title else f"column {self.number}"


@dataclass(frozen=True, eq=False)
class RawTable:
    """`short` flags the rows of a text file that have fewer cells than most. `cut` is the column in which the file
    ends, if its last cell looks unfinished. `preamble` is all the text above the data. `formats_hidden` says that a
    cell shown as 25% would be read as 0.25."""

    origin: Origin
    rows: Integers
    columns: list[Column]
    separator: str | None = None
    short: Flags | None = None
    cut: Column | None = None
    preamble: str = ""
    formats_hidden: bool = False

    @property
    def spaced(self) -> bool:
        return self.separator in SPACES


def column_names(columns: list[Column]) -> list[str]:
    """The top headers if they tell the columns apart, as names above units do; else the lowest; else all, joined."""
    headers = [[" ".join(title.split()) for title in reversed(column.titles)] or [""] for column in columns]
    for row in (0, -1):
        names = [titles[row] for titles in headers]
        if len(set(names)) == len(names) and not all(name[:1].isdigit() for name in names):
            return names
    shared = set.intersection(*map(set, headers)) if len(headers) > 1 else set()
    return [" ".join([title for title in titles if title not in shared] or titles) for titles in headers]
