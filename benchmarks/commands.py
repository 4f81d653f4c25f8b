"""Wall time and peak memory of whole commands, and what cores and Dask gain. Linux only, on an idle machine.

With --beside, each command takes turns with another version of evofx, such as `git archive COMMIT src` unpacks.
"""

import argparse
import compileall
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.tables import print_table
from benchmarks.timing import timed

HERE = Path(__file__).parents[1] / "src"
PARTS = {
    "usual": (
        *("evaluate EURUSD", "evaluate EURUSD --out results", "evaluate EURUSD --target volatility"),
        *("evaluate EURUSD --plain", "evaluate ../patterned.csv", "train EURUSD --save model"),
        *("forecast EURUSD --using model", "explain model EURUSD", "judge EURUSD results/forecasts.csv", "simulate"),
    ),
    "many": ("evaluate EURUSD --reruns 10", "screen"),
    "hourly": ("evaluate ../hourly.csv.gz",),
    "large": (
        "evaluate ../million.csv --train 10000 --test 50000 --out large",
        "judge ../million.csv ../million-forecasts.csv",
    ),
    "first": ("evaluate EURUSD",),
    "longest": ("evaluate ../million.csv",),
}
WRITE_FILES = """
import numpy as np, pandas as pd
from benchmarks.planted import drawn, planted
planted(drawn("recurrent", 0), 0, 7000).rate.to_csv("patterned.csv")
if {large}:
    rng, times = np.random.default_rng(0), pd.date_range("1910", periods=10**6, freq="h", name="time")
    pd.Series(np.exp(0.001 * rng.standard_t(5, 10**6).cumsum()).round(7), times, name="close").to_csv("million.csv")
    pd.DataFrame(1e-5 * rng.normal(size=(10**6, 10)), times).add_prefix("model ").to_csv("million-forecasts.csv")
"""


def run(line: str, source: Path, folder: Path, *, fresh_cache: bool = False) -> tuple[float, float]:
    """Seconds, and the main process's peak megabytes. This process stays small, since a child's peak starts from it."""
    folder.mkdir(exist_ok=True)
    with TemporaryDirectory() as cache:
        env = os.environ | {"PYTHONPATH": str(source)} | ({"NUMBA_CACHE_DIR": cache} if fresh_cache else {})
        command = [sys.executable, "-m", "evofx", *line.split()]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=env, cwd=folder)
        seconds, _, (_, status, usage) = timed(partial(os.wait4, process.pid, 0))
    if status:
        raise SystemExit(process.stderr.read().decode())
    return seconds, usage.ru_maxrss / 1024


def commands(part: str, sources: list[Path], turns: int) -> Iterator[list[str]]:
    for line in PARTS[part]:
        runs = [
            [run(line, source, Path(source.parent.name), fresh_cache=part == "first") for source in sources]
            for _ in range(turns)
        ]
        (seconds, memory), *others = np.min(runs, axis=0)
        name = f"`{line.replace('../', '')}`" + ", compiling included" * (part == "first")
        beside = [f"{took:.2f} s, {peak:,.0f} MB | {took / seconds:.1f}x" for took, peak in others]
        yield [name, f"{seconds:.2f} s, {memory:,.0f} MB", *beside]


def loading(other: Path) -> Iterator[list[str]]:
    """The least that any command can take, beside the shortest one of the other version."""
    folder, libraries = Path(other.parent.name), "numba, pandas, pydantic.types, rich.console, scipy.special, typer"
    script = [sys.executable, "-c", f"import gc; gc.disable(); import {libraries}; gc.freeze()"]
    run("train EURUSD --save model", other, folder)
    works = partial(subprocess.run, script, check=True), partial(run, "forecast EURUSD --using model", other, folder)
    alone, theirs = np.min([[timed(work).wall for work in works] for _ in range(10)], axis=0)
    yield [libraries, f"{alone:.2f} s", f"{theirs:.2f} s"]


def scaling() -> Iterator[list[str]]:
    from distributed import Client, LocalCluster

    import evofx

    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster, Client(cluster) as client:
        ways = {"jobs": 1}, {"jobs": 2}, {"executor": client}
        for job, turns in (({}, 10), ({"plain": True}, 2), ({"target": "volatility"}, 2), ({"reruns": 12}, 1)):
            calls = [partial(evofx.evaluate, "EURUSD", **job, **way) for way in ways]
            one, *others = np.min([[timed(call).wall for call in calls] for _ in range(turns)], axis=0)
            yield [f"`{job}`", f"{one:.2f} s", *(f"{each:.2f} s, {one / each:.2f}x" for each in others)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=[*PARTS, "scaling"], help="default: all")
    parser.add_argument("--beside", type=Path, help="the src folder of another version")
    arguments = parser.parse_args()
    chosen, other = arguments.part or [*PARTS, "scaling"], [arguments.beside.resolve()] if arguments.beside else []
    for source in (HERE, *other):
        compileall.compile_dir(source, quiet=1)  # as installing does
    hourly = Path(os.environ.get("EVOFX_TEST_FILES", "")).resolve() / "data" / "eurusd_hourly_2012_2020.csv.gz"
    with TemporaryDirectory() as folder, chdir(folder):
        script = WRITE_FILES.format(large=bool({"large", "longest"} & set(chosen)))
        subprocess.run(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": f"{HERE}:{HERE.parent}"}, check=True
        )
        Path("hourly.csv.gz").symlink_to(hourly)
        for part in (part for part in chosen if part in PARTS and (part != "hourly" or hourly.exists())):
            sources = [HERE, *other * (part != "longest")]
            headers = ["command", "this version", *["the other", "ratio"] * (len(sources) - 1)]
            print_table(headers, commands(part, sources, turns={"usual": 5, "longest": 1}.get(part, 2)))
        if other and "usual" in chosen:
            print_table(["importing only", "takes", "the other's `forecast --using`"], loading(other[0]))
    if "scaling" in chosen:
        print_table(['evaluate("EURUSD") with', "one core", "two", "two Dask workers"], scaling())


if __name__ == "__main__":
    main()
