"""The sizes past which a file is refused rather than left to exhaust the memory."""

from evofx.data.reading import Origin
from evofx.errors import InputError

MAX_BYTES = 2**30
MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000
_WAY_OUT = "Keep only the period and columns that you need, or use longer bars."


def require_bytes(origin: Origin, size: int, state: str = "") -> None:
    if size > MAX_BYTES:
        raise InputError(f"{origin.title} is larger{state} than the limit of {MAX_BYTES / 2**30:g} GiB. {_WAY_OUT}")


def require_rows(origin: Origin, rows: int, columns: int = 1, cells: int = 1) -> None:
    sizes = ((rows - 1, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns"), (cells, MAX_CELLS, "cells"))
    for count, limit, what in sizes:
        if count > limit:
            raise InputError(f"{origin.title} has {count:,} {what}, and the limit is {limit:,}. {_WAY_OUT}")
