"""Looking for cliffs: whole searches at other sizes, in genes times steps a second."""

from collections.abc import Iterator
from functools import partial

import evofx
from benchmarks.speed_tools import STEPS, alternately, noise
from benchmarks.tables import print_table
from evofx.networks import RBF, BinaryElman, Elman
from evofx.search import Annealing, Diploid, Genetic, Greedy, Search, SeparableCMA

_NETWORKS = {Elman: (10, 2, Genetic(256), 4e9), RBF: (5, 3, Genetic(256), 1.5e9), BinaryElman: (4, 1, Greedy(), 1e10)}
"""The usual units, inputs and search, and how many gene-steps to time."""
_CHANGES = {
    "as in the race": {},
    **{f"units: {hidden}": {"hidden": hidden} for hidden in (1, 8, 16, 50, 128)},
    **{f"inputs: {inputs}": {"inputs": inputs} for inputs in (1, 7, 20)},
    **{f"steps: {steps:,}": {"steps": steps} for steps in (100, 10**6)},
    **{f"`Genetic({size})`": {"search": Genetic(size)} for size in (7, 101)},
    "`Diploid()`": {"search": Diploid()},
    "`SeparableCMA()`": {"search": SeparableCMA()},
    "`Annealing()`": {"search": Annealing()},
}


def sizes() -> None:
    def rows() -> Iterator[list[str]]:
        for title, change in _CHANGES.items():
            cells = []
            for kind, (hidden, inputs, search, work) in _NETWORKS.items():
                usual = {"hidden": hidden, "inputs": inputs, "search": search, "steps": STEPS}
                cells.append(f"{_rate(kind, work, **usual | change) / 1e9:.0f}")
            yield [title, *cells]

    print_table(["Billion gene-steps/s", *(kind.__name__ for kind in _NETWORKS)], rows())


def _rate(kind: type, work: float, hidden: int, inputs: int, search: Search, steps: int) -> float:
    network = kind(hidden)
    each = network.genome(inputs).size * steps
    evaluations = 256 * max(round(work / each / 256), 1) if steps > STEPS else max(int(work / each), 768)
    run = partial(evofx.evolve, network, search, *noise(steps, inputs), evaluations=evaluations)
    return each * evaluations / alternately(run, repeats=1 if steps > STEPS else 2)[0]
