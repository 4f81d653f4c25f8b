"""Opening a file, by what it holds and not by its extension."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from evofx.data.reader import limits
from evofx.data.reader.delimited import as_utf8, split_text
from evofx.data.reader.frames import parquet_table, percent_cells, sheet_grids
from evofx.data.reader.grid import Grid
from evofx.data.reader.layout import find_table
from evofx.data.reader.markup import HTML, JSON, html_grids, json_tables
from evofx.data.reader.table import RawTable
from evofx.data.reader.time_columns import date_form
from evofx.data.reading import Origin
from evofx.errors import InputError

# A workbook's sheets and an archive's files, by name. Each is parsed only when called.
Sheets = dict[str, Callable[[], RawTable]]
_STREAMS: dict[bytes, Callable[[IO[bytes]], io.BufferedIOBase]] = {
    b"\x1f\x8b": lambda stream: gzip.GzipFile(fileobj=stream),
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ": lzma.LZMAFile,
}
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_MAX_DEPTH = 2
_UNMEASURED_BYTES = 2**26


def open_file(path: Path, title: str) -> Sheets:
    origin = Origin(title)
    try:
        limits.require_bytes(origin, path.stat().st_size)
        with path.open("rb") as stream:
            data = stream.read(limits.MAX_BYTES + 1)  # a pipe does not tell its size
        limits.require_bytes(origin, len(data))
    except OSError as error:
        raise InputError(f"Cannot read {title}: {error.strerror or error}. Give the path of a price file.") from error
    return open_bytes(data, origin)


def open_bytes(data: bytes, origin: Origin, depth: int = 0) -> Sheets:
    if not data:
        raise InputError(f"{origin.at(1)}: the file is empty. Export or download it again.")
    if depth > _MAX_DEPTH:
        raise InputError(f"{origin.title} is an archive within archives. Unpack it first.")
    with _damage_reported(origin):
        for magic, unpack in _STREAMS.items():
            if data.startswith(magic):
                return open_bytes(_unpacked(unpack(io.BytesIO(data)), origin), origin, depth + 1)
        if data.startswith(b"PK\x03\x04"):
            return _open_zip(data, origin, depth)
        if data.startswith(_OLD_EXCEL):
            return _open_workbook(data, origin)
        if data.startswith(b"PAR1"):
            table = parquet_table(data, origin)
            return {"": lambda: table}
    text = as_utf8(data, origin)
    if HTML.match(text) or JSON.match(text):
        return _open_markup(text, origin)
    return {"": lambda: find_table(split_text(text, origin))}


def _open_markup(text: bytes, origin: Origin) -> Sheets:
    """Of a page's or a document's tables, those that hold dates."""
    sheets: Sheets = {}
    with _damage_reported(origin):
        for name, found in (html_grids if HTML.match(text) else json_tables)(text.decode(), origin.title):
            with suppress(InputError):
                table = find_table(found) if isinstance(found, Grid) else found
                if any(map(date_form, table.columns)):
                    sheets[name] = partial(replace, table)
    if not sheets:
        raise InputError(
            f"{origin.title}: this is {'a web page' if HTML.match(text) else 'JSON'} with no table of dates and "
            "numbers; a download may have failed or needed a login. Download the data again, as CSV if you can."
        )
    return sheets


def _open_workbook(data: bytes, origin: Origin) -> Sheets:
    def table(grid: Grid) -> RawTable:
        if len(grid.rows) and grid.widths.max() == 1:
            # A text file was opened with the wrong separator, so each of its lines is one cell.
            return find_table(split_text("\n".join([*grid.rows.flatten().to_pylist(), ""]).encode(), grid.origin))
        return replace(find_table(grid), formats_hidden=percent is None)

    percent = percent_cells(data)
    return {name: partial(table, grid) for name, grid in sheet_grids(data, origin, percent or {})}


def _open_zip(data: bytes, origin: Origin, depth: int) -> Sheets:
    archive = zipfile.ZipFile(io.BytesIO(data))
    limits.require_bytes(origin, sum(member.file_size for member in archive.infolist()), " once unpacked")
    names = archive.namelist()
    if any(name.startswith("xl/") or name == "content.xml" for name in names):
        return _open_workbook(data, origin)

    def table(name: str) -> RawTable:
        inner = Origin(f"{origin.title}, {name}")
        with _damage_reported(inner):
            sheets = open_bytes(archive.read(name), inner, depth + 1)
        if len(sheets) != 1:
            raise InputError(f"{inner.title} holds several tables. Unpack it first.")
        return next(iter(sheets.values()))()

    visible = (name for name in names if not name.endswith("/") and not PurePosixPath(name).name.startswith("."))
    return {name: partial(table, name) for name in visible}


def _unpacked(stream: io.BufferedIOBase, origin: Origin) -> bytes:
    """Anything large is first measured without being kept, so that a refusal costs no memory."""
    data = stream.read(_UNMEASURED_BYTES)
    if len(data) < _UNMEASURED_BYTES:
        return data
    size = len(data)
    while chunk := stream.read(2**20):
        size += len(chunk)
        limits.require_bytes(origin, size, " once unpacked")
    stream.seek(0)
    return stream.read(size)


@contextmanager
def _damage_reported(origin: Origin) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError, ImportError):
        raise
    except Exception as error:  # each format's library has several errors of its own for bad bytes
        raise InputError(
            f"{origin.title} is damaged, cut short or locked ({error}). Download it again, or export it as CSV."
        ) from error
