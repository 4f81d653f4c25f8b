"""JSON and CSV files, each written whole or not at all."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from evofx.files import replacing

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def json_text(fields: dict[str, Any]) -> str:
    return json.dumps(fields, indent=2, allow_nan=False)


def write_json(fields: dict[str, Any], path: Path) -> None:
    with replacing(path) as stream:
        stream.write(f"{json_text(fields)}\n".encode())


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    import pyarrow as pa
    from pyarrow import csv  # ten times as fast as pandas' writer

    times = table.select_dtypes(["datetime", "datetimetz"]).astype(str)
    words = table.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"]).map(_as_text)
    body = pa.Table.from_pandas(table.assign(**times, **words), preserve_index=False, nthreads=1)
    options = csv.WriteOptions(include_header=False, quoting_style="none" if words.empty else "needed")
    with replacing(path) as stream:
        table[:0].rename(columns=_as_text).to_csv(stream, index=False, lineterminator="\n")
        csv.write_csv(body, stream, options)


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
