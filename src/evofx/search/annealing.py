"""Simulated annealing: local moves, Metropolis acceptance and cooling."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evofx.arrays import Floats, Integers, Singles
from evofx.compute.compiling import Step, array_step
from evofx.errors import require_count, require_number
from evofx.networks import Genome
from evofx.search.draws import Stream, bell, below, feasible_gene, scattered, stream_from, uniform
from evofx.search.protocol import MAX_POPULATION, require_room

_COLDEST = 0.01
_MEMORY = 0.02


class AnnealingState(NamedTuple):
    genome: Genome
    cooling: int
    heat: float
    stream: Stream
    current: Singles
    loss: Floats
    rise: Floats
    """How far uphill moves have lately risen: the unit of temperature, whatever the units of the loss."""
    tried: Integers
    moves: Singles


@array_step
def _ask(state: AnnealingState, limit: int) -> Singles:
    genome, stream, moves = state.genome, state.stream, state.moves
    if state.tried[0] == 0:
        return moves
    size = len(state.current)
    for n in range(len(moves)):
        for gene in range(size):
            moves[n, gene] = state.current[gene]
        reach = 2.0 / (1 << below(stream, 5))
        for _ in range(1 + below(stream, 3 + size // 16)):
            gene = below(stream, size)
            old = moves[n, gene]
            if genome.integer[gene]:
                step = (1 + below(stream, 2)) * (2 * below(stream, 2) - 1)
                blocked = old == (genome.high[gene] if step > 0 else genome.low[gene])
                moves[n, gene] = feasible_gene(genome, gene, old - step if blocked else old + step)
            else:
                moves[n, gene] = feasible_gene(genome, gene, old + reach * genome.scale[gene] * bell(stream))
    return moves


@Step
def _tell(state: AnnealingState, candidates: Singles, losses: Floats) -> int:
    tried, length = state.tried[0], state.cooling
    while tried >= length:
        tried, length = tried - length, 2 * length
    temperature = state.heat * state.rise[0] * math.exp(math.log(_COLDEST) * tried / length)
    origin_loss, chosen = state.loss[0], -1
    for n in range(len(losses)):
        rise = losses[n] - state.loss[0]
        if rise <= 0 or (rise < 20 * temperature and uniform(state.stream) < math.exp(-rise / temperature)):
            state.loss[0], chosen = losses[n], n
        rise = losses[n] - origin_loss
        if 0 < rise < np.inf:  # tracks the median, which a few huge rises cannot move
            state.rise[0] = state.rise[0] * (1 + _MEMORY if rise > state.rise[0] else 1 - _MEMORY) or rise
    if chosen >= 0:
        for gene in range(len(state.current)):
            state.current[gene] = candidates[chosen, gene]
    state.tried[0] += len(losses)
    return len(losses)


@dataclass(frozen=True)
class Annealing:
    """Each round scores `moves` neighbours of the current network, and puts each in turn to the Metropolis test.

    The temperature starts at `heat` times the median uphill move and falls a hundredfold over `cooling` evaluations.
    Then it starts again, each time over twice as many, so that the schedule does not depend on the budget.
    """

    moves: int = 32
    cooling: int = 1000
    heat: float = 0.3

    ask = staticmethod(_ask)
    tell = staticmethod(_tell)

    def __post_init__(self) -> None:
        require_count("moves", self.moves, 1, MAX_POPULATION)
        require_count("cooling", self.cooling, 1, 10**12)
        require_number("heat", self.heat, 0, 1000)

    @property
    def population(self) -> int:
        return self.moves

    def begin(self, genome: Genome, rng: np.random.Generator) -> AnnealingState:
        require_room(self.moves, genome)
        moves = scattered(genome, self.moves, rng)
        loss, rise, tried = np.full(1, np.inf), np.zeros(1), np.zeros(1, np.int64)
        settings = int(self.cooling), float(self.heat)
        return AnnealingState(genome, *settings, stream_from(rng), moves[0].copy(), loss, rise, tried, moves)

    def forget(self, state: AnnealingState) -> None:
        state.moves[0] = state.current
        state.loss[0], state.rise[0], state.tried[0] = np.inf, 0, 0
