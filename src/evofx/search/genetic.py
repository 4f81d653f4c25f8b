"""A real-coded genetic algorithm."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evofx.arrays import Floats, Singles
from evofx.errors import require_count, require_number
from evofx.networks import Genome
from evofx.networks.compiling import Step
from evofx.search.draws import Stream, bell, below, feasible_gene, scattered, stream_from, uniform
from evofx.search.protocol import MAX_POPULATION, require_room
from evofx.search.ranking import Ranking, asked_slot, select, tournament


class Pool(NamedTuple):
    genome: Genome
    mutation: float
    entrants: int
    stream: Stream
    ranking: Ranking
    genes: Singles
    """One row a slot."""
    children: Singles


@Step
def _ask(pool: Pool, limit: int) -> Singles:
    genome, stream, slots, genes = pool.genome, pool.stream, pool.ranking.slots, pool.genes
    population, size = pool.children.shape
    for n in range(population):
        child = asked_slot(pool.ranking, n)
        if pool.ranking.scored[0]:
            mother, father = slots[below(stream, population)], slots[tournament(stream, population, pool.entrants)]
            left, right = slots[below(stream, population)], slots[below(stream, population)]
            share = np.float32(0.3 + 0.6 * uniform(stream))
            for gene in range(size):
                step = genes[father, gene] - genes[mother, gene] + genes[left, gene] - genes[right, gene]
                genes[child, gene] = feasible_gene(genome, gene, genes[mother, gene] + share * step)
            reach = 2.0 / (1 << below(stream, 5))
            for _ in range(int(pool.mutation * size + uniform(stream))):
                gene = below(stream, size)
                value = genes[child, gene] + (1 if genome.integer[gene] else reach) * genome.scale[gene] * bell(stream)
                genes[child, gene] = feasible_gene(genome, gene, value)
        for gene in range(size):
            pool.children[n, gene] = genes[child, gene]
    return pool.children


@Step
def _tell(pool: Pool, candidates: Singles, losses: Floats) -> int:
    select(pool.ranking, losses)
    return len(losses)


@dataclass(frozen=True)
class Genetic:
    """A real-coded genetic algorithm."""

    population: int = 64
    mutation: float = 0.05
    tournament: int = 4

    ask = staticmethod(_ask)
    tell = staticmethod(_tell)

    def __post_init__(self) -> None:
        require_count("population", self.population, 2, MAX_POPULATION)
        require_number("mutation", self.mutation, 0, 1)
        require_count("tournament", self.tournament, 1, 100)

    def begin(self, genome: Genome, rng: np.random.Generator) -> Pool:
        require_room(self.population, genome)
        founders = scattered(genome, self.population, rng)
        settings = float(self.mutation), int(self.tournament)
        genes = np.concatenate([founders, founders])
        return Pool(genome, *settings, stream_from(rng), Ranking.of(self.population), genes, founders)

    def forget(self, pool: Pool) -> None:
        pool.ranking.forget()
