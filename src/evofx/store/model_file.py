"""Reading and writing model files: gzipped JSON that holds the settings, data and fits of a walk, finished or not."""

import gzip
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from evofx.backtest.folds import Fold, Folds
from evofx.backtest.splits import Schedule
from evofx.backtest.walk_forward import WalkForward
from evofx.data import Panel, Series
from evofx.errors import InputError
from evofx.files import exists, replacing
from evofx.options import Settings, settings_of
from evofx.store.migrations import MIGRATIONS
from evofx.store.schema import StoredData, StoredFold, StoredModel, StoredSource
from evofx.targets import Window, target_named
from evofx.targets.table import origins
from evofx.verdict.verdict import Verdict
from evofx.version import __version__

FORMAT = 2
_MARK = b'{"evofx_model_format":'
_LARGEST = 2**31  # bytes once unpacked; ten million rows take about 1.4 GB
_CHECKED_ROWS = 32


class Provenance(NamedTuple):
    """The series that a model was trained on."""

    series: Series
    inputs: Sequence[Series]
    rates: Sequence[Series | float]


@dataclass(frozen=True, eq=False)
class ModelFile:
    """A file as it is `stored`, and its parts as the objects that they stand for."""

    stored: StoredModel
    settings: Settings
    schedule: Schedule
    folds: Folds
    verdict: Verdict | None

    @classmethod
    def of(cls, stored: StoredModel) -> Self:
        settings, schedule = settings_of(stored.settings), stored.schedule.restored()
        target_named(settings["target"], schedule.horizon)
        folds = {name: [fold.restored() for fold in each] for name, each in stored.models.items()}
        sizes = np.diff([*schedule.starts, schedule.rows]).tolist()
        for each in folds.values():
            if [len(fold.forecasts) for fold in each] != (sizes if stored.verdict else sizes[: len(each)]):
                raise ValueError("the forecasts do not follow the schedule")
            if lasting := {number: fold.lasting for number, fold in enumerate(each) if fold.lasting}:
                _require_lasting(lasting, schedule, len(each))
        if schedule.rows != origins(stored.data.returns).sum() or not folds:
            raise ValueError("the schedule does not cover the data")
        if stored.verdict and not all(each[-1].fitted for each in folds.values()):
            raise ValueError("a model has no final fit")
        return cls(stored, settings, schedule, folds, stored.verdict.restored() if stored.verdict else None)


def _require_lasting(folds: dict[int, Fold], schedule: Schedule, finished: int) -> None:
    """Of the first so many splits, each lasting fit must be there, and the one that reaches the last row be whole."""
    expected = {
        number: (min(split.stop, schedule.rows) - split.start, split.stop >= schedule.rows)
        for number, split in schedule.lasting.items()
        if number < finished
    }
    if expected != {number: (len(fold.forecasts), fold.fitted is not None) for number, fold in folds.items()}:
        raise ValueError("the lasting fits do not follow the schedule")


def stored_model(walk: WalkForward, provenance: Provenance, verdict: Verdict | None = None) -> StoredModel:
    return StoredModel.model_validate(
        {
            "evofx_version": __version__,
            "settings": walk.settings,
            "schedule": walk.schedule,
            "series": _source(provenance.series),
            "inputs": [_source(each) for each in provenance.inputs],
            "rates": [_source(each) for each in provenance.rates],
            "verdict": verdict,
            "data": _data(walk.panel),
            "features": checksums(walk.with_inputs(walk.schedule.starts[-1] - _CHECKED_ROWS), _CHECKED_ROWS),
            "models": {name: [StoredFold.of(fold) for fold in folds] for name, folds in walk.folds.items()},
        }
    )


def checksums(table: Window, last_refit: int) -> dict[str, float]:
    """Of each feature, over the rows just before the last refit, which later prices cannot revise."""
    rows = table.inputs[:last_refit][-_CHECKED_ROWS:]
    sums = (rows * np.sqrt(np.arange(1, len(rows) + 1))[:, None]).sum(axis=0)
    return {feature.name: float(each) for feature, each in zip(table.features, sums, strict=True)}


def as_json(part: Any) -> str:
    """Through the json module, which keeps an undefined figure as NaN where pydantic's writer would lose it."""
    return json.dumps(part.model_dump(), separators=(",", ":"))


def save_model(stored: StoredModel, path: Path) -> None:
    with replacing(path) as stream:
        stream.write(gzip.compress(as_json(stored).encode(), compresslevel=1, mtime=0))


def is_model_file(path: Path) -> bool:
    try:
        with gzip.open(path) as stream:
            return stream.read(len(_MARK)) == _MARK
    except (OSError, EOFError, zlib.error):
        return False


def load_model(path: Path) -> ModelFile:
    if not (exists(path) and path.is_file()):
        raise InputError(f"There is no model file at {path}. Make one with `evofx train SERIES --save MODEL`.")
    try:
        with gzip.open(path) as stream:
            content = json.loads(b"".join(_pieces(stream)))
        while migration := MIGRATIONS.get(content["evofx_model_format"]):
            content = migration(content)
        if (found := content["evofx_model_format"]) <= FORMAT:
            return ModelFile.of(StoredModel.model_validate(content))
    except PermissionError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (OSError, EOFError, zlib.error, ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{path} is damaged or is not an evofx model file. Make a new one with `evofx train`."
        ) from error
    raise InputError(
        f"{path} has format {found}, from a newer evofx than this one, which reads up to format {FORMAT}. "
        "Upgrade evofx."
    )


def _source(series: Series | float) -> StoredSource:
    if not isinstance(series, Series):
        return StoredSource(name=str(series), spec=str(series), when=None, kind="level")
    return StoredSource(name=series.name, spec=series.spec, when=series.given.when, kind=series.kind)


def _data(panel: Panel) -> StoredData:
    zoned = panel.times.tz is not None
    times = (panel.times.tz_convert(None) if zoned else panel.times).to_numpy("datetime64[us]")
    columns = {
        name: getattr(panel, name)
        for name in ("step", "prices", "returns", "inputs", "rates", "bar_close", "next_open")
    }
    columns |= {"bar": panel.bar.columns, "market_times": panel.market_times.to_numpy("datetime64[us]")}
    return StoredData.model_validate({"times": times, "zoned": zoned} | columns)


def _pieces(stream: gzip.GzipFile) -> list[bytes]:
    """Piece by piece, since one read of the whole limit would reserve that much memory. An overlong file is cut."""
    piece = 2**24
    return [chunk for _, chunk in zip(range(_LARGEST // piece), iter(lambda: stream.read(piece), b""), strict=False)]
