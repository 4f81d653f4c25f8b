"""The `evofx reproduce` command."""

from typing import Annotated, Any

from typer import Argument

import evofx
from evofx.cli.console import show, working
from evofx.cli.options import JsonFlag, taking


@taking("inputs", "start", "end", "evaluations", "seed", "jobs")
def reproduce(
    name: Annotated[str, Argument(help="binary-elman, moving-average or diploid-rbf.", show_default=False)],
    as_json: JsonFlag = False,
    **options: Any,
) -> None:
    """Run a published study, and set its claims beside what is measured."""
    with working() as progress:
        result = evofx.reproduce(name, **options, progress=progress)
    show(result, as_json=as_json)
