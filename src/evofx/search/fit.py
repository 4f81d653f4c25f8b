"""The result of a search."""

from dataclasses import dataclass, field, is_dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evofx.arrays import Floats, Integers
from evofx.networks import Network
from evofx.networks.problem import Problem
from evofx.search.logbook import DIVERSITY, EVALUATIONS, LOSS, Logbook, diversity
from evofx.search.loop import Batch, Penalty
from evofx.search.protocol import Search
from evofx.search.saving import SavedState, digest, sealed


class Convergence(NamedTuple):
    """At most 65 moments, spread over the run; the last is its end."""

    evaluations: Integers
    loss: Floats
    """The best so far."""
    diversity: Floats
    """The spread of the generation just scored: about 1 for a random start, and 0 when all are alike."""
    genes: Floats
    """(moments, size): the champion so far."""


class Snapshot(NamedTuple):
    """All that a search needs to go on."""

    state: Any
    logbook: Logbook
    batch: Batch


SAVED_AS = ("search", "ledger", "batch")
"""The parts of a snapshot. These names and those of the parts' fields are in model files, so they never change."""


class Conditions(NamedTuple):
    """What a search ran on. It is described and hashed only for a state that is saved or resumed."""

    network: Network
    search: Search
    problem: Problem
    penalty: Penalty
    built_in_loss: bool

    @property
    def description(self) -> str:
        """The network and search, which a later run must share."""
        sizes = f"{self.problem.x.shape[1]} input(s) and {len(self.penalty.origin)} genes"
        return f"{_describe(self.search)} on {_describe(self.network)} with {sizes}"

    @property
    def fingerprint(self) -> str:
        """Of what the losses were measured on."""
        *series, costs = self.problem
        return digest(*series, self.penalty.weights, self.built_in_loss, *[costs] * (len(costs) > 0))


def _describe(settings: object) -> str:
    name = type(settings).__name__
    if not is_dataclass(settings):
        return name
    plain = {key: value for key, value in getattr(settings, "__dict__", {}).items() if np.isscalar(value)}
    return f"{name}({', '.join(f'{key}={value!s}' for key, value in plain.items())})"


@dataclass(frozen=True, eq=False)
class Champion:
    network: Network
    genes: Floats = field(repr=False)
    loss: float
    """On the training data, with the penalty."""

    def predict(self, x: ArrayLike, resets: ArrayLike | None = None) -> Floats:
        """One forecast for each row of x, from that row and earlier ones."""
        forecasts: Floats = np.asarray(self.network.predict(self.genes[None], x, resets))[0]
        return forecasts


@dataclass(frozen=True, eq=False)
class Fit(Champion):
    """The best network that a search ever scored, and how the search went."""

    search: Search
    evaluations: int
    """Candidates scored on these data, including those of a resumed run."""
    _conditions: Conditions = field(repr=False)
    _end: Snapshot = field(repr=False)

    @cached_property
    def champions(self) -> tuple[Champion, ...]:
        """Up to five networks, best first, no two with the same loss."""
        pairs = zip(self._end.logbook.champions.astype(np.float64), self._end.logbook.losses.tolist(), strict=True)
        return tuple(Champion(self.network, genes, loss) for genes, loss in pairs if loss < np.inf)

    @cached_property
    def history(self) -> Convergence:
        logbook = self._end.logbook
        marks, genes = logbook.marks[: logbook.marked[0]], logbook.marked_genes[: logbook.marked[0]]
        earlier = marks[:, EVALUATIONS] < self.evaluations
        end = self.evaluations, self.loss, diversity(logbook, self._end.batch.candidates)
        marks, all_genes = np.vstack([marks[earlier], end]), np.vstack([genes[earlier], self.genes])
        return Convergence(marks[:, EVALUATIONS].astype(np.int64), marks[:, LOSS], marks[:, DIVERSITY], all_genes)

    @property
    def trace(self) -> tuple[tuple[int, float], ...]:
        """The (epoch, loss) of each trial that Greedy or Kicked kept: the first 2,047 and the last. Otherwise empty."""
        return tuple(self.search.trace(self._end.state)) if hasattr(self.search, "trace") else ()

    @cached_property
    def state(self) -> SavedState:
        """Plain arrays for `evolve(..., start=state)`."""
        parts = dict(zip(SAVED_AS, self._end, strict=True))
        return sealed(setup=self._conditions.description, data=self._conditions.fingerprint, **parts)
