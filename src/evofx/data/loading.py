"""From anything that names a series to a `Series`. The table reader is imported only when there is a table."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import pandas as pd

from evofx.data.ecb import as_pair, read_pair
from evofx.data.reading import Origin, Reading
from evofx.data.series import Series, build_series
from evofx.data.spec import Parts, is_file, parse_when, split_spec
from evofx.errors import InputError
from evofx.files import expanded

if TYPE_CHECKING:
    from evofx.data.reader.typed_table import TypedTable

SeriesLike: TypeAlias = str | os.PathLike[str] | pd.Series | pd.DataFrame | Series
_EXTENSIONS = r"(?i)(\.(csv|tsv|txt|dat|xls[xmb]?|ods|parquet|pq|gz|bz2|xz|zip))+$"


def load(source: SeriesLike, *, name: str | None = None, when: str | None = None, kind: str | None = None) -> Series:
    """Read `SOURCE[#NAME][@WHEN][=KIND]`, a path, or a pandas Series or DataFrame.

    The keywords supply the parts that a string, or a Series loaded earlier, leaves out.
    """
    given = Parts(None if name is None else str(name), when, kind)
    if isinstance(source, Series):
        return _reloaded(source, given)
    if isinstance(source, pd.Series | pd.DataFrame):
        return build_series(_read_pandas(source, given), given, None)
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
    path = _existing(text)
    return build_series(_read_file(path, text, given), given, str(path.absolute()))


def read_frame(source: str | os.PathLike[str] | pd.DataFrame | pd.Series) -> "TypedTable":
    """A whole table with its columns typed, its rows unsorted and repeats kept. #NAME picks a sheet."""
    from evofx.data.reader.formats import open_file
    from evofx.data.reader.frames import frame_table
    from evofx.data.reader.sheets import read_one
    from evofx.data.reader.typed_table import typed_table

    if isinstance(source, pd.DataFrame | pd.Series):
        return typed_table(frame_table(pd.DataFrame(source), Origin("The DataFrame", "row")), parse_when(None))
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A table cannot be a {type(source).__name__}. Give a file, or a DataFrame with dates.")
    text, given = split_spec(os.fspath(source))
    sheets = open_file(_existing(text), text)
    return read_one(sheets, text, given.name, lambda table, _: typed_table(table, parse_when(given.when)))


def read_columns(source: str | os.PathLike[str] | pd.DataFrame) -> pd.DataFrame:
    """A table's numeric columns by header, oldest first, indexed by its `origin` column or else its `time` column."""
    from evofx.data.reader.extraction import read_all
    from evofx.data.reader.formats import open_file
    from evofx.data.reader.frames import frame_table
    from evofx.data.reader.sheets import read_one

    if isinstance(source, pd.DataFrame | pd.Series):
        return read_all(frame_table(pd.DataFrame(source), Origin("The DataFrame", "row")), parse_when(None))
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Forecasts cannot be a {type(source).__name__}. Give a file, or a DataFrame with dates.")
    text, given = split_spec(os.fspath(source))
    sheets = open_file(_existing(text), text)
    return read_one(sheets, text, given.name, lambda table, _: read_all(table, parse_when(given.when)))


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
            "then optionally #NAME, @WHEN and =return, =level, =change or =yoy."
        )
    return path


def _read_file(path: Path, title: str, given: Parts) -> Reading:
    from evofx.data.reader.extraction import read_table
    from evofx.data.reader.formats import open_file
    from evofx.data.reader.sheets import read_one

    stem, when = re.sub(_EXTENSIONS, "", path.name) or path.name, parse_when(given.when)
    return read_one(open_file(path, title), title, given.name, lambda table, name: read_table(table, stem, name, when))


def _read_pandas(source: pd.Series | pd.DataFrame, given: Parts) -> Reading:
    from evofx.data.reader.extraction import read_table
    from evofx.data.reader.frames import frame_table
    from evofx.data.reader.headers import role_of

    when = parse_when(given.when)
    if isinstance(source, pd.DataFrame):
        return read_table(frame_table(source, Origin("The DataFrame", "row")), None, given.name, when)
    own = "series" if source.name is None else str(source.name)
    # Its own name would be taken for a header, and "date" or "symbol" would then mislead.
    table = frame_table(source.to_frame("value"), Origin("The Series" if source.name is None else own, "row"))
    if source.index.nlevels > 1:
        return read_table(table, own, given.name, when)
    # With only one series to pick, a name can only be what to call it.
    opening = role_of(own) == "open"
    return replace(read_table(table, own, None, when), name=given.name or own, opening=opening)
