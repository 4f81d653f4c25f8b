"""The binary Elman network: whole-number weights, and units that are +1 or -1."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evofx.arrays import Floats, Integers, Singles
from evofx.errors import InputError, require_count
from evofx.networks import automaton_kernel, binary_kernel
from evofx.networks.checks import checked_genes, require_inputs
from evofx.networks.genome import Genome
from evofx.networks.network import Scorer, kernel_forecasts
from evofx.networks.problem import Problem

_LARGEST_INPUT_WEIGHT = 10_000


class BinaryWeights(NamedTuple):
    input: Integers
    """(hidden, inputs)"""
    recurrent: Integers
    """(hidden, hidden); row j feeds unit j."""
    output: Integers


@dataclass(frozen=True)
class BinaryElman:
    """h = sign(input @ sign(x) + recurrent @ h), from h = +1; the forecast is sign(output @ h). sign(0) is -1.

    Genes: each unit's input weights, recurrent weights and output weight, unit by unit. That is the order in which
    the published greedy search draws them. It leaves the last two kinds at -1, 0 or 1, and so does every search.
    """

    hidden: int = 4
    default_loss: ClassVar[str] = "misses"

    def __post_init__(self) -> None:
        require_count("hidden", self.hidden, 1, binary_kernel.MAX_UNITS)

    def genome(self, inputs: int) -> Genome:
        require_inputs(inputs)
        is_input = np.tile(np.arange(inputs + self.hidden + 1) < inputs, self.hidden)
        bound, scale = np.where(is_input, _LARGEST_INPUT_WEIGHT, 1), np.where(is_input, 1.5, 1)
        return Genome.of(len(bound), low=-bound, high=bound, scale=scale, integer=True, accumulates=is_input)

    def unpack(self, genes: ArrayLike, inputs: int) -> BinaryWeights:
        values = self._checked(genes, inputs).astype(np.int64)
        units = values.reshape(*values.shape[:-1], self.hidden, -1)
        return BinaryWeights(units[..., :inputs], units[..., inputs:-1], units[..., -1])

    def predict(self, genes: ArrayLike, x: ArrayLike, resets: ArrayLike | None = None) -> Floats:
        """Forecasts of +1 or -1: (steps,) from genes (size,), or (n, steps) from (n, size)."""
        return kernel_forecasts(self.scorer, self._checked, genes, x, resets)

    def scorer(self, problem: Problem) -> Scorer:
        if self.hidden <= automaton_kernel.MAX_UNITS and problem.x.shape[1] <= automaton_kernel.MAX_INPUTS:
            return automaton_kernel.scorer(self.hidden, problem)
        return binary_kernel.scorer(self.hidden, problem)

    def _checked(self, genes: ArrayLike, inputs: int) -> Singles:
        values = checked_genes(genes, self.hidden * (inputs + self.hidden + 1), inputs)
        sizes = np.abs(values).reshape(-1, inputs + self.hidden + 1)
        if (sizes % 1).any() or (sizes[:, :inputs] > _LARGEST_INPUT_WEIGHT).any() or (sizes[:, inputs:] > 1).any():
            raise InputError(
                f"A binary network's input weights are whole numbers within ±{_LARGEST_INPUT_WEIGHT:,}, "
                "and its other weights are -1, 0 or 1."
            )
        return values
