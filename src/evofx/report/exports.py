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
    words = table.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"]).map(_as_text)
    with replacing(path) as stream:
        table.assign(**words).rename(columns=_as_text).to_csv(stream, index=False, lineterminator="\n")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
