"""What the commands print: results on standard output, progress and notices on standard error."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from rich.console import Console

from evofx.errors import InputError
from evofx.report.terminal import notice_lines, paragraph

if TYPE_CHECKING:
    from evofx.report.saved import Saved


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """A reader such as `head` has seen enough. The work goes on, since it may have files to save."""
        silence(self.file)


errors = _Console(stderr=True)


def silence(stream: IO[str]) -> None:
    """Discard all further output to a stream that has failed, which would otherwise fail again as Python exits."""
    with suppress(OSError), Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def say(text: str, style: str = "dim") -> None:
    """One line on standard error, left to the terminal to wrap, so that logs can be searched."""
    try:
        errors.print(paragraph(text, style), soft_wrap=True)
    except OSError:
        silence(errors.file)


@contextmanager
def working() -> Iterator[Any]:
    """A watcher that draws a progress bar on a terminal. Says so if code has to be compiled meanwhile."""
    from evofx.compute.workers import unwatched
    from evofx.networks import on_first_compile

    on_first_compile(lambda: say("Compiling the networks for this machine. Later runs load them from a cache."))
    if not errors.is_terminal:  # even a disabled bar may write a blank line, which fails on a full disk
        yield unwatched
        return
    from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = (TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    stages: dict[str, TaskID] = {}
    with Progress(*columns, console=errors, transient=True, refresh_per_second=4) as bar:

        def watch(stage: str, done: int, total: int) -> None:
            if stage not in stages:
                stages[stage] = bar.add_task(stage)
            bar.update(stages[stage], completed=done, total=total)

        yield watch


def require_writable(
    folder: Path | None, result: "type[Saved]", *used: object, options: dict[str, Any] | None = None
) -> None:
    """Refuse before the work a folder in which this type of result, made from `used`, could not be saved."""
    if folder is not None:
        from evofx.report.saved import files_of

        others = [each for key in ("inputs", "rates") for each in (options or {}).get(key) or ()]
        result.folder(folder, files_of(*used, *others)).require_free()


def show(result: Any, *, as_json: bool, out: Path | None = None) -> None:
    """Print the result and save it. A failure of either does not cost the other."""
    try:
        _print(result, as_json=as_json)
    finally:
        for line in notice_lines(result):
            say(line, "yellow")
        if out is not None:
            result.save(out)
            say(f"Saved in {out}.")


def _print(result: Any, *, as_json: bool) -> None:
    try:
        if as_json:
            from evofx.report.exports import json_text

            print(json_text(result.to_dict()), flush=True)
        else:
            _Console().print(result)
    except OSError as error:
        silence(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"Cannot print the result: {error.strerror}.") from error
