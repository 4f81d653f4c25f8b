"""A folder that holds one run, whole, beside any files of the user's.

A hidden manifest lists the checksum of each file of the run. Only a file that still matches it is ever replaced.
"""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from evofx.errors import InputError
from evofx.files import creating, drafting
from evofx.report.recognition import recognised_files

MANIFEST = ".evofx.sha256"
_SCORED = ("forecasts.csv", "screen.csv")

Writer = Callable[[BinaryIO], object]


@dataclass(frozen=True)
class OutputFolder:
    """`names` are the files that the new run may write, and `files_read` the real paths of those that it uses."""

    path: Path
    names: tuple[str, ...]
    files_read: frozenset[Path]
    replaces_scores: bool

    def require_free(self) -> None:
        """Refuse now whatever `write` would refuse later."""
        try:
            nearest = next(path for path in (self.path, *self.path.absolute().parents) if path.exists())
            TemporaryFile(dir=nearest).close()
            self._earlier_run()
        except OSError as error:
            raise InputError(f"Cannot write to the folder {self.path}: {error.strerror}. Choose another.") from error

    def write(self, writers: Mapping[str, Writer]) -> None:
        """Write every file aside, and only then exchange the earlier run for the new one."""
        try:
            with drafting(self.path) as draft:
                earlier = self._earlier_run()
                inputs = {name: checksum for name, checksum in earlier.items() if self._is_read(name)}
                new, old = draft / "new", draft / "old"
                new.mkdir(parents=True)
                old.mkdir()
                for name, writer in writers.items():
                    with creating(new / name) as stream:
                        writer(stream)
                checksums = inputs | {name: _checksum(new / name) for name in writers}
                with creating(new / MANIFEST) as stream:
                    stream.write("".join(f"{checksum}  {name}\n" for name, checksum in checksums.items()).encode())
                # In this order even a kill leaves no two runs side by side, and no file outside its manifest.
                leaving = [name for name in (*earlier, MANIFEST) if name not in inputs and self._holds(name)]
                _move_all(
                    [(self.path / name, old / name) for name in leaving]
                    + [(new / name, self.path / name) for name in (MANIFEST, *reversed(list(writers)))]
                )
        except OSError as error:
            cause = error.strerror or error
            raise InputError(f"Cannot write to the folder {self.path}: {cause}. Its files are unchanged.") from error

    def _earlier_run(self) -> dict[str, str]:
        """The checksums of the files that evofx wrote here. Refuses if saving would lose anything else."""
        written = self._written()
        for name in self.names:
            if self._is_read(name):
                raise self._refusal(f"overwrite {name}, which this run uses. Choose another folder")
            if name not in written and self._holds(name):
                raise self._refusal(
                    f"overwrite {name}, which you made or changed. Rename that file, or choose another folder"
                )
        for name, checksum in written.items():
            if (self.path / name).is_symlink() or not self._matches(name, checksum):
                raise self._refusal(
                    f"lose the changes made to {name} since evofx wrote it. Rename that file, or choose another folder"
                )
            if name in _SCORED and not self.replaces_scores:
                raise self._refusal(
                    f"lose the scores of the backtest there. Choose another folder, such as {self.path / 'latest'}"
                )
        return written

    def _written(self) -> dict[str, str]:
        if not self._holds(MANIFEST):
            return {name: _checksum(self.path / name) for name in recognised_files(self.path)}
        present = {path.name for path in self.path.iterdir()}
        lines = (self.path / MANIFEST).read_text(encoding="utf-8", errors="replace").splitlines()
        return {name: checksum for checksum, _, name in (line.partition("  ") for line in lines) if name in present}

    def _matches(self, name: str, checksum: str) -> bool:
        return (self.path / name).is_file() and _checksum(self.path / name) == checksum

    def _holds(self, name: str) -> bool:
        return os.path.lexists(self.path / name)

    def _is_read(self, name: str) -> bool:
        return Path(os.path.realpath(self.path / name)) in self.files_read

    def _refusal(self, loss: str) -> InputError:
        return InputError(f"Saving in {self.path} would {loss}.")


def _checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _move_all(moves: Iterable[tuple[Path, Path]]) -> None:
    """All or none: a file that another program holds open, or Ctrl-C, undoes the moves made so far."""
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        raise
