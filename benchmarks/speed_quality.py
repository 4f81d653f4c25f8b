"""How good the searches are: the training loss that each reaches on planted series, on the same budget."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

import evofx
from benchmarks.planted import RULES, planted
from benchmarks.speed_tools import STEPS
from benchmarks.tables import print_table
from evofx.arrays import Floats
from evofx.networks import RBF, BinaryElman, Elman, Network
from evofx.search import SEARCHES, Search

_COMPARED = [name for name in SEARCHES if name != "cma"]  # which would take minutes


class Trial(NamedTuple):
    network: Network
    columns: tuple[int, ...]
    """Of the index's last return, and the rate's last two."""
    evaluations: int
    penalty: float
    rules: tuple[str, ...]
    """None that a default was chosen on."""


TRIALS = {
    "Elman 2-4-1": Trial(Elman(4), (0, 1), 6_400, 0.005, ("gate", "two-causes", "latch")),
    "Elman 2-10-1": Trial(Elman(10), (0, 1), 25_600, 0, ("gate", "echo")),
    "RBF 1-3-1": Trial(RBF(3), (1,), 4_000, 0.005, ("latch", "vote")),
    "RBF 3-5-1": Trial(RBF(5), (0, 1, 2), 20_000, 0, ("two-causes", "vote")),
    "binary 1-4-1": Trial(BinaryElman(4), (1,), 8_000, 0, ("vote", "echo", "far-parity")),
    "binary 2-8-1": Trial(BinaryElman(8), (0, 1), 30_000, 0, ("vote", "echo", "gate")),
}


def quality() -> None:
    def rows() -> Iterator[list[str]]:
        for title, trial in TRIALS.items():
            losses = (_mean_loss(trial, SEARCHES[name]()) for name in _COMPARED)
            yield [title, f"{trial.evaluations:,}", *(f"{loss:.4f}" for loss in losses)]

    print_table(["Network", "Evaluations", *(f"`{name}`" for name in _COMPARED)], rows())


def _mean_loss(trial: Trial, search: Search) -> float:
    def loss(rule: str, seed: int) -> float:
        x, y = _series(rule, seed)
        options: dict[str, Any] = {"evaluations": trial.evaluations, "penalty": trial.penalty, "seed": seed}
        return evofx.evolve(trial.network, search, x[:, trial.columns], y, **options).loss

    return float(np.mean([loss(rule, seed) for rule in trial.rules for seed in range(4)]))


@cache
def _series(rule: str, seed: int) -> tuple[Floats, Floats]:
    returns = np.diff(np.log(planted(RULES[rule], seed, days=STEPS + 3)[["index", "rate"]].to_numpy()), axis=0)
    index, rate = (returns / returns.std(axis=0)).T
    return np.column_stack([index[1:-1], rate[1:-1], rate[:-2]]), rate[2:]
