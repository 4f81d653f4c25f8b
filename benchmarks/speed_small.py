"""The small searches that `evofx evaluate` runs by the thousand, and what it costs to start them."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np

import evofx
from benchmarks.speed_series import STEPS, noise
from benchmarks.tables import print_table
from benchmarks.timing import alternately
from evofx.models.committee.priors import WithPrior
from evofx.models.committee.recipes import RECIPES

_FIRST_COMMAND = [
    sys.executable,
    "-m",
    "evofx",
    "evaluate",
    "EURUSD",
    "--from",
    "2025",
    "--to",
    "2025-06",
    "--jobs",
    "1",
]


def small() -> None:
    print_table(["Network", "Search", "Evaluations", "Whole search", "Of which set-up"], _rows())


def _rows() -> Iterator[list[str]]:
    seen = np.arange(STEPS) // 10 % 4 > 0
    for name, inputs in ("elman", 2), ("rbf", 1):
        recipe = RECIPES[name]
        network, training = WithPrior(recipe.build(recipe.member.hidden), recipe.prior), recipe.member
        run = partial(evofx.evolve, network, training.search, *noise(STEPS, inputs), weights=seen, penalty=1 / STEPS)
        search = partial(run, evaluations=training.evaluations)
        times = (f"{1000 * each:.2f} ms" for each in alternately(search, partial(run, evaluations=1), repeats=50))
        yield [f"`{name}`", f"`{type(training.search).__name__}`", f"{training.evaluations:,}", *times]


def start() -> None:
    def processor_seconds(folder: str) -> float:
        before = os.times()
        subprocess.run(_FIRST_COMMAND, env=os.environ | {"NUMBA_CACHE_DIR": folder}, capture_output=True, check=True)
        return os.times().children_user - before.children_user

    with TemporaryDirectory() as folder:
        print_table(["Cache", "Seconds"], ([cache, f"{processor_seconds(folder):.1f}"] for cache in ("empty", "full")))
