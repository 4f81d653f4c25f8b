"""What `evolve` needs of a network."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from numpy.typing import ArrayLike

from evofx.arrays import Floats, Singles
from evofx.networks.genome import Genome

MAX_HIDDEN = 256


class Network(Protocol):
    """Any object with these two methods can be evolved.

    It may also have `default_loss`, the name of a built-in loss, and `scorer(task) -> Scorer`, a faster way to that
    loss than through `predict`.
    """

    def genome(self, inputs: int) -> Genome: ...

    def predict(self, genes: ArrayLike, x: ArrayLike, resets: ArrayLike | None = None) -> Floats:
        """Forecasts (candidates, steps) from genes (candidates, size) and x (steps, inputs).

        A forecast depends on its own row of x and earlier ones. The state restarts before each step flagged in resets.
        """
        ...


class Scorer(NamedTuple):
    """`score(work, candidates, losses)` writes each candidate's loss on the task that `work` was prepared for."""

    score: Callable[[Any, Singles, Floats], None]
    work: Any
    batch: int
    """How many candidates a sequential search should try at once."""
