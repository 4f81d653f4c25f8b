"""Time and peak memory of each command, once compiled, and what cores, reruns and Dask cost. Linux only."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd

import evofx
from benchmarks.tables import print_table
from evofx.evaluation.workers import open_workers

USUAL = (
    "--help",
    "data show EURUSD",
    "evaluate EURUSD",
    "evaluate EURUSD --jobs 1",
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
    "evaluate 1000000.csv --train 10000 --test 50000 --out large",
    "judge 1000000.csv large/forecasts.csv",
    "screen",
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
    return [f"`evofx {line}`", f"{perf_counter() - began:.1f}", f"{usage.ru_maxrss / 1024:,.0f}"]


def seconds(call: Callable[[], object]) -> float:
    began = perf_counter()
    call()
    return perf_counter() - began


def nothing(shared: object, task: int) -> int:
    return task


def scaling() -> Iterator[tuple[str, str]]:
    from distributed import Client, LocalCluster

    def main_job(**options: object) -> float:
        return min(seconds(lambda: evofx.evaluate("EURUSD", **options)) for _ in range(3))

    one, two = main_job(jobs=1), main_job(jobs=2)
    yield '`evaluate("EURUSD")` on one thread', f"{one:.1f} s"
    yield "on two threads", f"{two:.1f} s, {one / two:.2f}x"
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster, Client(cluster) as client:
        yield "on two Dask workers", f"{(dask := main_job(executor=client)):.1f} s, {one / dask:.2f}x"
        with open_workers(executor=client) as workers:
            shared, tasks = workers.share(0), range(2000)
            each = seconds(lambda: list(workers.map(nothing, shared, tasks))) / len(tasks)
        yield "an empty task on Dask", f"{1000 * each:.1f} ms"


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
        print_table(["in Python, best of three", "time"], scaling())


if __name__ == "__main__":
    main()
