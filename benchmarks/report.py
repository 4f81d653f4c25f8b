"""What an explanation and a report cost, for daily EUR/USD and for a million minutes."""

import os
import subprocess
import sys
from collections.abc import Callable
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import evofx
from benchmarks.tables import print_table


def cpu_seconds(work: Callable[[], object]) -> str:
    """The least of three runs, child processes included."""
    seconds = []
    for _ in range(3):
        start = sum(os.times()[:4])
        work()
        seconds.append(sum(os.times()[:4]) - start)
    return f"{min(seconds):.1f}"


def measure(name: str, result: evofx.Result) -> list[str]:
    seconds = cpu_seconds(result.explain), cpu_seconds(lambda: result._page().html())
    sizes = f"{len(result.report.html().encode()) / 1e6:.1f}", f"{len(result._repr_html_()) / 1e3:.1f}"
    return [name, *seconds, *sizes]


def measure_command(line: str, folder: str) -> list[str]:
    words = [sys.executable, "-m", "evofx", *line.split()]
    return [f"`evofx {line}`", cpu_seconds(lambda: subprocess.run(words, cwd=folder, capture_output=True, check=True))]


def minutes(count: int) -> pd.Series:
    returns = 1e-4 * np.random.default_rng(0).standard_t(5, count)
    return pd.Series(
        1.1 * np.exp(returns.cumsum()), pd.date_range("2020-01-01", periods=count, freq="min"), name="rate"
    )


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        daily = evofx.train("EURUSD", f"{folder}/eur.model")
        lines = ("explain eur.model EURUSD", "explain eur.model EURUSD --out why")
        print_table(["command", "CPU s"], (measure_command(line, folder) for line in lines))
    long = evofx.evaluate(minutes(1_000_000), test=50_000)
    print_table(
        ["history", "`explain()`, CPU s", "whole report, CPU s", "report.html, MB", "notebook display, kB"],
        [measure("EURUSD, daily", daily), measure("1,000,000 minutes, `test=50_000`", long)],
    )
