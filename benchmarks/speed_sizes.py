"""Looking for cliffs: whole searches at other sizes, in genes times steps a second."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import evofx
from benchmarks.speed_series import STEPS, noise
from benchmarks.tables import print_table
from benchmarks.timing import alternately
from evofx.networks import RBF, BinaryElman, Elman, Profit
from evofx.search import Annealing, MirroredES, Search

_NETWORKS = {Elman: (MirroredES(), 1e9), RBF: (MirroredES(), 5e8), BinaryElman: (Annealing(), 2e9)}
"""The search, and how many gene-steps to time."""
_USUAL = {"hidden": 4, "inputs": 2, "steps": STEPS, "loss": None}
_CHANGES = {
    "nothing": {},
    **{f"{hidden} units": {"hidden": hidden} for hidden in (8, 16, 64)},
    **{f"{inputs} inputs": {"inputs": inputs} for inputs in (3, 5, 20)},
    **{f"{steps:,} steps": {"steps": steps} for steps in (100, 50_000, 10**6)},
    "`loss=Profit(0.1)`": {"loss": Profit(0.1)},
}


def sizes() -> None:
    def rows() -> Iterator[list[str]]:
        for title, change in _CHANGES.items():
            yield [title, *(f"{_rate(kind, *rest, **_USUAL | change) / 1e9:,.0f}" for kind, rest in _NETWORKS.items())]

    print_table(["Changed", *(kind.__name__ for kind in _NETWORKS)], rows())


def _rate(kind: type, search: Search, work: float, hidden: int, inputs: int, steps: int, loss: Profit | None) -> float:
    network, (x, y) = kind(hidden), noise(steps, inputs)
    each = network.genome(inputs).size * steps
    evaluations = 32 * max(round(work / each / 32), int(work / 2e8))
    run = partial(evofx.evolve, network, search, x, y, loss=loss, weights=np.abs(y), evaluations=evaluations)
    return each * evaluations / alternately(run, repeats=2)[0]
