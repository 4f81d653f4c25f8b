"""The commands that train, compare and forecast."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import evofx
from evofx.cli.console import require_writable, say, show, working
from evofx.cli.options import SHARED, JsonFlag, OutFolder, SeriesArgument, taking


@taking(*SHARED)
def evaluate(series: SeriesArgument, out: OutFolder = None, as_json: JsonFlag = False, **options: Any) -> None:
    """Walk forward, compare the models, judge them and forecast."""
    require_writable(out, evofx.Result, series, options=options)
    with working() as progress:
        result = evofx.evaluate(series, **options, progress=progress)
    show(result, as_json=as_json, out=out)
    if out is None and not as_json:
        say("Add --out DIR for the report with charts (report.html), and every forecast and trade.")


@taking(*(name for name in SHARED if name != "horizon"))
def forecast(
    series: SeriesArgument,
    horizons: Annotated[
        list[str] | None,
        Option("--horizon", metavar="H", help="Steps ahead, a tenor (2w, 3m, 1y) or a date; repeatable."),
    ] = None,
    above: Annotated[list[float] | None, Option(metavar="RATE", help="The chance of rising past this rate.")] = None,
    below: Annotated[list[float] | None, Option(metavar="RATE", help="The chance of falling past this rate.")] = None,
    exposure: Annotated[
        float | None, Option(metavar="AMOUNT", help="The risk on this much base currency; negative if you owe it.")
    ] = None,
    using: Annotated[Path | None, Option(metavar="MODEL", help="A saved model to use, instead of training.")] = None,
    out: OutFolder = None,
    as_json: JsonFlag = False,
    **options: Any,
) -> None:
    """Where the rate can be at each horizon, with the verdict beside it."""
    require_writable(out, evofx.ForecastResult, series, using, options=options)
    options |= {"horizon": horizons, "above": above, "below": below, "exposure": exposure}
    with working() as progress:
        result = evofx.forecast(series, using=using, **options, progress=progress)
    show(result, as_json=as_json, out=out)


@taking(*SHARED)
def train(
    series: SeriesArgument,
    save: Annotated[Path, Option(metavar="MODEL", help="The model file to write.", show_default=False)],
    resume: Annotated[bool, Option("--resume", help="Go on from where a stopped run got to.")] = False,
    out: OutFolder = None,
    as_json: JsonFlag = False,
    **options: Any,
) -> None:
    """Evaluate, then save the final fit with its record."""
    require_writable(out, evofx.Result, series, save, options=options)
    with working() as progress:
        result = evofx.train(series, save, resume=resume, **options, progress=progress)
    show(result, as_json=as_json, out=out)
    say(f"Saved the model as {save}. Use it with `evofx forecast SERIES --using MODEL`.")


@taking(*(name for name in SHARED if name != "reruns"))
def screen(
    series: Annotated[list[str] | None, Argument(help="Default: every live ECB currency.", show_default=False)] = None,
    out: OutFolder = None,
    as_json: JsonFlag = False,
    **options: Any,
) -> None:
    """Many series, and one verdict corrected across them all."""
    require_writable(out, evofx.ScreenResult, *series or (), options=options)
    with working() as progress:
        result = evofx.screen(series or None, **options, progress=progress)
    show(result, as_json=as_json, out=out)
