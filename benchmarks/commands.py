"""Time and peak memory of each command, once compiled, and what cores, reruns and Dask cost. Linux only."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from resource import RUSAGE_SELF, getrusage
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import numpy as np
import pandas as pd

import evofx
from benchmarks.tables import print_table
from evofx.compute.workers import open_workers

USUAL = (
    "--help",
    "data show EURUSD",
    "evaluate EURUSD",
    "evaluate EURUSD --out results",
    "evaluate EURUSD --plain",
    "evaluate EURUSD --target volatility",
    "evaluate EURUSD --from 2025",
    "train EURUSD --save model",
    "forecast EURUSD --using model",
    "explain model EURUSD",
    "judge EURUSD results/forecasts.csv",
    "simulate",
    "reproduce binary-elman",
)
LARGE = (
    "evaluate 70000.csv",
    "evaluate 70000.csv --jobs 1",
    "evaluate 1000000.csv --train 10000 --test 50000 --out large",
    "judge 1000000.csv large/forecasts.csv",
    "screen",
    "screen --jobs 1",
)
RERUNS = tuple(f"evaluate EURUSD --from 2024 --model rbf --reruns {count}" for count in (10, 1000))


def measured(line: str) -> list[str]:
    began = perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "evofx", *line.split()], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(process.stderr.read().decode())
    inherited = usage.ru_maxrss <= getrusage(RUSAGE_SELF).ru_maxrss  # a child's peak starts from its parent's
    return [f"`evofx {line}`", f"{perf_counter() - began:.1f}", "" if inherited else f"{usage.ru_maxrss / 1024:,.0f}"]


def seconds(call: Callable[[], object]) -> float:
    began = perf_counter()
    call()
    return perf_counter() - began


def nothing(shared: object, task: int) -> int:
    return task


def scaling() -> Iterator[list[str]]:
    from distributed import Client, LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster, Client(cluster) as client:
        ways = {"jobs": 1}, {"jobs": 2}, {"executor": client}
        for job, turns in (({}, 3), ({"plain": True}, 3), ({"target": "volatility"}, 3), ({"reruns": 12}, 1)):
            times = [[seconds(partial(evofx.evaluate, "EURUSD", **job, **way)) for way in ways] for _ in range(turns)]
            one, *others = np.min(times, axis=0)
            yield [f"`{job}`", f"{one:.1f} s", *(f"{each:.1f} s, {one / each:.2f}x" for each in others)]
        with open_workers(executor=client) as workers:
            shared, tasks, began = workers.share(0), range(2000), process_time()
            list(workers.map(nothing, shared, tasks))
        print(f"\nAn empty task costs the client and scheduler {(process_time() - began) / len(tasks) * 1000:.1f} ms.")


def write_hourly(rows: int) -> None:
    returns = 0.001 * np.random.default_rng(0).standard_t(5, rows)
    times = pd.date_range("1910", periods=rows, freq="h", name="time")
    pd.Series(np.exp(returns.cumsum()).round(7), times, name="close").to_csv(f"{rows}.csv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {"usual": USUAL, "large": LARGE, "reruns": RERUNS}
    parser.add_argument("--part", action="append", choices=[*parts, "scaling"], help="default: all")
    chosen = parser.parse_args().part or [*parts, "scaling"]
    with TemporaryDirectory() as folder, chdir(folder):
        for compiling in ("", "--plain", "--target volatility"):
            measured(f"evaluate EURUSD --from 2025 {compiling}")
        measured("simulate --steps 1000")
        for rows in (70_000, 1_000_000) if "large" in chosen else ():
            write_hourly(rows)
        print_table(["command", "seconds", "MB"], (measured(line) for part in chosen for line in parts.get(part, ())))
    if "scaling" in chosen:
        print_table(['evaluate("EURUSD") with', "one core", "two", "two Dask workers"], scaling())


if __name__ == "__main__":
    main()
