"""The `evofx explain` command."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import evofx
from evofx.cli.console import require_writable, say, show, working
from evofx.cli.options import JsonFlag, OutFolder, SeriesArgument, taking


@taking("inputs", "rates", "end")
def explain(
    model: Annotated[Path, Argument(help="A model saved by `evofx train`.", show_default=False)],
    series: SeriesArgument,
    out: OutFolder = None,
    as_json: JsonFlag = False,
    **options: Any,
) -> None:
    """Why a saved model forecasts what it does, and how far to trust it."""
    require_writable(out, evofx.ExplainResult, model, series, options=options)
    with working():
        result = evofx.explain(model, series, **options)
    show(result, as_json=as_json, out=out)
    if out is None and not as_json:
        say("Add --out DIR for the charts (report.html), and every forecast in parts.")
