"""What a committee expects of a network's weights before it sees any data."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from evofx.networks import Genome


class Expect(NamedTuple):
    """Of one kind of weight: its spread when a search starts, and what its square costs, in rows of squared error.

    Both are measured from `centre`, if one is given in place of the network's own.
    """

    weights: str
    scale: float
    cost: float
    centre: float | None = None


Prior = tuple[Expect, ...]
_USUAL_SIZE = 0.2  # the deviation of the signal that priors are written for


def for_signal_of(size: float, prior: Prior) -> Prior:
    """Output weights are held in proportion to the signal expected, which is rounded so that genomes can be reused."""
    factor = float(2 ** (np.rint(2 * np.log2(np.clip(size / _USUAL_SIZE, 1 / 64, 8))) / 2))
    return tuple(
        each._replace(scale=each.scale * factor, cost=each.cost / factor**2) if "output" in each.weights else each
        for each in prior
    )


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
    origin, scale, penalty = genome.origin.copy(), genome.scale.copy(), np.zeros_like(genome.penalty)
    for weights, spread, cost, centre in shaped.prior:
        places = np.asarray(getattr(shaped.network.unpack(np.arange(genome.size), inputs), weights), dtype=int)
        scale[places], penalty[places] = spread, cost
        if centre is not None:
            origin[places] = centre
    return genome._replace(origin=origin, scale=scale, penalty=penalty)
