"""Writing files so that a crash, a full disk or a second run never leaves half of one."""

import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from evofx.errors import InputError

_LOCK_WAIT_SECONDS = 60
_ABANDONED_SECONDS = 86_400


def expanded(path: str | os.PathLike[str]) -> Path:
    """With ~ as the home folder. An unknown ~name stays a file's name, where pathlib would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def exists(path: Path) -> bool:
    """A name that the system refuses, such as one too long, is bad input."""
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        raise InputError(f"Cannot use {path}: {error.strerror}. Choose another name.") from error
    return True


def cache_folder() -> Path:
    """Where downloads and compiled code are kept."""
    if folder := os.environ.get("EVOFX_CACHE_DIR"):
        return expanded(folder)
    from platformdirs import user_cache_path

    return user_cache_path("evofx")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes replace `path` in one step, and only if the block finishes."""
    path = expanded(path)
    try:
        with drafting(path.parent) as draft:
            with creating(draft) as stream:
                yield stream
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}. Any earlier file is unchanged.") from error


@contextmanager
def creating(path: Path) -> Iterator[BinaryIO]:
    """A stream to a new file, whose bytes are on the disk when the block ends."""
    with path.open("xb") as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """An unused name in `folder`, for a file or a folder that is removed afterwards.

    Writers take turns, so any other draft that is found here was left by a killed run, and is removed too.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with _locked(folder) as alone:
        for leftover in folder.glob(".evofx-*.tmp"):
            with suppress(OSError):
                if alone or time.time() - leftover.lstat().st_mtime > _ABANDONED_SECONDS:
                    _remove(leftover)
        draft = folder / f".evofx-{uuid4().hex}.tmp"
        try:
            yield draft
        finally:
            _remove(draft)


@contextmanager
def _locked(folder: Path) -> Iterator[bool]:
    """Whether the folder could be locked. Windows and some network drives have no such lock."""
    with ExitStack() as stack:
        held = False
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
                deadline = time.monotonic() + _LOCK_WAIT_SECONDS
                while not held and time.monotonic() < deadline:
                    try:
                        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        held = True
                    except BlockingIOError:
                        time.sleep(0.01)
        yield held


def _remove(draft: Path) -> None:
    shutil.rmtree(draft, ignore_errors=True)
    with suppress(OSError):
        draft.unlink()
