"""What the commands print: results on standard output, progress and notices on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeRemainingColumn

from evofx.report.terminal import paragraph

if TYPE_CHECKING:
    from evofx.report.saved import Saved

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


def require_writable(
    folder: Path | None, result: "type[Saved]", *used: object, options: dict[str, Any] | None = None
) -> None:
    """Refuse before the work a folder in which this type of result, made from `used`, could not be saved."""
    if folder is not None:
        from evofx.report.saved import files_of

        others = [each for key in ("inputs", "rates") for each in (options or {}).get(key) or ()]
        result.folder(folder, files_of(*used, *others)).require_free()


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
