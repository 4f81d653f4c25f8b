"""How a result's parts become JSON and CSV."""

import json
import re
from collections.abc import Iterable
from typing import Any, BinaryIO

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def json_text(fields: dict[str, Any]) -> str:
    return json.dumps(fields, indent=2, allow_nan=False)


def write_csv(table: pd.DataFrame | Iterable[pd.DataFrame], stream: BinaryIO) -> None:
    """A table, or its parts in order. The index is left out."""
    for number, part in enumerate([table] if isinstance(table, pd.DataFrame) else table):
        _write_rows(part, stream, header=number == 0)


def _write_rows(table: pd.DataFrame, stream: BinaryIO, *, header: bool) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    import pyarrow as pa
    from pyarrow import csv  # ten times as fast as pandas' writer

    times = table.select_dtypes(["datetime", "datetimetz"]).astype(str)
    words = table.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"]).map(_as_text)
    body = pa.Table.from_pandas(table.assign(**times, **words), preserve_index=False, nthreads=1)
    headers = [str(_as_text(name)) for name in table]
    # PyArrow's "needed" puts quotes around all text, dates included.
    options = csv.WriteOptions(
        include_header=header,
        quoting_header="needed" if re.search(r'[",\r\n]', "".join(headers)) else "none",
        quoting_style="none" if words.empty else "needed",
    )
    csv.write_csv(body.rename_columns(headers), stream, options)


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
