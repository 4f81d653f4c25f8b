"""What a committee learns from: plain arrays, and what is expected of each input before any outcome is seen."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from evofx.arrays import Flags, Floats, Integers, Singles
from evofx.targets.objective import Objective


class View(NamedTuple):
    """A few columns of the inputs, and the log of the prior chance that a pattern, if there is one, lies in them.

    With `remembered`, the pattern is expected in what a network remembers of them.
    """

    columns: tuple[int, ...]
    log_prior: float
    remembered: bool = False


@dataclass(frozen=True, eq=False)
class Traits:
    """Each array has a value for each column of the inputs."""

    prior: Floats
    """The chance that a pattern, if there is one, lies in the column. At 0 it is never screened."""
    period: Floats
    """The length of its cycle, in the column's standardised units; 0 if it is no cycle."""
    derived: Flags
    """Whether it only sums up other columns."""
    latest: Integers
    """The column that holds the newest step of the same series."""
    waves: dict[int, tuple[int, ...]] = field(default_factory=dict)
    """For a cycle, the columns of its sines and cosines, if it has them."""
    memories: tuple[View, ...] = ()
    """The views whose past is worth a search of its own, the likeliest first."""

    @classmethod
    def alike(cls, columns: int) -> Self:
        """For inputs of which nothing is known."""
        return cls(np.full(columns, 1 / columns), np.zeros(columns), np.zeros(columns, bool), np.arange(columns))


@dataclass(frozen=True, eq=False)
class Sample:
    """Consecutive rows of standardised inputs `x`, with the outcomes in `objective`.

    Nothing is learnt from a row that is not `counted`, though memory runs through it. Memory restarts at `resets`.
    Each outcome shares steps with the next `overlap - 1`, so that many rows are worth one independent case.
    `first_steps` are then, if known, each outcome's first step alone, on the same scale of about 1.
    """

    x: Singles
    objective: Objective
    traits: Traits
    counted: Flags
    resets: Flags
    overlap: int = 1
    first_steps: Floats | None = None

    def __len__(self) -> int:
        return len(self.x)

    def unexplained(self, objective: Objective) -> Floats:
        """What an objective on these rows has left to explain: 0 on the rows that do not count."""
        return np.where(self.counted, objective.unexplained, 0)

    def noise(self, unexplained: Floats) -> float:
        """The variance of one row, raised to allow for the overlap."""
        return self.overlap * float(unexplained @ unexplained) / max(int(self.counted.sum()), 1)

    def evidence(self, gains: Floats) -> float:
        """The log likelihood ratio for a positive mean gain: half its squared t statistic."""
        total = float(gains.sum())
        return total**2 / (2 * self.overlap * float(gains @ gains)) if total > 0 else 0.0


def probability(log_odds: float) -> float:
    return float(np.exp(-np.logaddexp(0, -log_odds)))
