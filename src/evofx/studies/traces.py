"""The article's worked examples of its binary network, as epoch:loss, run on our own network and searches."""

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.data import align, load
from evofx.models.signals import directions
from evofx.networks import BinaryElman
from evofx.search import Greedy, Kicked, Search, evolve
from evofx.studies.study import PAIR, Finding

NETWORK = BinaryElman(hidden=4)


def published_traces() -> Finding:
    march = directions(align(load(PAIR), start="2015-03-02", end="2015-03-20").returns[1:])  # D(1) to D(14)
    repeated = np.resize(march[:13], 41)
    kicked = _trace(Kicked(glibc_seed=1), repeated, 100_000)
    runs = {
        "Zero weights, i = 3..11": ("2 misses, at i = 7 and 10", _misses_of_zero_weights(march[2:12], first=3)),
        "Greedy, i = 1..13, 10,000 epochs": (
            "0:4, 11:3, 368:2, 1721:1",
            ", ".join(_trace(Greedy(glibc_seed=1), march, 10_000)),
        ),
        "Greedy, i = 1..40 of the first 13 repeated, 100,000 epochs": (
            "0:9, 167:6, 13655:4, 22337:3",
            ", ".join(_trace(Greedy(glibc_seed=1), repeated, 100_000)),
        ),
        "The annealing variant on the same data: its start": (
            "0:9, 167:6, 5000:17, 5001:15, 5002:9, 5054:6, 6378:3",
            ", ".join(kicked[:7]),
        ),
        "The annealing variant: its end": ("95000:18, 95001:9, 95548:8, 97518:6", ", ".join(kicked[-4:])),
    }
    table = pd.DataFrame.from_dict(runs, orient="index", columns=["published", "evofx"])
    return Finding(
        "The published traces",
        "The article trains on the directions of EUR/USD in March 2015, and prints each epoch:loss that it keeps. "
        "Its figures need 4 hidden units (its listing says 3) and glibc's rand() from seed 1.",
        table,
        f"{(table.published == table.evofx).sum()} of {len(table)} match exactly.",
    )


def _trace(search: Search, moves: Floats, epochs: int) -> list[str]:
    fit = evolve(NETWORK, search, moves[:-1, None], moves[1:], evaluations=epochs)
    return [f"{epoch}:{round(share * (len(moves) - 1))}" for epoch, share in fit.trace]


def _misses_of_zero_weights(moves: Floats, first: int) -> str:
    calls = NETWORK.predict(np.zeros(NETWORK.genome(1).size), moves[:-1, None])
    missed = first + np.flatnonzero(calls != moves[1:])
    return f"{len(missed)} misses, at i = {' and '.join(map(str, missed))}"
