"""Options that mean the same in every command, each declared once."""

from collections.abc import Callable
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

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


def _option(kind: Any, flag: str, metavar: str | None, text: str) -> Any:
    return Annotated[kind | None, Option(flag, metavar=metavar, help=text, show_default=False)]


# Keyed by the Python keyword. All default to None, so that the library alone holds the defaults.
SHARED = {
    "inputs": _option(list[str], "--with", "SERIES", "Another input; repeatable."),
    "models": _option(
        list[str],
        "--model",
        "NAME",
        "binary-elman, elman, rbf; no-change, mean, majority, macd, arima, linear, uip; for volatility constant, "
        "ewma, garch. Repeatable. Default: all that apply.",
    ),
    "target": _option(str, "--target", "NAME", "return (default), mean5 or volatility."),
    "train": _option(int, "--train", "N", "Steps in the rolling training window. Default: 1000."),
    "test": _option(int, "--test", "N", "Steps between refits. Default: 200."),
    "start": _option(str, "--from", "DATE", "First date to use."),
    "end": _option(str, "--to", "DATE", "Last date to use."),
    "every": _option(str, "--every", "PERIOD", "Take each day's, week's or month's last value."),
    "hidden": _option(int, "--hidden", "N", "Hidden units in each network."),
    "lags": _option(int, "--lags", "N", "Past steps of each input."),
    "evaluations": _option(int, "--evaluations", "N", "Candidates that each search may score."),
    "search": _option(
        str, "--search", "NAME", "greedy, annealing, kicked, genetic, diploid, haploid, cma, separable-cma."
    ),
    "plain": _option(bool, "--plain", None, "One raw champion a window, as the studies did it."),
    "inherit": _option(bool, "--inherit", None, "With --plain, populations live on from window to window."),
    "cost_bp": _option(float, "--cost-bp", "X", "Cost of each unit traded, in basis points. Default: 1."),
    "cost_pips": _option(float, "--cost-pips", "X", "The cost in pips instead."),
    "threshold_bp": _option(float, "--threshold-bp", "X", "Stay flat while the forecast return is smaller than this."),
    "rates": _option(tuple[str, str], "--rates", "BASE QUOTE", "Interest rates in percent a year, for carry and uip."),
    "reruns": _option(int, "--reruns", "N", "Repeat the whole training on N sign-flipped histories."),
    "seed": _option(int, "--seed", "N", "Results depend on this alone. Default: 0."),
    "jobs": _option(int, "--jobs", "N", "Cores to use. Default: all cores."),
    "scheduler": _option(str, "--scheduler", "ADDRESS", "Run on this Dask cluster."),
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
