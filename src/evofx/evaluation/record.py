"""The model file: gzipped JSON holding the settings, data and fits of a run, finished or not."""

import gzip
import json
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from evofx.data import Panel, Series
from evofx.errors import InputError
from evofx.evaluation.results import Verdict
from evofx.evaluation.settings import Schedule, Settings
from evofx.evaluation.stints import Tracks
from evofx.files import replacing
from evofx.models.storable import Codec, StoredArray
from evofx.version import __version__

FORMAT = 1
_MARK = b'{"evofx_model_format":'
_LARGEST = 2**31  # bytes once unpacked; ten million rows take about 1.4 GB


@dataclass(frozen=True)
class Source:
    """Where a series came from. `spec` loads it again, and is None for a pandas object."""

    name: str
    spec: str | None
    when: str | None
    kind: str

    @classmethod
    def of(cls, series: Series) -> Self:
        return cls(series.name, series.spec, series.given.when, series.kind)


@dataclass(frozen=True, eq=False)
class Data:
    """A panel's numbers. `times` are in UTC if `zoned`, and `inputs` has a row for each input."""

    times: StoredArray
    zoned: bool
    step: str
    prices: StoredArray
    returns: StoredArray
    inputs: StoredArray
    rates: StoredArray | None

    @classmethod
    def of(cls, panel: Panel) -> Self:
        zoned = panel.times.tz is not None
        times = (panel.times.tz_convert(None) if zoned else panel.times).to_numpy("datetime64[us]")
        inputs = np.reshape([each.values for each in panel.inputs], (len(panel.inputs), len(times)))
        return cls(times, zoned, panel.step, panel.prices, panel.returns, inputs, panel.rates)

    def equals(self, other: "Data") -> bool:
        return all(
            np.array_equal(ours, theirs, equal_nan=isinstance(ours, np.ndarray) and isinstance(theirs, np.ndarray))
            for ours, theirs in zip(vars(self).values(), vars(other).values(), strict=True)
        )

    def index(self, zone: Any) -> pd.DatetimeIndex:
        times = pd.DatetimeIndex(self.times)
        return times.tz_localize("UTC").tz_convert(zone) if self.zoned else times


StoredSettings = Annotated[Settings, Codec(dump=vars, load=lambda stored: Settings(**stored))]


@dataclass(frozen=True, eq=False, kw_only=True)
class Record:
    """`verdict` is None until the run has finished."""

    evofx_model_format: int = FORMAT
    evofx_version: str = __version__
    settings: StoredSettings
    schedule: Schedule
    series: Source
    inputs: tuple[Source, ...]
    rates: tuple[Source, ...]
    verdict: Verdict | None = None
    data: Data
    tracks: Tracks


@cache
def _adapter() -> TypeAdapter[Record]:
    return TypeAdapter(Record)


def save_record(record: Record, path: Path) -> None:
    # Through the json module, which keeps an undefined figure as NaN where pydantic's writer would lose it.
    text = json.dumps(_adapter().dump_python(record), separators=(",", ":"), default=lambda number: number.item())
    with replacing(path) as stream:
        stream.write(gzip.compress(text.encode(), compresslevel=1, mtime=0))


def is_model_file(path: Path) -> bool:
    try:
        with gzip.open(path) as stream:
            return stream.read(len(_MARK)) == _MARK
    except (OSError, EOFError, zlib.error):
        return False


def load_record(path: Path) -> Record:
    if not path.is_file():
        raise InputError(f"There is no model file at {path}. Make one with `evofx train SERIES --save MODEL`.")
    damaged = InputError(f"{path} is damaged or is not an evofx model file. Make a new one with `evofx train`.")
    try:
        with gzip.open(path) as stream:
            stored = json.loads(b"".join(_pieces(stream)))
        if stored["evofx_model_format"] == FORMAT:
            return _adapter().validate_python(stored)
    except PermissionError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (OSError, EOFError, zlib.error, ValueError, TypeError, KeyError, RecursionError) as error:
        raise damaged from error
    raise InputError(
        f"{path} has format {stored['evofx_model_format']}, from a newer evofx than this one, which reads format "
        f"{FORMAT}. Upgrade evofx."
    )


def _pieces(stream: gzip.GzipFile) -> list[bytes]:
    """Piece by piece, since one read of the whole limit would reserve that much memory. An overlong file is cut."""
    piece = 2**24
    return [chunk for _, chunk in zip(range(_LARGEST // piece), iter(lambda: stream.read(piece), b""), strict=False)]
