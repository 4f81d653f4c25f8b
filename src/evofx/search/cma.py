"""CMA-ES, from the cmaes library, in units of each gene's starting scale."""

from dataclasses import dataclass
from functools import cache
from typing import Any, cast

import numpy as np
from threadpoolctl import ThreadpoolController

from evofx.arrays import Floats, Singles
from evofx.errors import require_count, require_number
from evofx.networks import Genome
from evofx.search.draws import feasible
from evofx.search.protocol import MAX_POPULATION, require_room
from evofx.search.separable import SeparableCMA, SeparableState

_MOST_GENES_WITH_COVARIANCE = 64


@cache
def _blas() -> Any:
    """To be held to one thread: on matrices this small, more make a busy machine over ten times slower."""
    return ThreadpoolController().select(user_api="blas")


@dataclass
class CMAState:
    genome: Genome
    rng: np.random.Generator
    optimizer: Any
    points: Floats
    """The last sample, before it was scaled, rounded and bounded."""


@dataclass(frozen=True)
class CMA:
    """CMA-ES from the origin, with a first step of `step` starting scales; it restarts once it has converged.

    Beyond 64 genes it runs `SeparableCMA`, since the whole covariance costs the cube of their number.
    """

    population: int = 32
    step: float = 0.5

    def __post_init__(self) -> None:
        require_count("population", self.population, 4, MAX_POPULATION)
        require_number("step", self.step, 1e-6, 100)

    def begin(self, genome: Genome, rng: np.random.Generator) -> CMAState | SeparableState:
        if genome.size > _MOST_GENES_WITH_COVARIANCE:
            return SeparableCMA(self.population, self.step).begin(genome, rng)
        require_room(self.population * genome.size, genome)
        points = np.zeros((self.population, genome.size))
        return CMAState(genome, rng, self._optimizer(np.zeros(genome.size)), points)

    def ask(self, state: CMAState | SeparableState, limit: int) -> Singles:
        if isinstance(state, SeparableState):
            return cast(Singles, SeparableCMA.ask(state, limit))
        # The library cannot save its generator, so each generation seeds it from ours.
        state.optimizer.reseed_rng(int(state.rng.integers(2**32)))
        with _blas().limit(limits=1):
            state.points = np.array([state.optimizer.ask() for _ in range(self.population)])
        return feasible(state.genome, state.genome.origin + state.genome.scale * state.points)

    def tell(self, state: CMAState | SeparableState, candidates: Singles, losses: Floats) -> None:
        if isinstance(state, SeparableState):
            SeparableCMA.tell(state, candidates, losses)
            return
        with _blas().limit(limits=1):
            state.optimizer.tell(list(zip(state.points, np.minimum(losses, 1e300), strict=True)))
            if state.optimizer.should_stop():
                state.optimizer = self._optimizer(state.rng.standard_normal(state.genome.size))

    def forget(self, state: CMAState | SeparableState) -> None:
        if isinstance(state, SeparableState):
            SeparableCMA().forget(state)
        else:
            state.optimizer = self._optimizer(state.points.mean(axis=0))

    def _optimizer(self, mean: Floats) -> Any:
        import cmaes  # slow to import

        return cmaes.CMA(mean, float(self.step), population_size=int(self.population), seed=0)
