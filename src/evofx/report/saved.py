"""What a result gains by listing its files: `save`."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, ClassVar

import pandas as pd

from evofx.data import Series
from evofx.data.spec import split_spec
from evofx.files import expanded
from evofx.report.exports import json_text, write_csv
from evofx.report.folder import OutputFolder
from evofx.report.page import Page
from evofx.report.terminal import Printable

Content = dict[str, Any] | pd.DataFrame | Iterator[pd.DataFrame] | Page


@dataclass(frozen=True, eq=False, repr=False)
class Saved(Printable):
    """`files_read` are the files that the result was made from, which `save` never replaces."""

    FILES: ClassVar[dict[str, Callable[[Any], Content | None]]] = {"result.json": lambda result: result.to_dict()}
    """Each file's name, and how to get its content from a result. None means that this result has no such file."""
    REPLACES_SCORES: ClassVar[bool] = True
    """False for a result that only applies a model, and so must not take the place of that model's backtest."""

    files_read: frozenset[Path] = field(default=frozenset(), kw_only=True, compare=False)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the result's files, all or none, in place of any earlier run's. Other files are left alone."""
        target = self.folder(folder, self.files_read)
        contents = {name: content_of(self) for name, content_of in self.FILES.items()}
        target.write({name: partial(_write, content) for name, content in contents.items() if content is not None})

    @classmethod
    def folder(cls, path: str | os.PathLike[str], files_read: frozenset[Path]) -> OutputFolder:
        return OutputFolder(expanded(path), tuple(cls.FILES), files_read, cls.REPLACES_SCORES)


def files_of(*sources: object) -> frozenset[Path]:
    """The files that paths, SERIES strings and loaded series stand for. Anything else is passed over."""
    named = (source.source if isinstance(source, Series) else source for source in sources)
    paths = (split_spec(os.fspath(each))[0] for each in named if isinstance(each, str | os.PathLike))
    return frozenset(Path(os.path.realpath(expanded(path))) for path in paths)


def _write(content: Content, stream: BinaryIO) -> None:
    if isinstance(content, pd.DataFrame | Iterator):
        write_csv(content, stream)
    elif isinstance(content, Page):
        content.write(stream)
    else:
        stream.write(f"{json_text(content)}\n".encode())
