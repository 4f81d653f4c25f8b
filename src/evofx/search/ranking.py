"""Survival of the fittest, for the genetic algorithms: of parents and children together, the better half lives on.

Individuals stay in their slots. Only the order of the slots changes, and children are born into those of the dropped.
"""

from typing import NamedTuple

import numpy as np

from evofx.arrays import Floats, Integers
from evofx.compute.compiling import inlined
from evofx.search.draws import Stream, below


class Ranking(NamedTuple):
    slots: Integers
    """The survivors' slots, fittest first; then as many for their children."""
    losses: Floats
    """The survivors', in that order."""
    scored: Integers
    """0 while the survivors themselves wait to be scored."""

    @classmethod
    def of(cls, population: int) -> "Ranking":
        return cls(np.arange(2 * population, dtype=np.int64), np.full(population, np.inf), np.zeros(1, np.int64))

    def forget(self) -> None:
        self.losses[:], self.scored[0] = np.inf, 0


@inlined
def asked_slot(ranking: Ranking, n: int) -> int:
    """The slot of the n-th candidate of this generation."""
    slot: int = ranking.slots[n + ranking.scored[0] * len(ranking.losses)]
    return slot


@inlined
def tournament(stream: Stream, population: int, entrants: int) -> int:
    """The best of a few random ranks."""
    rank = population
    for _ in range(entrants):
        rank = min(rank, below(stream, population))
    return rank


@inlined
def select(ranking: Ranking, losses: Floats) -> None:
    """Rank the asked candidates among the survivors. A child with a survivor's very loss is taken for its copy and
    replaces it, so that copies cannot crowd out the rest, while neutral changes can still spread."""
    slots, ranked, population = ranking.slots, ranking.losses, len(ranking.losses)
    founding = ranking.scored[0] == 0
    for n in range(population):
        loss, place = losses[n], n if founding else population + n
        last = n if founding else population - 1
        if not founding and loss > ranked[last]:
            continue
        rank, high = 0, last
        while rank < high:
            middle = (rank + high) >> 1
            rank, high = (middle + 1, high) if ranked[middle] < loss else (rank, middle)
        if not founding and ranked[rank] == loss:
            last = rank
        slot = slots[place]
        slots[place] = slots[last]
        for at in range(last, rank, -1):
            slots[np.uintp(at)], ranked[np.uintp(at)] = slots[np.uintp(at - 1)], ranked[np.uintp(at - 1)]
        slots[rank], ranked[rank] = slot, loss
    ranking.scored[0] = 1


@inlined
def rank_afresh(ranking: Ranking, losses: Floats) -> None:
    """For a search in which no one survives a generation: the first slots become the candidates, fittest first."""
    ranking.scored[0] = 0
    for n in range(len(losses)):
        ranking.slots[n] = n
    select(ranking, losses)
