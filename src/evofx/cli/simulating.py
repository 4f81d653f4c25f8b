"""The `evofx simulate` command."""

from typing import Annotated

from typer import Argument, Option

import evofx
from evofx.cli.console import require_writable, say, show, working
from evofx.cli.options import JsonFlag, OutFolder


def simulate(
    scenario: Annotated[
        str, Argument(help="A TOML file, or one that is shipped: default, bubbles, crowd.")
    ] = "default",
    steps: Annotated[int | None, Option(metavar="N", help="Trading days. Default: the scenario's.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Repeats a run exactly. Default: the scenario's.")] = None,
    jobs: Annotated[int | None, Option(metavar="N", help="Cores that train the models. Default: all.")] = None,
    out: OutFolder = None,
    as_json: JsonFlag = False,
) -> None:
    """An artificial market, in which the networks trade with others."""
    require_writable(out, evofx.Simulation, scenario)
    with working() as progress:
        result = evofx.simulate(scenario, steps=steps, seed=seed, jobs=jobs, progress=progress)
    show(result, as_json=as_json, out=out)
    if out is None and not as_json:
        say("Add --out DIR for the report with charts (report.html), and prices that `evofx evaluate` reads.")
