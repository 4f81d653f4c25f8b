"""CMA-ES, from the cmaes library, in units of each gene's starting scale."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from evofx.arrays import Floats, Singles
from evofx.errors import require_count, require_number
from evofx.networks import Genome
from evofx.search.draws import feasible
from evofx.search.protocol import MAX_POPULATION, require_room

_MOST_GENES_WITH_COVARIANCE = 200


@cache
def _blas() -> Any:
    """To be held to one thread: on matrices this small, more make a busy machine over ten times slower."""
    return ThreadpoolController().select(user_api="blas")


@dataclass
class Cloud:
    genome: Genome
    rng: np.random.Generator
    optimizer: Any
    points: Floats
    """The last sample, before it was scaled, rounded and bounded."""


@dataclass(frozen=True)
class CMA:
    """CMA-ES from the origin, with a first step of `step` starting scales; it restarts once it has converged.

    Beyond 200 genes it learns only the diagonal of the covariance, since the whole costs the cube of their number.
    """

    population: int = 32
    step: float = 0.5

    def __post_init__(self) -> None:
        require_count("population", self.population, 4, MAX_POPULATION)
        require_number("step", self.step, 1e-6, 100)

    def begin(self, genome: Genome, rng: np.random.Generator) -> Cloud:
        require_room(self.population * (genome.size if genome.size <= _MOST_GENES_WITH_COVARIANCE else 1), genome)
        points = np.zeros((self.population, genome.size))
        return Cloud(genome, rng, self._optimizer(np.zeros(genome.size)), points)

    def ask(self, cloud: Cloud, limit: int) -> Singles:
        # The library cannot save its generator, so each generation seeds it from ours.
        cloud.optimizer.reseed_rng(int(cloud.rng.integers(2**32)))
        with _blas().limit(limits=1):
            cloud.points = np.array([cloud.optimizer.ask() for _ in range(self.population)])
        return feasible(cloud.genome, cloud.genome.origin + cloud.genome.scale * cloud.points)

    def tell(self, cloud: Cloud, candidates: Singles, losses: Floats) -> None:
        with _blas().limit(limits=1):
            cloud.optimizer.tell(list(zip(cloud.points, np.minimum(losses, 1e300), strict=True)))
            if cloud.optimizer.should_stop():
                cloud.optimizer = self._optimizer(cloud.rng.standard_normal(cloud.genome.size))

    def forget(self, cloud: Cloud) -> None:
        cloud.optimizer = self._optimizer(cloud.points.mean(axis=0))

    def _optimizer(self, mean: Floats) -> Any:
        import cmaes  # slow to import

        method = cmaes.CMA if len(mean) <= _MOST_GENES_WITH_COVARIANCE else cmaes.SepCMA
        return method(mean, float(self.step), population_size=int(self.population), seed=0)
