"""Keeps results from replacing the files that they were made from."""

import os
from collections.abc import Iterable
from pathlib import Path

from evofx.data import Series
from evofx.data.spec import split_spec
from evofx.errors import InputError
from evofx.files import expanded

_WRITTEN = ("result.json", "report.html", "forecasts.csv", "backtest.csv", "screen.csv", "contributions.csv")


def files_of(*sources: object) -> frozenset[Path]:
    """The files that paths, SERIES strings and loaded series stand for."""
    named = (source.source if isinstance(source, Series) else source for source in sources)
    return frozenset(_whole(split_spec(os.fspath(each))[0]) for each in named if isinstance(each, str | os.PathLike))


def require_spared(files: Iterable[Path], folder: str | os.PathLike[str]) -> None:
    if at_risk := {_whole(Path(folder) / name) for name in _WRITTEN}.intersection(files):
        name = min(at_risk).name
        raise InputError(f"Saving in {folder} would overwrite {name}, which this run uses. Choose another folder.")


def _whole(path: str | Path) -> Path:
    return Path(os.path.realpath(expanded(path)))
