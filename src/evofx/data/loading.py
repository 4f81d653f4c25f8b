"""From anything that names a series to a `Series`. The table reader is imported only when there is a table."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeGuard, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evofx.data.ecb import as_pair, read_pair
from evofx.data.reading import Origin, Reading
from evofx.data.series import Series, build_series
from evofx.data.spec import Parts, is_file, parse_when, split_spec
from evofx.errors import InputError
from evofx.files import expanded

if TYPE_CHECKING:
    from evofx.data.reader.table import RawTable
    from evofx.data.reader.typed_table import TypedTable

TableLike: TypeAlias = str | os.PathLike[str] | pd.Series | pd.DataFrame | NDArray[np.void]
SeriesLike: TypeAlias = TableLike | Series
_Result = TypeVar("_Result")
_LARGEST_FRACTION = 2  # interest rates have passed 100%
_EXTENSIONS = r"(?i)(\.(csv|tsv|txt|dat|xls[xmb]?|ods|html?|jsonl?|parquet|pq|gz|bz2|xz|zip))+$"


def load(source: SeriesLike, *, name: str | None = None, when: str | None = None, kind: str | None = None) -> Series:
    """Read `SOURCE[#NAME][@WHEN][=KIND]`, a path, a pandas Series or DataFrame, or a NumPy array of records.

    The keywords supply the parts that a string, or a Series loaded earlier, leaves out.
    """
    given = Parts(None if name is None else str(name), when, kind)
    if isinstance(source, Series):
        return _reloaded(source, given)
    if isinstance(source, pd.Series):
        return build_series(_read_series(source, given), given, None)
    if isinstance(source, pd.DataFrame) or _has_records(source):
        return build_series(_read_prices(source, given), given, None)
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"A series cannot be of type {type(source).__name__}. Give a pair such as EURUSD, a file, "
            "or a pandas Series or DataFrame with dates."
        )
    text, written = split_spec(os.fspath(source))
    given = written.over(given)
    parse_when(given.when)  # a slip in it should not wait for a download
    if not is_file(text):
        if service := re.fullmatch(r"(?i)(fred|yahoo):(.*)", text.strip()):
            from evofx.data.services import read_service

            which, symbol = service[1].lower(), service[2].strip().upper()
            return build_series(read_service(which, symbol, given.name), given, f"{which}:{symbol}")
        if isinstance(source, str) and (pair := as_pair(text)):
            if given.name:
                raise InputError(f"{text} is one series, so #{given.name} has nothing to pick. Leave it out.")
            return build_series(read_pair(*pair), given, "".join(pair))
    return build_series(_read_prices(text, given), given, str(_existing(text).absolute()))


def load_columns(source: TableLike, *, when: str | None = None, kind: str | None = None) -> list[Series]:
    """A series for each column of numbers in a file or DataFrame, named by its header, to be used as inputs.

    With `when="same"`, each value is usable at the origin with the same stamp, as indicators of the prices are.
    """
    from evofx.data.reader.extraction import read_each

    source, written = _split(source)
    given = written.over(Parts(None, when, kind))
    readings = _read(source, given.name, lambda table, key: list(read_each(table, key, parse_when(given.when))))
    path = str(_existing(source).absolute()) if isinstance(source, str) else None
    within = f"{given.name}," if given.name else ""
    return [build_series(reading, replace(given, name=within + name), path) for name, reading in readings]


def load_rate(source: SeriesLike) -> Series:
    """An interest rate in percent a year."""
    rate = load(source, kind="level")
    if rate.reading.formats_hidden and 0 < (largest := np.abs(rate.values).max()) < _LARGEST_FRACTION:
        raise InputError(
            f"{rate.reading.origin.title}: its highest rate, {largest:g}, may mean {largest:g}% or {100 * largest:g}%, "
            "and the cells' formats cannot be read from this kind of workbook. Save it as xlsx or CSV."
        )
    return rate


def read_frame(source: TableLike) -> "TypedTable":
    """A whole table with its columns typed, its rows unsorted and repeats kept. #NAME picks a sheet."""
    from evofx.data.reader.typed_table import typed_table

    source, given = _split(source)
    return _read(source, given.name, lambda table, _: typed_table(table, parse_when(given.when)))


def _reloaded(series: Series, given: Parts) -> Series:
    parts = series.given.over(given)
    if parts == series.given:
        return series
    if parts.name != series.given.name:
        raise InputError(f"{series.name} is already loaded, so name={given.name!r} has nothing to pick. Leave it out.")
    return build_series(series.reading, parts, series.source)


def _existing(text: str) -> Path:
    path = expanded(text)
    if not text.strip() or not os.path.exists(path):  # noqa: PTH110 - pathlib's raises for a very long name
        raise InputError(
            f"There is no file {text!r}. A series is a file, an ECB pair such as EURUSD, fred:ID or yahoo:SYMBOL, "
            "written in full as SOURCE[#NAME][@WHEN][=KIND]."
        )
    return path


def _has_records(source: object) -> TypeGuard[NDArray[np.void]]:
    return isinstance(source, np.ndarray) and source.ndim == 1 and source.dtype.names is not None


def _split(source: TableLike) -> tuple[TableLike, Parts]:
    return split_spec(os.fspath(source)) if isinstance(source, str | os.PathLike) else (source, Parts())


def _read(source: TableLike, name: str | None, read: Callable[["RawTable", str | None], _Result]) -> _Result:
    """`read` is given the source's table, and what is left of NAME once it has picked a sheet."""
    from pyarrow import default_memory_pool

    from evofx.data.reader.formats import open_file
    from evofx.data.reader.frames import frame_table
    from evofx.data.reader.sheets import read_one

    if isinstance(source, str):
        found = read_one(open_file(_existing(source), source), source, name, read)
        default_memory_pool().release_unused()  # PyArrow would keep several times the file's size for its next read
        return found
    if isinstance(source, pd.DataFrame | pd.Series):
        return read(frame_table(pd.DataFrame(source), Origin("The DataFrame", "row")), name)
    if _has_records(source):
        return read(frame_table(pd.DataFrame(source), Origin("The array", "row")), name)
    raise InputError(f"A table cannot be of type {type(source).__name__}. Give a file, or a DataFrame with dates.")


def _read_prices(source: TableLike, given: Parts) -> Reading:
    from evofx.data.reader.extraction import read_table

    stem = re.sub(_EXTENSIONS, "", Path(source).name) or Path(source).name if isinstance(source, str) else None
    return _read(source, given.name, lambda table, name: read_table(table, stem, name, parse_when(given.when)))


def _read_series(source: pd.Series, given: Parts) -> Reading:
    from evofx.data.reader.extraction import read_table
    from evofx.data.reader.frames import frame_table
    from evofx.data.reader.headers import role_of

    when, own = parse_when(given.when), "series" if source.name is None else str(source.name)
    # Its own name would be taken for a header, and "date" or "symbol" would then mislead.
    frame = (source.astype(float) if source.dtype.kind == "b" else source).to_frame("price")
    table = frame_table(frame, Origin("The Series" if source.name is None else own, "row"))
    if source.index.nlevels > 1:
        return read_table(table, own, given.name, when)
    # With only one series to pick, a name can only be what to call it.
    opening = role_of(own) == "open"
    return replace(read_table(table, own, None, when), name=given.name or own, opening=opening)
