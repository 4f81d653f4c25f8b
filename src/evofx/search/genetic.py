"""A real-coded genetic algorithm."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evofx.arrays import Floats, Singles
from evofx.compute.compiling import Step, inlined
from evofx.errors import require_count, require_number
from evofx.networks import Genome
from evofx.search.draws import Stream, bell, below, feasible_gene, scattered, stream_from, uniform
from evofx.search.protocol import MAX_POPULATION, require_room
from evofx.search.ranking import Ranking, asked_slot, select

_DRIFT_MEMORY = 0.7
_STEADY_POPULATION = 32  # the centre of a smaller one wanders too much to be followed fully


class Pool(NamedTuple):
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
def _follow_centre(pool: Pool) -> None:
    centres, (population, size) = pool.centres, pool.children.shape
    for gene in range(size):
        centres[0, gene], centres[1, gene] = 0, centres[0, gene]
    for rank in range(population):
        slot = pool.ranking.slots[rank]
        for gene in range(size):
            centres[0, gene] += pool.genes[slot, gene] * np.float32(1 / population)
    for gene in range(size):
        pool.drift[gene] += (1 - _DRIFT_MEMORY) * (centres[0, gene] - centres[1, gene] - pool.drift[gene])


@inlined
def _pair(pool: Pool, among: int) -> tuple[int, int]:
    """The slots of two of the fittest so many, the fitter first."""
    one, other = below(pool.stream, among), below(pool.stream, among)
    return pool.ranking.slots[min(one, other)], pool.ranking.slots[max(one, other)]


@inlined
def _breed(pool: Pool, child: int) -> None:
    genome, stream, genes = pool.genome, pool.stream, pool.genes
    population, size = pool.children.shape
    (father, mother), (better, worse) = _pair(pool, pool.elite), _pair(pool, population)
    share, push = np.float32(0.3 + 0.6 * uniform(stream)), np.float32(pool.momentum * uniform(stream))
    for gene in range(size):
        step = genes[father, gene] - genes[mother, gene] + genes[better, gene] - genes[worse, gene]
        genes[child, gene] = feasible_gene(genome, gene, genes[mother, gene] + share * step + push * pool.drift[gene])
    reach = 2.0 / (1 << below(stream, 5))
    for _ in range(int(pool.mutation * size + uniform(stream))):
        gene = below(stream, size)
        value = genes[child, gene] + (1 if genome.integer[gene] else reach) * genome.scale[gene] * bell(stream)
        genes[child, gene] = feasible_gene(genome, gene, value)


@Step
def _ask(pool: Pool, limit: int) -> Singles:
    genes, (population, size) = pool.genes, pool.children.shape
    if pool.ranking.scored[0]:
        _follow_centre(pool)
    for n in range(population):
        child = asked_slot(pool.ranking, n)
        if pool.ranking.scored[0]:
            _breed(pool, child)
        for gene in range(size):
            pool.children[n, gene] = genes[child, gene]
    return pool.children


@Step
def _tell(pool: Pool, candidates: Singles, losses: Floats) -> int:
    select(pool.ranking, losses)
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

    def begin(self, genome: Genome, rng: np.random.Generator) -> Pool:
        require_room(self.population, genome)
        founders = scattered(genome, self.population, rng)
        return Pool(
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

    def forget(self, pool: Pool) -> None:
        pool.ranking.forget()
        pool.drift[:] = 0
