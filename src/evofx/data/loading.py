"""From anything that names a series to a `Series`."""

import os
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from evofx.data.ecb import as_pair, read_pair
from evofx.data.reading import Origin, Reading
from evofx.data.series import Series, build_series
from evofx.data.spec import Parts, split_spec

SeriesLike: TypeAlias = "str | os.PathLike[str] | pd.Series | pd.DataFrame | Series"


def _frame(source: "str | os.PathLike[str] | pd.Series | pd.DataFrame") -> pd.DataFrame:
    frame = pd.DataFrame(source) if isinstance(source, pd.Series | pd.DataFrame) else pd.read_csv(source)
    if not isinstance(frame.index, pd.DatetimeIndex):
        frame = frame.set_index(frame.columns[0])
        frame.index = pd.to_datetime(frame.index)
    return frame


def load(source: SeriesLike, *, name: str | None = None, when: str | None = None, kind: str | None = None) -> Series:
    given = Parts(name, when, kind)
    if isinstance(source, Series):
        return build_series(source.reading, given.over(source.given), source.source)
    if isinstance(source, str):
        source, written = split_spec(source)
        given = written.over(given)
        if pair := as_pair(source):
            return build_series(read_pair(*pair), given, "".join(pair))
    frame = _frame(source)
    path = None if isinstance(source, pd.Series | pd.DataFrame) else Path(source).resolve()
    column = given.name or ("close" if "close" in frame else frame.columns[0])
    title = (given.name or path.stem) if path else str(column)
    rows = np.arange(len(frame)) + 2
    reading = Reading(
        title, pd.DatetimeIndex(frame.index), frame[column].to_numpy(float), rows, Origin(title), f"column {column}"
    )
    return build_series(reading, given, path and str(path))


def read_columns(source: "str | os.PathLike[str] | pd.DataFrame") -> pd.DataFrame:
    return _frame(source).select_dtypes("number")
