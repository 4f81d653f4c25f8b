"""What the commands print: results on standard output, progress and notices on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeRemainingColumn

from evofx.errors import InputError
from evofx.report.terminal import paragraph

errors = Console(stderr=True)


def say(text: str, style: str = "dim") -> None:
    """One line on standard error, left to the terminal to wrap, so that logs can be searched."""
    errors.print(paragraph(text, style), soft_wrap=True)


@contextmanager
def working() -> Iterator[Any]:
    """A watcher that draws a progress bar on a terminal. Says so if code has to be compiled meanwhile."""
    from evofx.networks import on_first_compile

    on_first_compile(lambda: say("Compiling the networks for this machine. Later runs load them from a cache."))
    columns = (TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    stages: dict[str, TaskID] = {}
    with Progress(
        *columns, console=errors, transient=True, disable=not errors.is_terminal, refresh_per_second=4
    ) as bar:

        def watch(stage: str, done: int, total: int) -> None:
            if stage not in stages:
                stages[stage] = bar.add_task(stage)
            bar.update(stages[stage], completed=done, total=total)

        yield watch


def require_writable(folder: Path | None, *used: object, options: dict[str, Any] | None = None) -> None:
    """Fail before the work, not after it. `used` and the series among the options must not be overwritten."""
    if folder is None:
        return
    from evofx.api.sparing import files_of, require_spared

    others = [each for key in ("inputs", "rates") for each in (options or {}).get(key) or ()]
    require_spared(files_of(*used, *others), folder)
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"Cannot write to the folder {folder}: {error.strerror}. Choose another --out.") from error


def show(result: Any, *, as_json: bool, out: Path | None = None) -> None:
    """Print first, so that a full disk does not cost the result."""
    if as_json:
        from evofx.report.exports import json_text

        print(json_text(result.to_dict()))
    else:
        Console().print(result)
    for notice in getattr(result, "notices", ()):
        say(f"Notice: {notice}", "yellow")
    if out is not None:
        result.save(out)
        say(f"Saved in {out}.")
