"""The `evofx data` commands."""

from typer import Typer

import evofx
from evofx.cli.console import show
from evofx.cli.options import JsonFlag, SeriesArgument

app = Typer(help="Look at a series, or refresh the ECB history.", no_args_is_help=True, rich_markup_mode=None)


@app.command("show")
def show_series(series: SeriesArgument, as_json: JsonFlag = False) -> None:
    """How a series was read."""
    show(evofx.describe(series), as_json=as_json)


@app.command()
def update() -> None:
    """Download the latest ECB history."""
    print(evofx.update_ecb(), flush=True)
