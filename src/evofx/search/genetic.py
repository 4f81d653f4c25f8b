"""A real-coded genetic algorithm."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evofx.arrays import Floats, Singles
from evofx.compute.compiling import Step, array_step, inlined
from evofx.errors import require_count, require_number
from evofx.networks import Genome
from evofx.search.draws import Stream, bell, below, feasible_gene, scattered, stream_from, uniform
from evofx.search.protocol import MAX_POPULATION, require_room
from evofx.search.ranking import Ranking, asked_slot, select

_DRIFT_MEMORY = 0.7
_STEADY_POPULATION = 32  # the centre of a smaller one wanders too much to be followed fully


class GeneticState(NamedTuple):
    genome: Genome
    mutation: float
    elite: int
    momentum: float
    stream: Stream
    ranking: Ranking
    genes: Singles
    """One row a slot."""
    children: Singles
    centres: Singles
    """The survivors' mean, now and a generation ago."""
    drift: Singles
    """How that mean has lately moved in a generation."""


@inlined
def _follow_centre(state: GeneticState) -> None:
    centres, (population, size) = state.centres, state.children.shape
    for gene in range(size):
        centres[0, gene], centres[1, gene] = 0, centres[0, gene]
    for rank in range(population):
        slot = state.ranking.slots[rank]
        for gene in range(size):
            centres[0, gene] += state.genes[slot, gene] * np.float32(1 / population)
    for gene in range(size):
        state.drift[gene] += (1 - _DRIFT_MEMORY) * (centres[0, gene] - centres[1, gene] - state.drift[gene])


@inlined
def _pair(state: GeneticState, among: int) -> tuple[int, int]:
    """The slots of two of the fittest so many, the fitter first."""
    one, other = below(state.stream, among), below(state.stream, among)
    return state.ranking.slots[min(one, other)], state.ranking.slots[max(one, other)]


@inlined
def _breed(state: GeneticState, child: int) -> None:
    genome, stream, genes = state.genome, state.stream, state.genes
    population, size = state.children.shape
    (father, mother), (better, worse) = _pair(state, state.elite), _pair(state, population)
    share, push = np.float32(0.3 + 0.6 * uniform(stream)), np.float32(state.momentum * uniform(stream))
    for gene in range(size):
        step = genes[father, gene] - genes[mother, gene] + genes[better, gene] - genes[worse, gene]
        genes[child, gene] = feasible_gene(genome, gene, genes[mother, gene] + share * step + push * state.drift[gene])
    reach = 2.0 / (1 << below(stream, 5))
    for _ in range(int(state.mutation * size + uniform(stream))):
        gene = below(stream, size)
        value = genes[child, gene] + (1 if genome.integer[gene] else reach) * genome.scale[gene] * bell(stream)
        genes[child, gene] = feasible_gene(genome, gene, value)


@array_step
def _ask(state: GeneticState, limit: int) -> Singles:
    genes, (population, size) = state.genes, state.children.shape
    if state.ranking.scored[0]:
        _follow_centre(state)
    for n in range(population):
        child = asked_slot(state.ranking, n)
        if state.ranking.scored[0]:
            _breed(state, child)
        for gene in range(size):
            state.children[n, gene] = genes[child, gene]
    return state.children


@Step
def _tell(state: GeneticState, candidates: Singles, losses: Floats) -> int:
    select(state.ranking, losses)
    return len(losses)


@dataclass(frozen=True)
class Genetic:
    """A real-coded genetic algorithm, in which the better half of parents and children together lives on.

    A child of two of the `elite` fittest starts from the less fit. It moves toward the fitter, along the difference
    from a worse survivor to a better one, and by up to `momentum` generations of the population's recent drift. Then
    a share `mutation` of its genes take a random step.
    """

    population: int = 64
    mutation: float = 0.05
    elite: int = 16
    momentum: float = 2.0

    ask = staticmethod(_ask)
    tell = staticmethod(_tell)

    def __post_init__(self) -> None:
        require_count("population", self.population, 2, MAX_POPULATION)
        require_number("mutation", self.mutation, 0, 1)
        require_count("elite", self.elite, 1, MAX_POPULATION)
        require_number("momentum", self.momentum, 0, 100)

    def begin(self, genome: Genome, rng: np.random.Generator) -> GeneticState:
        require_room(self.population, genome)
        founders = scattered(genome, self.population, rng)
        return GeneticState(
            genome=genome,
            mutation=float(self.mutation),
            elite=int(min(self.elite, self.population)),
            momentum=float(self.momentum * min(self.population / _STEADY_POPULATION, 1)),
            stream=stream_from(rng),
            ranking=Ranking.of(self.population),
            genes=np.concatenate([founders, founders]),
            children=founders,
            centres=np.tile(founders.mean(axis=0), (2, 1)),
            drift=np.zeros(genome.size, np.float32),
        )

    def forget(self, state: GeneticState) -> None:
        state.ranking.forget()
        state.drift[:] = 0
