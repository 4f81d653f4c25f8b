"""The `evofx` command. It parses arguments and prints; the Python API does the work."""

import atexit
import gc
import io
import os
import sys
from threading import Timer
from typing import Annotated

from typer import Exit, Option, Typer

from evofx.cli import contests, data, explaining, judging, simulating, studies
from evofx.cli.console import say, silence
from evofx.errors import InputError
from evofx.phrasing import COMMAND_MARK
from evofx.version import __version__

BAD_INPUT, INTERRUPTED = 2, 130

app = Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["--help", "-h"]},
)
for command in (
    contests.evaluate,
    contests.forecast,
    contests.train,
    explaining.explain,
    judging.judge,
    contests.screen,
    simulating.simulate,
    studies.reproduce,
):
    app.command()(command)
app.add_typer(data.app, name="data")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"evofx {__version__}", flush=True)
        raise Exit


@app.callback()
def _evofx(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Evolve small neural networks to forecast exchange rates, and learn whether to believe them.

    Start with: evofx evaluate EURUSD
    """


def main() -> None:
    # Searching the libraries' million objects for garbage, as they load and again at exit, takes half a second.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal that lacks a character still gets the result
    os.environ[COMMAND_MARK] = "1"
    try:
        app(prog_name="evofx")
    except InputError as error:
        say(f"Error: {error}", "red")
        sys.exit(BAD_INPUT)
    except OSError as error:
        silence(sys.stdout)
        say(f"Error: {error}.", "red")
        sys.exit(BAD_INPUT)
    except MemoryError:
        say("Error: out of memory. Lower --hidden, --lags or --jobs, or shorten the history.", "red")
        sys.exit(BAD_INPUT)
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            say("Stopped.")
            deadline = Timer(1, os._exit, [INTERRUPTED])  # Python would wait for the threads to finish their tasks
            deadline.daemon = True
            deadline.start()
        raise
    finally:
        del os.environ[COMMAND_MARK]
