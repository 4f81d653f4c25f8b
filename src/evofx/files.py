"""Writing files so that a crash, a full disk or a second run never leaves half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from evofx.errors import InputError


def expanded(path: str | os.PathLike[str]) -> Path:
    """With ~ as the home folder. An unknown ~name stays a file's name, where pathlib would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes replace `path` in one step, and only if the block finishes."""
    path = expanded(path)
    draft = path.parent / f".evofx-{uuid4().hex}.tmp"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}. Any earlier file is unchanged.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
