"""The arguments that the commands share, and the way from `evofx.options` to their flags."""

from collections.abc import Callable
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evofx.options import OPTIONS

Command = Callable[..., None]

SeriesArgument = Annotated[
    str,
    Argument(
        metavar="SERIES",
        help="SOURCE[#NAME][@WHEN][=KIND]: a pair such as EURUSD, a file, fred:ID or yahoo:SYMBOL.",
        show_default=False,
    ),
]
JsonFlag = Annotated[bool, Option("--json", help="Print one JSON object, and nothing else, on standard output.")]
OutFolder = Annotated[Path | None, Option("--out", metavar="DIR", help="Write the result's files to this folder.")]


# Keyed by the Python keyword. All default to None, so that the library alone holds the defaults.
SHARED = {
    name: Annotated[each.typed | None, Option(each.flag, metavar=each.metavar, help=each.help, show_default=False)]
    for name, each in OPTIONS.items()
    if each.flag
}


def taking(*names: str) -> Callable[[Command], Command]:
    """Adds the named shared options to a command, which receives them as `**options`."""

    def extend(command: Command) -> Command:
        own = [each for each in signature(command).parameters.values() if each.kind != Parameter.VAR_KEYWORD]
        shared = [Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=SHARED[name]) for name in names]
        command.__signature__ = signature(command).replace(parameters=own + shared)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in own + shared}
        return command

    return extend
