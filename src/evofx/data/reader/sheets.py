"""Choosing among a workbook's sheets or an archive's files."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import TypeVar

from evofx.data.reader.formats import Sheets
from evofx.data.reader.headers import bare
from evofx.data.reader.price_columns import listed
from evofx.data.reader.table import RawTable
from evofx.errors import InputError

Result = TypeVar("Result")
_COVER_SHEET_ROWS = 10


def read_one(sheets: Sheets, title: str, name: str | None, read: Callable[[RawTable, str | None], Result]) -> Result:
    """`read` the only table that holds the series. NAME may start with a sheet's own name, as in `Daily,USD`."""
    if name and len(sheets) > 1 and (named := _named(sheets, name, lambda wanted, sheet: wanted == sheet)):
        return read(sheets[named[0]](), named[1])
    results: dict[str, Result] = {}
    large: list[str] = []
    errors: list[InputError] = []
    for sheet, open_table in sheets.items():
        table = None
        try:
            table = open_table()
            results[sheet] = read(table, name)
        except InputError as error:
            errors.insert(0 if table else len(errors), error)
        # A real table with a fault in it must not lose by default to another sheet.
        if table and (sheet in results or name is None) and len(table.rows) > _COVER_SHEET_ROWS:
            large.append(sheet)
    rivals = large or list(results)
    if len(rivals) > 1:
        raise InputError(
            f"{title} holds {len(rivals)} tables: {listed(rivals)}. "
            f"Pick one by adding #{rivals[0]}{',' + name if name else ''} to the file's name."
        )
    if rivals and rivals[0] in results:
        return results[rivals[0]]
    if name and (named := _named(sheets, name, lambda wanted, sheet: wanted in sheet)):
        return read(sheets[named[0]](), named[1])
    if errors and name and len(sheets) > 1:
        raise InputError(f"{errors[0]} The file's tables are {listed(list(sheets))}.")
    raise errors[0] if errors else InputError(f"{title} holds no table. Export or download it again.")


def _named(sheets: Sheets, name: str, matches: Callable[[str, str], bool]) -> tuple[str, str | None] | None:
    """The one sheet that NAME starts with, and the rest of NAME. A sheet's own name may hold commas."""
    items = name.split(",")
    for count in range(len(items), 0, -1):
        wanted = bare(",".join(items[:count]))
        found = [s for s in sheets if any(matches(wanted, bare(text)) for text in (s, PurePosixPath(s).stem))]
        if wanted and len(found) == 1:
            return found[0], ",".join(items[count:]).strip() or None
    return None
