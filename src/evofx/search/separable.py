"""Separable CMA-ES (Ros and Hansen, 2008), compiled: it learns a step size for each gene, in its starting scale."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evofx.arrays import Floats, Integers, Singles
from evofx.compute.compiling import Step, array_step, inlined
from evofx.errors import require_count, require_number
from evofx.networks import Genome
from evofx.search.draws import Stream, bell, feasible_gene, stream_from
from evofx.search.protocol import MAX_POPULATION, require_room
from evofx.search.ranking import Ranking, rank_afresh

_NARROWEST, _WIDEST = 1e-5, 1e4


class LearningRates(NamedTuple):
    """The usual constants of CMA-ES. A diagonal can be learnt faster than a whole covariance."""

    mu_eff: float
    c_sigma: float
    d_sigma: float
    c_c: float
    c_1: float
    c_mu: float
    chi: float

    @classmethod
    def of(cls, n: int, weights: Floats) -> "LearningRates":
        mu_eff, speedup = float(1 / (weights @ weights)), (n + 2) / 3
        c_sigma = (mu_eff + 2) / (n + mu_eff + 5)
        d_sigma = 1 + 2 * max(0, math.sqrt((mu_eff - 1) / (n + 1)) - 1) + c_sigma
        c_1 = speedup * 2 / ((n + 1.3) ** 2 + mu_eff)
        c_mu = min(1 - c_1, speedup * 2 * (mu_eff - 2 + 1 / mu_eff) / ((n + 2) ** 2 + mu_eff))
        chi = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2))
        return cls(mu_eff, c_sigma, d_sigma, 4 / (n + 4), c_1, c_mu, chi)


class SeparableState(NamedTuple):
    genome: Genome
    step: float
    rates: LearningRates
    weights: Floats
    stream: Stream
    ranking: Ranking
    generation: Integers
    """Since the last start."""
    sigma: Floats
    mean: Floats
    deviation: Floats
    p_sigma: Floats
    p_c: Floats
    z: Singles
    """The standard draws behind the candidates."""
    moments: Floats
    candidates: Singles


@array_step
def _ask(state: SeparableState, limit: int) -> Singles:
    genome, z, (population, size) = state.genome, state.z, state.z.shape
    if state.generation[0] == 0:
        state.sigma[0] = state.step
        for gene in range(size):
            state.deviation[gene], state.p_sigma[gene], state.p_c[gene] = 1, 0, 0
    for n in range(population):
        for gene in range(size):
            z[n, gene] = bell(state.stream)
        for gene in range(size):
            point = state.mean[gene] + state.sigma[0] * state.deviation[gene] * z[n, gene]
            state.candidates[n, gene] = feasible_gene(genome, gene, genome.origin[gene] + genome.scale[gene] * point)
    return state.candidates


@inlined
def _weigh_the_fittest(state: SeparableState, losses: Floats) -> None:
    ranking, moments = state.ranking, state.moments
    rank_afresh(ranking, losses)
    for gene in range(len(state.mean)):
        moments[0, gene] = moments[1, gene] = 0
    for rank in range(len(state.weights)):
        weight, n = state.weights[rank], ranking.slots[rank]
        for gene in range(len(state.mean)):
            moments[0, gene] += weight * state.z[n, gene]
            moments[1, gene] += weight * state.z[n, gene] * state.z[n, gene]


@Step
def _tell(state: SeparableState, candidates: Singles, losses: Floats) -> int:
    _weigh_the_fittest(state, losses)
    r, moments, size = state.rates, state.moments, len(state.mean)
    state.generation[0] += 1
    length = 0.0
    for gene in range(size):
        push = math.sqrt(r.c_sigma * (2 - r.c_sigma) * r.mu_eff) * moments[0, gene]
        state.p_sigma[gene] = (1 - r.c_sigma) * state.p_sigma[gene] + push
        length += state.p_sigma[gene] * state.p_sigma[gene]
    length = math.sqrt(length) / r.chi
    h_sigma = length / math.sqrt(1 - (1 - r.c_sigma) ** (2.0 * state.generation[0])) < 1.4 + 2 / (size + 1)
    kept, widest = 1 - r.c_1 - r.c_mu + (1 - h_sigma) * r.c_1 * r.c_c * (2 - r.c_c), 0.0
    for gene in range(size):
        deviation = state.deviation[gene]
        y = deviation * moments[0, gene]
        state.mean[gene] += state.sigma[0] * y
        p_c = state.p_c[gene] = (1 - r.c_c) * state.p_c[gene] + h_sigma * math.sqrt(r.c_c * (2 - r.c_c) * r.mu_eff) * y
        variance = (kept + r.c_mu * moments[1, gene]) * deviation * deviation + r.c_1 * p_c * p_c
        state.deviation[gene] = math.sqrt(variance)
        widest = max(widest, state.deviation[gene])
    state.sigma[0] *= math.exp(r.c_sigma / r.d_sigma * (length - 1))
    if not _NARROWEST < state.sigma[0] * widest < _WIDEST:
        state.generation[0] = 0
        for gene in range(size):
            state.mean[gene] = bell(state.stream)
    return len(losses)


@dataclass(frozen=True)
class SeparableCMA:
    """From the origin, with a first step of `step` starting scales; it restarts once it has converged or diverged."""

    population: int = 32
    step: float = 0.5

    ask = staticmethod(_ask)
    tell = staticmethod(_tell)

    def __post_init__(self) -> None:
        require_count("population", self.population, 4, MAX_POPULATION)
        require_number("step", self.step, 1e-6, 100)

    def begin(self, genome: Genome, rng: np.random.Generator) -> SeparableState:
        require_room(self.population, genome)
        weights = np.log((self.population + 1) / 2 / np.arange(1, self.population // 2 + 1))
        weights /= weights.sum()
        mean, p_sigma, p_c = np.zeros((3, genome.size))
        z, candidates = np.zeros((2, self.population, genome.size), np.float32)
        return SeparableState(
            genome=genome,
            step=float(self.step),
            rates=LearningRates.of(genome.size, weights),
            weights=weights,
            stream=stream_from(rng),
            ranking=Ranking.of(self.population),
            generation=np.zeros(1, np.int64),
            sigma=np.full(1, float(self.step)),
            mean=mean,
            deviation=np.ones(genome.size),
            p_sigma=p_sigma,
            p_c=p_c,
            z=z,
            moments=np.zeros((2, genome.size)),
            candidates=candidates,
        )

    def forget(self, state: SeparableState) -> None:
        state.generation[0] = 0
