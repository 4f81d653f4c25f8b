"""An evolution strategy that tries each random change together with its opposite.

The difference in rank within a pair shows the slope along its change, and the pair's mean rank shows the curvature. The
centre follows the slopes with momentum. Each gene's deviation follows the curvature, as in a separable natural
evolution strategy, and all of them grow while successive slopes agree, as in CMA-ES. The rates were tuned on searches
of small networks, from 1,000 to 16,000 evaluations long.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evofx.arrays import Floats, Singles
from evofx.compute.compiling import Step, array_step, inlined
from evofx.errors import InputError, require_count, require_number
from evofx.networks import Genome
from evofx.search.draws import Stream, bell, feasible_gene, stream_from, uniform
from evofx.search.protocol import MAX_POPULATION, require_room
from evofx.search.ranking import Ranking, rank_afresh

_NARROW, _WIDEST = 0.01, 30.0  # deviations, in starting scales
_NARROWEST_WHOLE = 0.2  # a whole-number gene would hardly ever change with less
_FLAT = 5e-5  # of the loss


class MirroredState(NamedTuple):
    genome: Genome
    step: float
    momentum: float
    deviation_rate: float
    path_rate: float
    utilities: Floats
    """Of each rank. They add up to zero."""
    stream: Stream
    ranking: Ranking
    centre: Floats
    velocity: Floats
    deviation: Floats
    path: Floats
    """The recent slopes, scaled so that each gene's has a variance of 1 where ranks are random."""
    changes: Floats
    """(pairs, genes), in deviations."""
    sums: Floats
    """(slope | curvature, genes)"""
    earned: Floats
    """Each candidate's utility."""
    candidates: Singles
    optimum: Floats
    """(centre | deviation, genes) where the search has settled with the least loss."""
    optimum_loss: Floats


@array_step
def _ask(state: MirroredState, limit: int) -> Singles:
    genome, changes, (pairs, size) = state.genome, state.changes, state.changes.shape
    for pair in range(pairs):
        for gene in range(size):
            changes[pair, gene] = bell(state.stream)
    for n in range(2 * pairs):
        for gene in range(size):
            change = (1 - 2 * (n & 1)) * state.deviation[gene] * changes[n >> 1, gene]
            state.candidates[n, gene] = feasible_gene(genome, gene, state.centre[gene] + change)
    return state.candidates


@inlined
def _measure(state: MirroredState) -> float:
    """Sum each gene's slope and curvature. Returns the variance that a slope would have if ranks were random."""
    changes, sums, earned, (pairs, size) = state.changes, state.sums, state.earned, state.changes.shape
    for rank in range(2 * pairs):
        earned[state.ranking.slots[rank]] = state.utilities[rank]
    for gene in range(size):
        sums[0, gene] = sums[1, gene] = 0
    variance = 0.0
    for pair in range(pairs):
        slope, curvature = earned[2 * pair] - earned[2 * pair + 1], earned[2 * pair] + earned[2 * pair + 1]
        variance += slope * slope
        for gene in range(size):
            sums[0, gene] += slope * changes[pair, gene]
            sums[1, gene] += curvature * changes[pair, gene] * changes[pair, gene]
    return variance


@inlined
def _restart(state: MirroredState, loss: float) -> None:
    """Go back to the best optimum so far, and search afresh for up to half of its genes."""
    genome, optimum, share = state.genome, state.optimum, 0.5 * uniform(state.stream)
    for gene in range(len(state.centre)):
        if loss < state.optimum_loss[0]:
            optimum[0, gene], optimum[1, gene] = state.centre[gene], state.deviation[gene]
        afresh = uniform(state.stream) < share
        state.centre[gene] = genome.origin[gene] if afresh else optimum[0, gene]
        state.deviation[gene] = state.step * genome.scale[gene] if afresh else optimum[1, gene]
        state.velocity[gene] = state.path[gene] = 0
    state.optimum_loss[0] = min(state.optimum_loss[0], loss)


@Step
def _tell(state: MirroredState, candidates: Singles, losses: Floats) -> int:
    genome, sums, (pairs, size) = state.genome, state.sums, state.changes.shape
    rank_afresh(state.ranking, losses)
    push, length = math.sqrt(state.path_rate * (2 - state.path_rate) / _measure(state)), 0.0
    for gene in range(size):
        blocked = state.centre[gene] == (genome.high[gene] if sums[0, gene] > 0 else genome.low[gene])
        sums[0, gene] *= not blocked  # a slope that lasts only because of a bound must not widen the search
        path = state.path[gene] = (1 - state.path_rate) * state.path[gene] + push * sums[0, gene]
        length += path * path
    growth, narrow = state.path_rate * min(length / size - 1, 2.0), 0
    for gene in range(size):
        state.velocity[gene] = state.momentum * state.velocity[gene] + state.deviation[gene] * sums[0, gene]
        state.centre[gene] = min(max(state.centre[gene] + state.velocity[gene], genome.low[gene]), genome.high[gene])
        deviation = state.deviation[gene] * math.exp(growth + state.deviation_rate * sums[1, gene])
        least, most = _NARROWEST_WHOLE * genome.integer[gene], _WIDEST * genome.scale[gene]
        state.deviation[gene] = min(max(deviation, least), most)
        narrow += deviation < _NARROW * genome.scale[gene]
    best, middling = state.ranking.losses[0], state.ranking.losses[pairs]
    if 2 * narrow > size and middling - best <= _FLAT * abs(best):
        _restart(state, best)
    return len(losses)


@dataclass(frozen=True)
class MirroredES:
    """From the origin, with first changes of `step` starting scales; once it has settled, some genes restart.

    `momentum` is the share of the centre's last move that it keeps.
    """

    population: int = 16
    step: float = 0.4
    momentum: float = 0.65

    ask = staticmethod(_ask)
    tell = staticmethod(_tell)

    def __post_init__(self) -> None:
        require_count("population", self.population, 12, MAX_POPULATION)
        if self.population % 2:
            raise InputError(f"Candidates come in pairs, so population must be even, not {self.population}.")
        require_number("step", self.step, 1e-3, _WIDEST)
        require_number("momentum", self.momentum, 0, 0.99)

    def begin(self, genome: Genome, rng: np.random.Generator) -> MirroredState:
        require_room(self.population, genome)
        population, size = int(self.population), genome.size
        return MirroredState(
            genome=genome,
            step=float(self.step),
            momentum=float(self.momentum),
            deviation_rate=min(2.7 * math.sqrt(population) / (size + 2), 0.5),
            path_rate=min(5 / (size + 10), 0.1),
            utilities=np.linspace(2.45, -2.45, population) / population,
            stream=stream_from(rng),
            ranking=Ranking.of(population),
            centre=genome.origin.astype(np.float64),
            velocity=np.zeros(size),
            deviation=self.step * genome.scale.astype(np.float64),
            path=np.zeros(size),
            changes=np.zeros((population // 2, size)),
            sums=np.zeros((2, size)),
            earned=np.zeros(population),
            candidates=np.zeros((population, size), np.float32),
            optimum=np.zeros((2, size)),
            optimum_loss=np.full(1, np.inf),
        )

    def forget(self, state: MirroredState) -> None:
        state.deviation[:], state.optimum_loss[0] = state.step * state.genome.scale, np.inf
        state.velocity[:] = state.path[:] = 0
