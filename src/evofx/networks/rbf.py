"""The radial-basis network."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evofx.arrays import Floats, Singles
from evofx.errors import require_count
from evofx.networks import rbf_kernel
from evofx.networks.checks import checked_genes, require_inputs
from evofx.networks.genome import Genome
from evofx.networks.network import MAX_HIDDEN, Scorer, kernel_forecasts
from evofx.networks.problem import Problem


class RBFWeights(NamedTuple):
    width: Floats
    """(inputs, hidden)"""
    centre: Floats
    """(inputs, hidden)"""
    output: Floats
    """(hidden,)"""


@dataclass(frozen=True)
class RBF:
    """output = sum over j of w[j] * sum over i of exp(-(x[i] - centre[i, j])² / (2 width[i, j]²)).

    Genes: a (width, centre) pair for each unit, input by input; then w.
    """

    hidden: int = 5

    def __post_init__(self) -> None:
        require_count("hidden", self.hidden, 1, MAX_HIDDEN)

    def genome(self, inputs: int) -> Genome:
        require_inputs(inputs)

        def genes(width: float, centre: float, output: float) -> list[float]:
            return [width, centre] * (inputs * self.hidden) + [output] * self.hidden

        return Genome.of(
            self._size(inputs),
            low=genes(0.05, -10, -20),
            high=genes(10, 10, 20),
            origin=genes(1, 0, 0),
            scale=genes(0.4, 1, 0.5 / (inputs * self.hidden) ** 0.5),
            penalty=genes(0.5, 0.05, 1),
        )

    def unpack(self, genes: ArrayLike, inputs: int) -> RBFWeights:
        values = self._checked(genes, inputs).astype(np.float64)
        pairs = values[..., : -self.hidden].reshape(*values.shape[:-1], inputs, self.hidden, 2)
        return RBFWeights(pairs[..., 0], pairs[..., 1], values[..., -self.hidden :])

    def predict(self, genes: ArrayLike, x: ArrayLike, resets: ArrayLike | None = None) -> Floats:
        """Forecasts (steps,) from genes (size,), or (n, steps) from (n, size)."""
        return kernel_forecasts(self.scorer, self._checked, genes, x, resets)

    def scorer(self, problem: Problem) -> Scorer:
        return rbf_kernel.scorer(self.hidden, problem)

    def _checked(self, genes: ArrayLike, inputs: int) -> Singles:
        return checked_genes(genes, self._size(inputs), inputs)

    def _size(self, inputs: int) -> int:
        return self.hidden * (2 * inputs + 1)
