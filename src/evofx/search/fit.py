"""The result of a search."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evofx.arrays import Floats, Integers
from evofx.networks import Network
from evofx.search.ledger import DIVERSITY, EVALUATIONS, LOSS, Ledger, diversity
from evofx.search.loop import Batch
from evofx.search.protocol import Search
from evofx.search.saving import State, sealed


class History(NamedTuple):
    """At most 65 moments, spread over the run; the last is its end."""

    evaluations: Integers
    loss: Floats
    """The best so far."""
    diversity: Floats
    """The spread of the generation just scored: about 1 for a random start, and 0 when all are alike."""
    genes: Floats
    """(moments, size): the champion so far."""


class Run(NamedTuple):
    """All that a search needs to go on."""

    setup: str
    """The network and search, which a later run must share."""
    data: str
    """A fingerprint of what the losses were measured on."""
    search: Any
    ledger: Ledger
    batch: Batch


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
    _run: Run = field(repr=False)

    @cached_property
    def champions(self) -> tuple[Champion, ...]:
        """Up to five networks, best first, no two with the same loss."""
        pairs = zip(self._run.ledger.champions.astype(np.float64), self._run.ledger.losses.tolist(), strict=True)
        return tuple(Champion(self.network, genes, loss) for genes, loss in pairs if loss < np.inf)

    @cached_property
    def history(self) -> History:
        ledger = self._run.ledger
        marks, genes = ledger.marks[: ledger.marked[0]], ledger.marked_genes[: ledger.marked[0]]
        earlier = marks[:, EVALUATIONS] < self.evaluations
        end = self.evaluations, self.loss, diversity(ledger, self._run.batch.candidates)
        marks, all_genes = np.vstack([marks[earlier], end]), np.vstack([genes[earlier], self.genes])
        return History(marks[:, EVALUATIONS].astype(np.int64), marks[:, LOSS], marks[:, DIVERSITY], all_genes)

    @property
    def trace(self) -> tuple[tuple[int, float], ...]:
        """The (epoch, loss) of each trial that Greedy or Kicked kept: the first 2,047 and the last. Otherwise empty."""
        return tuple(self.search.trace(self._run.search)) if hasattr(self.search, "trace") else ()

    @cached_property
    def state(self) -> State:
        """Plain arrays for `evolve(..., start=state)`."""
        return sealed(**self._run._asdict())
