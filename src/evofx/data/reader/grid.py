"""Rows of text cells, before anything is known about what they mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evofx.arrays import Integers
from evofx.data.reader.table import SAMPLE_ROWS
from evofx.data.reading import Origin

ROWS = pa.large_list(pa.large_string())
_BLOCK = 2**16  # rows trimmed at once, since each step makes a copy
_BLANKS = " \t\r\n\N{NO-BREAK SPACE}\N{ZERO WIDTH NO-BREAK SPACE}\N{ZERO WIDTH SPACE}\N{IDEOGRAPHIC SPACE}"


@dataclass(eq=False)
class Grid:
    """`rows` may differ in length; `lines` are their numbers in the file. A cell may still end in its separator."""

    origin: Origin
    rows: pa.LargeListArray
    lines: Integers
    separator: str | None = None
    unfinished: bool = False  # the last line has no line break

    @classmethod
    def of(cls, origin: Origin, rows: Sequence[Sequence[str]]) -> "Grid":
        return cls(origin, pa.array(rows, ROWS), np.arange(1, len(rows) + 1))

    @cached_property
    def widths(self) -> Integers:
        return np.asarray(np.diff(self.rows.offsets.to_numpy()))

    def cells(self, column: int, rows: Integers) -> pa.Array:
        """Without the blanks around them, and empty where a row is too short."""
        if len(rows) > _BLOCK:
            return pa.concat_arrays([self.cells(column, rows[at : at + _BLOCK]) for at in range(0, len(rows), _BLOCK)])
        positions = pa.array(self.rows.offsets.to_numpy()[rows] + column, mask=self.widths[rows] <= column)
        cells = pc.utf8_rtrim(self.rows.values.take(positions), _BLANKS + (self.separator or ""))
        return pc.utf8_ltrim(cells, _BLANKS).fill_null("")

    def head(self) -> list[list[str]]:
        """Enough rows to find the table in: all of a short file, and fewer of a long one the wider it is."""
        count = SAMPLE_ROWS if len(self.rows) <= SAMPLE_ROWS else np.clip(50_000 // self.widths.max(), 100, SAMPLE_ROWS)
        return self.texts(0, int(count))

    def texts(self, start: int, end: int) -> list[list[str]]:
        ends = _BLANKS + (self.separator or "")
        return [[cell.rstrip(ends).lstrip(_BLANKS) for cell in row] for row in self.rows[start:end].to_pylist()]
