"""How 32 expressed bits become a number."""

import math

import numpy as np

from evofx.networks import Genome
from evofx.networks.compiling import inlined


@inlined
def from_gray(word: int, genome: Genome, gene: int, span: float) -> float:
    """Fixed point in Gray code, over `span` scales either side of the origin, or as much as the bounds allow."""
    level = np.int64(word)
    level ^= level >> 1
    level ^= level >> 2
    level ^= level >> 4
    level ^= level >> 8
    level ^= level >> 16
    reach, rounding = span * genome.scale[gene], 0.5 * genome.integer[gene]  # whole numbers get equal shares
    low = max(genome.low[gene] - rounding, genome.origin[gene] - reach)
    high = min(genome.high[gene] + rounding, genome.origin[gene] + reach)
    return float(low + (high - low) * (level + 0.5) * 2.0**-32)


@inlined
def from_ieee(word: int, genome: Genome, gene: int) -> float:
    """IEEE 754 single precision. NaN and infinity read as the origin; a gene that must be positive has no sign."""
    value = np.uint32(word).view(np.float32)
    if not math.isfinite(value):
        return float(genome.origin[gene])
    return float(abs(value) if genome.low[gene] > 0 else value)
