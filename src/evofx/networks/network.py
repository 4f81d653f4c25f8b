"""What `evolve` needs of a network."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from evofx.arrays import Floats, Singles
from evofx.networks.checks import checked_series
from evofx.networks.genome import Genome
from evofx.networks.problem import Problem

MAX_HIDDEN = 256


class Network(Protocol):
    """Any object with these two methods can be evolved.

    It may also have `default_loss`, the name of a built-in loss, and `scorer(problem) -> Scorer`, a faster way to that
    loss than through `predict`.
    """

    def genome(self, inputs: int) -> Genome: ...

    def predict(self, genes: ArrayLike, x: ArrayLike, resets: ArrayLike | None = None) -> Floats:
        """Forecasts (candidates, steps) from genes (candidates, size) and x (steps, inputs).

        A forecast depends on its own row of x and earlier ones. The state restarts before each step flagged in resets.
        """
        ...


class Scorer(NamedTuple):
    """`score(work, candidates, losses)` writes each candidate's loss on the problem that `work` was prepared for."""

    score: Callable[[Any, Singles, Floats], None]
    work: Any
    batch: int
    """How many candidates a sequential search should try at once."""


def kernel_forecasts(
    scorer: Callable[[Problem], Scorer],
    checked: Callable[[ArrayLike, int], Singles],
    genes: ArrayLike,
    x: ArrayLike,
    resets: ArrayLike | None,
) -> Floats:
    """A built-in network's `predict`. It runs the kernel that scores, so the two cannot disagree."""
    series, flags = checked_series(x, resets)
    values = checked(genes, series.shape[1])
    candidates = np.atleast_2d(values)
    problem = Problem.forecasting(series, flags, len(candidates))
    if problem.forecasts.size:
        score, work, _ = scorer(problem)
        score(work, candidates, np.empty(len(candidates)))
    return problem.forecasts.astype(np.float64).reshape(*values.shape[:-1], len(series))
