"""What a committee expects of a network's weights before it sees any data."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from evofx.networks import Genome


class Expect(NamedTuple):
    """Of one kind of weight: its spread when a search starts, and what its square costs, in rows of squared error."""

    weights: str
    scale: float
    cost: float


Prior = tuple[Expect, ...]


@dataclass(frozen=True)
class WithPrior:
    """A network as a committee's search sees it. Weights that the prior leaves out are free."""

    network: Any
    prior: Prior

    def genome(self, inputs: int) -> Genome:
        return _genome(self, inputs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.network, name)


@cache
def _genome(shaped: WithPrior, inputs: int) -> Genome:
    genome: Genome = shaped.network.genome(inputs)
    scale, penalty = genome.scale.copy(), np.zeros_like(genome.penalty)
    for weights, spread, cost in shaped.prior:
        places = np.asarray(getattr(shaped.network.unpack(np.arange(genome.size), inputs), weights), dtype=int)
        scale[places], penalty[places] = spread, cost
    return genome._replace(scale=scale, penalty=penalty)
