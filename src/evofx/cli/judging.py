"""The command that judges forecasts and strategies made elsewhere."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import evofx
from evofx.cli.console import require_writable, show
from evofx.cli.options import SHARED, JsonFlag, OutFolder, SeriesArgument, taking
from evofx.options import OPTIONS

_UNITS_HELP = "What the columns hold. Strategies: positions, pnl or equity. Forecasts: prices, returns or percent."


@taking(*(name for name in SHARED if not OPTIONS[name].training))
def judge(
    series: SeriesArgument,
    file: Annotated[Path, Argument(help="Dates headed origin or time, and a column for each model or strategy.")],
    units: Annotated[str | None, Option("--as", metavar="UNITS", help=_UNITS_HELP)] = None,
    out: OutFolder = None,
    as_json: JsonFlag = False,
    **options: Any,
) -> None:
    """Judge forecasts or strategies made elsewhere, one or a thousand."""
    from evofx.verdict.outside.strategies.returns import STRATEGY_UNITS

    result = evofx.StrategiesResult if units in STRATEGY_UNITS else evofx.JudgeResult
    require_writable(out, result, series, file, options=options)
    show(evofx.judge(series, file, units=units, **options), as_json=as_json, out=out)
