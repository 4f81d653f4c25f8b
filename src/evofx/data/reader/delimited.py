"""Bytes of delimited text to a grid."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

import chardet
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evofx.arrays import Flags, Integers
from evofx.data.reader.grid import ROWS, Grid
from evofx.data.reader.layout import find_body
from evofx.data.reader.limits import MAX_CELLS, require_rows
from evofx.data.reader.table import SAMPLE_ROWS, SPACES
from evofx.data.reading import Origin
from evofx.errors import InputError

_SIGNS = ("\t", ";", "|", ",")
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1250 cp1251 cp1254 cp932 cp949 gb18030 big5"
_CHUNK_CHARACTERS = 2**20


def as_utf8(data: bytes, origin: Origin) -> bytes:
    # Each phrase is shown once, without the numbers, which would drown the few letters of a header.
    # Among so few, one DOS end-of-file mark or terminal escape would pass for binary data.
    phrases = dict.fromkeys(re.split(rb"[\d\s,;.:/+-]{4,}|[\x1a\x1b]", data[: 2**18]))
    encoding = chardet.detect(b" ".join(phrases), include_encodings=_ENCODINGS.split())["encoding"]
    if encoding is None or data.startswith(b"%PDF"):
        raise InputError(
            f"{origin.at(1)}: this is binary data or a PDF, not a table. Give a CSV, TSV, Excel or Parquet file, "
            "or a gzip or zip of one."
        )
    if b"\0" in data or not data.isascii():  # plain ASCII is UTF-8 already, which spares two copies of a large file
        data = data.decode(encoding, errors="replace").encode()
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def split_text(text: bytes, origin: Origin) -> Grid:
    """The separator is the first that makes the top of the file a table of dates and numbers."""
    require_rows(origin, text.count(b"\n"))
    lines = text[: 2**20].decode(errors="ignore").split("\n")[:SAMPLE_ROWS]
    require_rows(origin, 0, max(line.count(separator) for line in lines for separator in _SIGNS))
    top, whole = "\n".join(lines), [line for line in lines[:-1] if line]
    sample = top.encode()
    if whole and all(re.fullmatch(r'"(?=.*[,;])(?:[^"]|"")*"', line) for line in whole):
        # A spreadsheet that did not know the separator has saved each whole line as one cell.
        text, sample = (re.sub(rb'(?m)^"(.*)"$', rb"\1", part).replace(b'""', b'"') for part in (text, sample))
    # A sign on most lines is the separator, whatever spaces would make of them. Commas may be decimal marks instead.
    signs = _SIGNS if re.search(r"[^\d\s],\S", top) else _SIGNS[:-1]
    signed = any(2 * sum(sign in line for line in whole) > len(whole) for sign in signs)
    present = [separator for separator in (_SIGNS if signed else _SIGNS + SPACES) if separator in top] or [","]
    fitting = (s for s in present if len(present) == 1 or find_body(_split(sample, s, origin, strict=False).head()))
    return _split(text, next(fitting, present[0]), origin, strict=True)


def _split(text: bytes, separator: str, origin: Origin, *, strict: bool) -> Grid:
    written, unfinished = separator, not text.endswith(b"\n")
    if separator in SPACES:
        trimmed = re.sub(rb"(?m)^ +|(?<=^#) +| +$", b"", text)
        text, separator = re.sub(separator.encode() + b"+", b"\t", trimmed), "\t"
    if strict and len(text) > MAX_CELLS:
        require_rows(origin, 0, cells=text.count(separator.encode()))
    # Only lines up to the last quotation mark need a real parser; splitting the rest is ten times faster.
    quoted_end = (text.find(b"\n", text.rfind(b'"')) + 1 or len(text)) if b'"' in text else 0
    parts = list(_quoted_rows(text[:quoted_end].decode(), separator, origin, strict))
    plain = _plain_rows(text[quoted_end:], separator)
    parts.append((plain, np.arange(len(plain)) + text.count(b"\n", 0, quoted_end) + 1))
    rows, lines = zip(*parts, strict=True)
    return Grid(origin, pa.concat_arrays(rows) if len(rows) > 1 else plain, np.concatenate(lines), written, unfinished)


def _plain_rows(text: bytes, separator: str) -> pa.Array:
    """Only the cells' bounds are found. Each keeps the separator or line break after it, for the grid to trim."""
    codes = np.frombuffer(text if text[-1:] in b"\n" else text + b"\n", np.uint8)
    chunks = np.split(codes, range(_CHUNK_CHARACTERS, len(codes), _CHUNK_CHARACTERS))

    def is_end(chunk: NDArray[np.uint8]) -> Flags:
        return np.asarray((chunk == ord(separator)) | (chunk == ord("\n")))

    bounds = np.zeros(1 + sum(np.count_nonzero(is_end(chunk)) for chunk in chunks), np.int64)
    row_ends, cells = [np.zeros(1, np.int64)], 0
    for number, chunk in enumerate(chunks):
        ends = np.flatnonzero(is_end(chunk))
        row_ends.append(np.flatnonzero(chunk[ends] == ord("\n")) + (cells + 1))
        bounds[cells + 1 :][: len(ends)] = ends + (number * _CHUNK_CHARACTERS + 1)
        cells += len(ends)
    values = pa.LargeStringArray.from_buffers(cells, pa.py_buffer(bounds), pa.py_buffer(codes))
    return pa.LargeListArray.from_arrays(np.concatenate(row_ends), values)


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
