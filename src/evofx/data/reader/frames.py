"""Tables that come with types: pandas objects, Parquet files and workbooks."""

import io
import re
import warnings
from collections.abc import Hashable, Iterator
from datetime import date, time, timedelta
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evofx.arrays import Flags
from evofx.data.reader.cells import as_text
from evofx.data.reader.grid import Grid
from evofx.data.reader.limits import require_bytes, require_rows
from evofx.data.reader.table import Column, RawTable
from evofx.data.reading import Origin
from evofx.errors import InputError

_FORMATTED_ROWS = 300


def frame_table(frame: pd.DataFrame, origin: Origin) -> RawTable:
    """The index counts as the first column or columns, unless it only numbers the rows."""
    if frame.empty:
        raise InputError(f"{origin.title} is empty. It needs dates and prices.")
    require_rows(origin, *frame.shape)
    index = frame.index
    numbering = isinstance(index, pd.RangeIndex) and not 1700 <= index[0] <= index[-1] <= date.today().year
    levels = [] if numbering else [index.get_level_values(n) for n in range(index.nlevels)]
    named = [(level.name, pd.Series(level)) for level in levels] + list(frame.items())
    columns = [_column(number, header, cells) for number, (header, cells) in enumerate(named, 1)]
    return RawTable(origin, np.arange(1, len(frame) + 1), columns)


def parquet_table(data: bytes, origin: Origin) -> RawTable:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(pa.BufferReader(data))
    require_rows(origin, file.metadata.num_rows)
    stored = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
    require_bytes(origin, max(stored, 8 * file.metadata.num_rows * file.metadata.num_columns), " once unpacked")
    return frame_table(file.read().to_pandas(), Origin(origin.title, "row"))


def percent_cells(data: bytes) -> dict[str, Flags] | None:
    """Which of each sheet's first cells show 0.25 as 25%; None if the workbook's formats cannot be read."""
    from openpyxl import load_workbook

    def is_percent(cell: Any) -> bool:
        return "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format or "")

    try:
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            flags = {}
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # many programs state them wrongly
                rows = sheet.iter_rows(min_row=1, min_col=1, max_row=_FORMATTED_ROWS)
                shown = [
                    [is_percent(cell) if cell.data_type == "n" and cell.value else np.nan for cell in row]
                    for row in rows
                ]
                flags[sheet.title] = pd.DataFrame(shown, dtype=float).ffill().to_numpy() == 1
            return flags
    except Exception:  # another format, or styles that openpyxl rejects
        return None


def sheet_grids(data: bytes, origin: Origin, percent: dict[str, Flags]) -> Iterator[tuple[str, Grid]]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        # Newer versions ask for a choice about merged cells, by an argument that older ones lack.
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = (sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible)
        sheets = {name: book.get_sheet_by_name(name) for name in shown}
    for name, sheet in sheets.items():
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
        if (flags := percent.get(name)) is not None and flags.any():
            for number, row in enumerate(rows):
                # Further down, a column keeps the last format seen in it.
                for column in np.flatnonzero(flags[min(number, len(flags) - 1), : len(row)]):
                    if isinstance(row[column], float | int):
                        row[column] = _text(round(100.0 * row[column], 12)) + "%"
        title = f"{origin.title}, sheet {name}" if len(sheets) > 1 else origin.title
        texts = [[_text(cell) for cell in row] if row.count("") < len(row) else [""] for row in rows]
        yield name, Grid.of(Origin(title, "row"), texts)


def _column(number: int, header: Hashable, series: pd.Series) -> Column:
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.start_time
    if isinstance(series.dtype, pd.SparseDtype):
        series = pd.Series(series.to_numpy())
    if series.dtype.kind in "Miuf":
        cells = pa.array(series, from_pandas=True)
    elif pd.api.types.infer_dtype(getattr(series.dtype, "categories", series)) in ("string", "boolean"):
        cells = pc.utf8_trim_whitespace(as_text(pa.array(series, from_pandas=True)))
    else:
        values = series.astype(object).where(series.notna(), "")
        cells = pa.array([_text(value).strip() for value in values], pa.large_string())
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    parts = header[::-1] if isinstance(header, tuple) else (header,)
    titles = tuple(str(part) for part in parts if part not in (None, ""))
    return Column(number, titles, titles, len(cells), cells.take)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        text = str(int(cell)) if cell.is_integer() else str(cell)
        # A stored 1.234 is certainly a decimal, and a fourth digit keeps it so.
        return text + "0" if text[-4:-3] == "." else text
    if isinstance(cell, timedelta):
        return str(cell).removeprefix("0 days ")
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)
