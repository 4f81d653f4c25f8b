"""What `evolve` needs of a search."""

from typing import Any, Protocol

import numpy as np

from evofx.arrays import Floats, Singles
from evofx.errors import InputError
from evofx.networks import Genome

LOOKAHEAD = 512
"""The most trials that a sequential search is asked for at once."""
MAX_POPULATION = 10_000
MAX_POPULATION_GENES = 50_000_000


class Search(Protocol):
    """Settings, and the steps of a method. All that changes during a run lives in the state that `begin` returns.

    To be resumable, a state is made of arrays, numbers and NumPy generators, held in named tuples or attributes.
    A search may have a `population`, the number of candidates in each ask, to which a kernel then fits its layout.
    """

    def begin(self, genome: Genome, rng: np.random.Generator) -> Any: ...

    def ask(self, state: Any, limit: int, /) -> Singles:
        """The next candidates, (n, genome.size). A sequential search gives at most `limit`; others may ignore it."""
        ...

    def tell(self, state: Any, candidates: Singles, losses: Floats, /) -> int | None:
        """Learn from the losses of all that was asked, leaving both arrays as they are.

        A sequential search returns how many candidates it got through; the rest are discarded and not counted.
        """
        ...

    def forget(self, state: Any, /) -> None:
        """The data have changed: drop every remembered loss, and ask for the survivors again."""
        ...


def require_room(population: int, genome: Genome) -> None:
    if population * genome.size > MAX_POPULATION_GENES:
        raise InputError(
            f"{population:,} candidates of {genome.size:,} genes are over the limit of {MAX_POPULATION_GENES:,} genes "
            "in all. Use a smaller population or network."
        )
