"""Bytes of delimited text to a grid."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

import chardet
import numpy as np
import pyarrow as pa

from evofx.arrays import Integers
from evofx.data.reader.grid import ROWS, Grid
from evofx.data.reader.layout import find_body
from evofx.data.reader.limits import MAX_CELLS, require_rows
from evofx.data.reader.table import SAMPLE_ROWS, SPACES
from evofx.data.reading import Origin
from evofx.errors import InputError

_SIGNS = ("\t", ";", "|", ",")
# A header has too few letters to tell more code pages apart: with Chinese ones allowed, Russian is taken for Chinese.
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1250 cp1251 cp1254 cp932"
_CHUNK_CHARACTERS = 2**22


def decode(data: bytes, origin: Origin) -> str:
    encoding = chardet.detect(data, include_encodings=_ENCODINGS.split())["encoding"]
    if encoding is None or data.startswith(b"%PDF"):
        raise InputError(
            f"{origin.at(1)}: this is binary data or a PDF, not a table. Give a CSV, TSV, Excel or Parquet file, "
            "or a gzip or zip of one."
        )
    text = data.decode(encoding, errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_text(text: str, origin: Origin) -> Grid:
    """The separator is the first that makes the top of the file a table of dates and numbers."""
    require_rows(origin, text.count("\n"))
    lines = text[: 2**20].split("\n")[:SAMPLE_ROWS]
    require_rows(origin, 0, max(line.count(separator) for line in lines for separator in _SIGNS))
    top, whole = "\n".join(lines), [line for line in lines[:-1] if line]
    if whole and all(re.fullmatch(r'"(?=.*[,;])(?:[^"]|"")*"', line) for line in whole):
        # A spreadsheet that did not know the separator has saved each whole line as one cell.
        text, top = (re.sub(r'(?m)^"(.*)"$', r"\1", part).replace('""', '"') for part in (text, top))
    # A sign on most lines is the separator, whatever spaces would make of them. Commas may be decimal marks instead.
    signs = _SIGNS if re.search(r"[^\d\s],\S", top) else _SIGNS[:-1]
    signed = any(2 * sum(sign in line for line in whole) > len(whole) for sign in signs)
    present = [separator for separator in (_SIGNS if signed else _SIGNS + SPACES) if separator in top] or [","]
    fitting = (s for s in present if find_body(_split(top, s, origin, strict=False).head()))
    return _split(text, next(fitting, present[0]), origin, strict=True)


def _split(text: str, separator: str, origin: Origin, *, strict: bool) -> Grid:
    written = separator
    if separator in SPACES:
        text, separator = re.sub(separator + "+", "\t", re.sub(r"(?m)^ +|(?<=^#) +| +$", "", text)), "\t"
    if strict and len(text) > MAX_CELLS:
        require_rows(origin, 0, cells=text.count(separator))
    # Only lines up to the last quotation mark need a real parser; splitting the rest is ten times faster.
    quoted_end = (text.find("\n", text.rfind('"')) + 1 or len(text)) if '"' in text else 0
    parts = list(_quoted_rows(text[:quoted_end], separator, origin, strict))
    plain = _plain_rows(text[quoted_end:], separator)
    parts.append((plain, np.arange(len(plain)) + text.count("\n", 0, quoted_end) + 1))
    rows, lines = zip(*parts, strict=True)
    return Grid(
        origin, pa.concat_arrays(rows) if len(rows) > 1 else plain, np.concatenate(lines), written, text[-1:] != "\n"
    )


def _plain_rows(text: str, separator: str) -> pa.Array:
    """Only the cells' bounds are found. Each keeps the separator or line break after it, for the grid to trim."""
    codes = np.frombuffer((text + "\n" * (text[-1:] not in "\n")).encode(), np.uint8)
    bounds, row_ends = [np.zeros(1, np.int64)], [np.zeros(1, bool)]
    for start in range(0, len(codes), _CHUNK_CHARACTERS):
        chunk = codes[start : start + _CHUNK_CHARACTERS]
        ends = np.flatnonzero((chunk == ord(separator)) | (chunk == ord("\n")))
        bounds.append(ends + (start + 1))
        row_ends.append(chunk[ends] == ord("\n"))
    offsets = np.concatenate(bounds)
    cells = pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(codes))
    return pa.LargeListArray.from_arrays(np.append(0, np.flatnonzero(np.concatenate(row_ends))), cells)


def _quoted_rows(text: str, separator: str, origin: Origin, strict: bool) -> Iterator[tuple[pa.Array, Integers]]:
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True)
    starts: list[int] = []

    def checked() -> Iterator[list[str]]:
        line = 1
        try:
            for row in reader:
                # A cell may span lines, but not swallow rows of data.
                if strict and row and row[-1].endswith("\n") and text.endswith('"' + row[-1]):
                    raise csv.Error
                if strict and reader.line_num > line and re.search(rf"\n\d[^\n]*[{separator}]", "".join(row)):
                    raise csv.Error
                starts.append(line)
                line = reader.line_num + 1
                yield row
        except csv.Error:
            if strict:
                raise InputError(f"{origin.at(line)}: a quotation mark is never closed. Close or remove it.") from None

    rows = checked()
    while chunk := list(islice(rows, 500)):
        yield pa.array(chunk, ROWS), np.array(starts)
        starts.clear()


def _lines(text: str) -> Iterator[str]:
    """A few megabytes at a time, so that no second copy of a large file is made."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _CHUNK_CHARACTERS) + 1 or len(text)
        yield from io.StringIO(text[start:end])
        start = end
