"""Searches for a network's weights, and `evolve`, the loop that runs any of them."""

from evofx.search.annealing import Annealing
from evofx.search.cma import CMA
from evofx.search.diploid import Diploid, Haploid
from evofx.search.evolution import evolve
from evofx.search.fit import Champion, Convergence, Fit
from evofx.search.genetic import Genetic
from evofx.search.greedy import Greedy, Kicked
from evofx.search.mirrored import MirroredES
from evofx.search.protocol import Search
from evofx.search.separable import SeparableCMA

SEARCHES: dict[str, type[Search]] = {
    "greedy": Greedy,
    "annealing": Annealing,
    "kicked": Kicked,
    "genetic": Genetic,
    "diploid": Diploid,
    "haploid": Haploid,
    "cma": CMA,
    "separable-cma": SeparableCMA,
    "mirrored-es": MirroredES,
}

__all__ = [
    "CMA",
    "SEARCHES",
    "Annealing",
    "Champion",
    "Convergence",
    "Diploid",
    "Fit",
    "Genetic",
    "Greedy",
    "Haploid",
    "Kicked",
    "MirroredES",
    "Search",
    "SeparableCMA",
    "evolve",
]
