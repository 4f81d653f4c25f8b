"""What an explanation and a report cost, for daily EUR/USD and for a million minutes."""

import time
from collections.abc import Callable

import numpy as np
import pandas as pd

import evofx
from benchmarks.tables import print_table


def cpu_seconds(work: Callable[[], object]) -> str:
    start = time.process_time()
    work()
    return f"{time.process_time() - start:.1f}"


def measure(name: str, result: evofx.Result) -> list[str]:
    seconds = cpu_seconds(result.explain), cpu_seconds(lambda: result.report.html())
    sizes = f"{len(result.report.html().encode()) / 1e6:.1f}", f"{len(result._repr_html_()) / 1e3:.1f}"
    return [name, *seconds, *sizes]


def minutes(count: int) -> pd.Series:
    returns = 1e-4 * np.random.default_rng(0).standard_t(5, count)
    return pd.Series(
        1.1 * np.exp(returns.cumsum()), pd.date_range("2020-01-01", periods=count, freq="min"), name="rate"
    )


if __name__ == "__main__":
    rows = [
        measure("EURUSD, daily", evofx.evaluate("EURUSD", jobs=1)),
        measure("1,000,000 minutes, `--test 20000`", evofx.evaluate(minutes(1_000_000), test=20_000, jobs=1)),
    ]
    print_table(["history", "explanation, s", "whole report, s", "report.html, MB", "notebook display, kB"], rows)
