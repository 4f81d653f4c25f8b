"""What a search may know of a network: its genes, as data."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evofx.arrays import Flags, Singles
from evofx.errors import InputError, require_count

MAX_GENES = 100_000


class Genome(NamedTuple):
    """One entry a gene in each array. Build one with `Genome.of`."""

    low: Singles
    high: Singles
    origin: Singles
    """The neutral value: searches start at or around it, and the penalty pulls toward it."""
    scale: Singles
    """How far from the origin a starting value typically lies."""
    integer: Flags
    accumulates: Flags
    """Whether the greedy search adds its draw to the kept value, rather than replacing it."""
    penalty: Singles
    """The weight of (gene - origin)² in the penalty."""

    @property
    def size(self) -> int:
        return len(self.low)

    @classmethod
    def of(
        cls,
        size: int,
        *,
        low: ArrayLike = -10.0,
        high: ArrayLike = 10.0,
        origin: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        integer: ArrayLike = False,
        accumulates: ArrayLike = True,
        penalty: ArrayLike = 1.0,
    ) -> "Genome":
        """A genome of `size` genes; each setting is one value for all, or one a gene."""
        require_count("The number of genes", size, 1, MAX_GENES)
        try:
            low, high, origin, scale, penalty = (
                np.full(size, v, np.float32) for v in (low, high, origin, scale, penalty)
            )
            integer, accumulates = np.full(size, integer, bool), np.full(size, accumulates, bool)
        except (TypeError, ValueError) as error:
            raise InputError(f"Each setting of a genome must be one number or {size} of them.") from error
        finite = np.isfinite([low, high, scale, penalty]).all()
        if not finite or not np.all((low <= origin) & (origin <= high) & (scale > 0) & (penalty >= 0)):
            raise InputError("A genome needs finite settings with low <= origin <= high, scale > 0 and penalty >= 0.")
        if (np.array([low, high, origin])[:, integer] % 1).any():
            raise InputError("The bounds and origin of an integer gene must be whole numbers.")
        return cls(low, high, origin, scale, integer, accumulates, penalty)
