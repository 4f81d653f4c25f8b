"""How good the searches are: the training loss that each reaches on planted series, on the same budget."""

from functools import cache
from typing import NamedTuple

import numpy as np

import evofx
from benchmarks.planted import drawn, planted
from benchmarks.speed_series import STEPS
from benchmarks.tables import print_table
from evofx.arrays import Floats
from evofx.networks import RBF, BinaryElman, Elman, Network
from evofx.search import SEARCHES, Search

_COMPARED = [name for name in SEARCHES if name != "cma"]  # whose steps run in Python
_SEEDS = range(6)


class Trial(NamedTuple):
    network: Network
    columns: tuple[int, ...]
    """Of the index's last return, and the rate's last two."""
    evaluations: int
    penalty: float
    family: str


TRIALS = {
    "Elman 2-4-1": Trial(Elman(4), (0, 1), 1_280, 0.005, "recurrent"),
    "Elman 2-10-1": Trial(Elman(10), (0, 1), 25_600, 0, "recurrent"),
    "RBF 1-8-1": Trial(RBF(8), (1,), 1_920, 0.005, "wiggly"),
    "RBF 3-5-1": Trial(RBF(5), (0, 1, 2), 20_000, 0, "tanh"),
    "binary 2-4-1": Trial(BinaryElman(4), (0, 1), 19_200, 0, "automaton"),
    "binary 2-8-1": Trial(BinaryElman(8), (0, 1), 30_000, 0, "automaton"),
}


def quality() -> None:
    rows = (
        [title, f"{trial.evaluations:,}", *(f"{_mean_loss(trial, SEARCHES[name]()):.4f}" for name in _COMPARED)]
        for title, trial in TRIALS.items()
    )
    print_table(["Network", "Evaluations", *(f"`{name}`" for name in _COMPARED)], rows)


def _mean_loss(trial: Trial, search: Search) -> float:
    def loss(seed: int) -> float:
        x, y = _series(trial.family, seed)
        options = {"evaluations": trial.evaluations, "penalty": trial.penalty, "seed": seed}
        return evofx.evolve(trial.network, search, x[:, trial.columns], y, **options).loss

    return float(np.mean([loss(seed) for seed in _SEEDS]))


@cache
def _series(family: str, seed: int) -> tuple[Floats, Floats]:
    prices = planted(drawn(family, seed), seed, days=STEPS + 3)[["index", "rate"]].to_numpy()
    returns = np.diff(np.log(prices), axis=0)
    index, rate = (returns / returns.std(axis=0)).T
    return np.column_stack([index[1:-1], rate[1:-1], rate[:-2]]), rate[2:]
