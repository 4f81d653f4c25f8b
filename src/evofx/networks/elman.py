"""The real-valued Elman network."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evofx.arrays import Floats, Singles
from evofx.errors import require_count
from evofx.networks import elman_kernel
from evofx.networks.checks import checked_genes, require_inputs
from evofx.networks.genome import Genome
from evofx.networks.network import MAX_HIDDEN, Scorer, kernel_forecasts
from evofx.networks.problem import Problem


class ElmanWeights(NamedTuple):
    input: Floats
    """(hidden, inputs)"""
    recurrent: Floats
    """(hidden, hidden); row j feeds unit j."""
    bias: Floats
    output: Floats
    output_bias: Floats


@dataclass(frozen=True)
class Elman:
    """h = tanh(input @ x + recurrent @ h + bias), from h = 0; the forecast is output @ h + output_bias.

    Genes: each unit's bias, input weights, recurrent weights and output weight, unit by unit; then the output bias.
    """

    hidden: int = 10

    def __post_init__(self) -> None:
        require_count("hidden", self.hidden, 1, MAX_HIDDEN)

    def genome(self, inputs: int) -> Genome:
        require_inputs(inputs)

        def genes(bias: float, input: float, recurrent: float, output: float, output_bias: float) -> Floats:
            unit = [bias, *[input] * inputs, *[recurrent] * self.hidden, output]
            return np.append(np.tile(unit, self.hidden), output_bias)

        spread = self.hidden**-0.5
        scale = genes(0.5, 0.7 * inputs**-0.5, 0.3 * spread, 0.3 * spread, 0.1)
        return Genome.of(self._size(inputs), low=-20, high=20, scale=scale, penalty=genes(1, 1, 4, 1, 1))

    def unpack(self, genes: ArrayLike, inputs: int) -> ElmanWeights:
        values = self._checked(genes, inputs).astype(np.float64)
        units = values[..., :-1].reshape(*values.shape[:-1], self.hidden, -1)
        recurrent = units[..., 1 + inputs : -1]
        return ElmanWeights(units[..., 1 : 1 + inputs], recurrent, units[..., 0], units[..., -1], values[..., -1])

    def predict(self, genes: ArrayLike, x: ArrayLike, resets: ArrayLike | None = None) -> Floats:
        """Forecasts (steps,) from genes (size,), or (n, steps) from (n, size)."""
        return kernel_forecasts(self.scorer, self._checked, genes, x, resets)

    def scorer(self, problem: Problem) -> Scorer:
        return elman_kernel.scorer(self.hidden, problem)

    def _checked(self, genes: ArrayLike, inputs: int) -> Singles:
        return checked_genes(genes, self._size(inputs), inputs)

    def _size(self, inputs: int) -> int:
        return self.hidden * (inputs + self.hidden + 2) + 1
