"""The small searches that `evofx evaluate` runs by the thousand, and what it costs to start them."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from tempfile import TemporaryDirectory

import numpy as np

import evofx
from benchmarks.speed_tools import STEPS, alternately, noise
from benchmarks.tables import print_table
from evofx.models.committee.recipes import RECIPES

_RUNS = 60
_FIRST_SEARCHES = """
import time
import numpy as np
from evofx.networks import RBF, BinaryElman, Elman
from evofx.search import Annealing, Diploid, Genetic, evolve
imported, x = time.process_time(), np.arange(9.0)
for network, search in (BinaryElman(4), Annealing()), (Elman(4), Genetic()), (RBF(4), Diploid()):
    fit = evolve(network, search, x, x, evaluations=1)
    fit.predict(x), fit.history
print(f"{imported:.2f} s", f"{time.process_time() - imported:.2f} s", sep=",")
"""


def small() -> None:
    print_table(["Network", "Loss", "Evaluations", "Whole search", "Of which set-up", "Two threads"], _rows())


def _rows() -> Iterator[list[str]]:
    x, y = noise(STEPS, 2)
    seen = np.arange(STEPS) // 10 % 4 > 0
    for name, recipe in RECIPES.items():
        training = recipe.member
        options = {"weights": seen * np.abs(y)} if recipe.signs_only else {"weights": seen, "penalty": 1 / STEPS}
        run = partial(
            evofx.evolve, recipe.build(training.hidden), training.search, x[:, : recipe.widest_view], **options
        )
        for loss in ["misses"] if recipe.signs_only else ["squared", "qlike"]:
            search = partial(run, y**2 if loss == "qlike" else y, loss=loss, evaluations=training.evaluations)
            seconds = alternately(search, partial(search, evaluations=1), repeats=30)
            times = (f"{1000 * each:.2f} ms" for each in seconds)
            yield [f"`{name}`", loss, f"{training.evaluations:,}", *times, f"{_gain_of_two_threads(search):.2f}x"]


def _gain_of_two_threads(search: Callable[[], object]) -> float:
    def wall_seconds(threads: int) -> float:
        with ThreadPoolExecutor(threads, initializer=_pin, initargs=(count(),)) as pool:
            began = time.perf_counter()
            list(pool.map(lambda _: search(), range(_RUNS)))
            return time.perf_counter() - began

    one, two = np.min([(wall_seconds(1), wall_seconds(2)) for _ in range(5)], axis=0)
    return float(one / two)


def _pin(cores: Iterator[int]) -> None:
    """Each thread gets a core of its own."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {next(cores) % (os.cpu_count() or 1)})


def start() -> None:
    with TemporaryDirectory() as folder:
        command, environment = [sys.executable, "-c", _FIRST_SEARCHES], os.environ | {"NUMBA_CACHE_DIR": folder}
        rows = (
            [cache, *subprocess.check_output(command, env=environment, text=True).strip().split(",")]
            for cache in ("empty", "full")
        )
        print_table(["Cache", "Import", "First search of all three networks"], rows)
