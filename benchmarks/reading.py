"""Time and memory to load files of one-minute bars: `python -m benchmarks.reading [ROWS ...]`.

Each file is loaded in a process of its own, so that the peak memory is that file's alone.
"""

import argparse
import gzip
import resource
import shutil
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from benchmarks.tables import print_table
from benchmarks.timing import timed
from evofx.data import load
from evofx.data.reader.limits import MAX_BYTES
from evofx.errors import InputError

FORMS = ("CSV", "CSV, gzip", "CSV, quoted, day first, decimal commas", "Parquet")


def write_bars(path: Path, rows: int, form: str) -> None:
    closes = np.round(1.1 * np.exp(np.cumsum(np.random.default_rng(0).normal(0, 1e-4, rows + 1))), 5)
    opens, closes = closes[:-1], closes[1:]
    times = pa.array(pd.date_range("2005-01-03", periods=rows, freq="min", unit="s"))
    prices = {"open": opens, "high": np.maximum(opens, closes), "low": np.minimum(opens, closes), "close": closes}
    table = pa.table({"time": times, **prices})
    if form == "Parquet":
        parquet.write_table(table, path)
    elif "quoted" in form:
        texts = {name: pc.replace_substring(table[name].cast(pa.string()), ".", ",") for name in prices}
        csv.write_csv(pa.table({"time": pc.strftime(times, "%d.%m.%Y %H:%M"), **texts}), path)
    else:
        csv.write_csv(table, path)
    if "gzip" in form:
        with path.open("rb") as plain, gzip.open(path.with_suffix(".gz"), "wb", compresslevel=1) as packed:
            shutil.copyfileobj(plain, packed)
        path.with_suffix(".gz").replace(path)


def write_oversized(path: Path, form: str) -> None:
    if "gzip" in form:
        path.write_bytes(gzip.compress(b"0" * (MAX_BYTES // 64)) * 128)
    else:
        with path.open("wb") as stream:
            stream.truncate(2 * MAX_BYTES)


def _rows_read(source: str) -> str:
    try:
        return f"{len(load(source).values):,}"
    except InputError:
        return "refused"


def measure(source: str) -> tuple[str, str, str]:
    """The rows read, CPU seconds, and the process's peak memory in MB (as Linux counts it)."""
    took = timed(lambda: _rows_read(source))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return took.result, f"{took.processor:.2f}", f"{peak:,.0f}"


def results(sizes: list[int]) -> Iterator[tuple[str, ...]]:
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        path = Path(folder) / "bars"

        def row(title: str) -> tuple[str, ...]:
            return title, f"{path.stat().st_size / 1e6:,.0f}", *fresh.submit(measure, str(path)).result()

        yield "EURUSD, bundled", "", *fresh.submit(measure, "EURUSD").result()
        for form in FORMS:
            for rows in sizes:
                fresh.submit(write_bars, path, rows, form).result()
                yield row(form)
        for form in FORMS[:2]:
            write_oversized(path, form)
            yield row(f"{form}, twice the limit")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", type=int, default=[1_000_000, 10_000_000])
    print_table(("File", "MB", "Rows", "CPU seconds", "Peak MB"), results(parser.parse_args().rows))
