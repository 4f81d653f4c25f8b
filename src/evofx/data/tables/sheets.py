"""Choosing among a workbook's sheets or an archive's files."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import TypeVar

from evofx.data.tables.containers import Sheets
from evofx.data.tables.prices import listed
from evofx.data.tables.table import Table
from evofx.data.tables.words import fold
from evofx.errors import InputError

Result = TypeVar("Result")
_COVER_SHEET_ROWS = 20


def read_one(sheets: Sheets, title: str, name: str | None, read: Callable[[Table, str | None], Result]) -> Result:
    """`read` the only table that holds the series. NAME may start with a sheet's own name, as in `Daily,USD`."""
    first, _, rest = (name or "").partition(",")
    for sheet, open_table in sheets.items():
        if sheet and (len(sheets) > 1 or rest) and fold(first) in (fold(sheet), fold(PurePosixPath(sheet).stem)):
            return read(open_table(), rest.strip() or None)
    results: list[Result] = []
    rivals: list[str] = []
    errors: list[InputError] = []
    for sheet, open_table in sheets.items():
        table = None
        try:
            table = open_table()
            results.append(read(table, name))
            rivals.append(sheet)
        except InputError as error:
            errors.insert(0 if table else len(errors), error)
            # A real table with a fault in it must not lose by default to another sheet.
            if table and name is None and len(table.rows) > _COVER_SHEET_ROWS:
                rivals.append(sheet)
    if len(rivals) > 1:
        raise InputError(
            f"{title} holds {len(rivals)} tables: {listed(rivals)}. "
            f"Pick one by adding #{rivals[0]}{',' + name if name else ''} to the file's name."
        )
    if not results:
        raise errors[0] if errors else InputError(f"{title} holds no table. Export or download it again.")
    return results[0]
