"""How 32 expressed bits become a number."""

import math

import numpy as np

from evofx.arrays import Singles
from evofx.compute.compiling import inlined
from evofx.networks import Genome

_LEVELS = 2**24  # as many as a float32 can tell apart


def gray_grid(genome: Genome, span: float) -> Singles:
    """Each gene's first level and the step between levels: `span` scales either side of its origin, within bounds."""
    reach, rounding = span * genome.scale, 0.5 * genome.integer  # whole numbers get equal shares
    low = np.maximum(genome.low - rounding, genome.origin - reach)
    step = (np.minimum(genome.high + rounding, genome.origin + reach) - low) / _LEVELS
    return np.array([low + step / 2, step], np.float32)


@inlined
def from_gray(word: int, grid: Singles, gene: int) -> float:
    """Fixed point in Gray code."""
    level = np.uint32(word) >> np.uint32(8)
    level ^= level >> np.uint32(1)
    level ^= level >> np.uint32(2)
    level ^= level >> np.uint32(4)
    level ^= level >> np.uint32(8)
    level ^= level >> np.uint32(16)
    value: float = grid[0, gene] + grid[1, gene] * np.float32(np.int32(level))
    return value


@inlined
def from_ieee(word: int, genome: Genome, gene: int) -> float:
    """IEEE 754 single precision. NaN and infinity read as the origin; a gene that must be positive has no sign."""
    value = np.uint32(word).view(np.float32)
    if not math.isfinite(value):
        return float(genome.origin[gene])
    return float(abs(value) if genome.low[gene] > 0 else value)
