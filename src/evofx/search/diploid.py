"""The thesis's diploid genetic algorithm, and the haploid control that differs from it only in ploidy."""

from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from evofx.arrays import Floats, Singles
from evofx.compute.compiling import Step, array_step, inlined
from evofx.errors import InputError, require_choice, require_count, require_number
from evofx.networks import Genome
from evofx.search.chromosomes import DOMINANCE, VALUE, Words, cross, expressed, mutate, rotate
from evofx.search.coding import from_gray, from_ieee, gray_grid
from evofx.search.draws import Stream, below, feasible_gene, stream_from, uniform
from evofx.search.protocol import MAX_POPULATION, require_room
from evofx.search.ranking import Ranking, asked_slot, select, tournament


class DiploidState(NamedTuple):
    genome: Genome
    gray: bool
    grid: Singles
    mutation: float
    dominance: float
    inversion: float
    entrants: int
    stream: Stream
    ranking: Ranking
    chromosomes: Words
    """(slots * ploidy, planes, words). An individual's first chromosome is from its fitter parent."""
    spare: Words
    phenotypes: Singles


@inlined
def _breed(state: DiploidState, child: int) -> None:
    stream, chromosomes, population = state.stream, state.chromosomes, len(state.phenotypes)
    _, ploidy, words = chromosomes.shape
    one = tournament(stream, population, state.entrants)
    other = tournament(stream, population - 1, state.entrants)
    other += other >= one
    fitter, less_fit = state.ranking.slots[min(one, other)], state.ranking.slots[max(one, other)]
    for side in range(ploidy):
        # A diploid crosses a parent's own two chromosomes; a haploid has to cross one parent's with the other's.
        parent = less_fit if side else fitter
        head, tail = (2 * parent, 2 * parent + 1) if ploidy == 2 else (fitter, less_fit)
        if below(stream, 2):
            head, tail = tail, head
        gamete = ploidy * child + side
        cross(chromosomes, head, tail, 1 + below(stream, 32 * words - 1), gamete)
        if uniform(stream) < state.inversion:
            rotate(chromosomes, gamete, 1 + below(stream, 32 * words - 1), state.spare)


@array_step
def _ask(state: DiploidState, limit: int) -> Singles:
    genome, chromosomes, shown = state.genome, state.chromosomes, state.spare
    _, ploidy, words = chromosomes.shape
    population = len(state.phenotypes)
    if state.ranking.scored[0]:
        children = state.ranking.slots[population:]
        for n in range(population):
            _breed(state, children[n])
        for plane in range(ploidy):
            mutate(
                chromosomes, children, plane, state.dominance if plane == DOMINANCE else state.mutation, state.stream
            )
    for n in range(population):
        # A haploid's one chromosome stands in for both.
        first = ploidy * asked_slot(state.ranking, n)
        last, dominance = first + ploidy - 1, min(DOMINANCE, ploidy - 1)
        for gene in range(words):
            value, other = chromosomes[first, VALUE, gene], chromosomes[last, VALUE, gene]
            shown[gene] = expressed(value, chromosomes[first, dominance, gene], other)
        if state.gray:
            for gene in range(words):
                state.phenotypes[n, gene] = feasible_gene(genome, gene, from_gray(shown[gene], state.grid, gene))
        else:
            for gene in range(words):
                state.phenotypes[n, gene] = feasible_gene(genome, gene, from_ieee(shown[gene], genome, gene))
    return state.phenotypes


@Step
def _tell(state: DiploidState, candidates: Singles, losses: Floats) -> int:
    select(state.ranking, losses)
    return len(losses)


@dataclass(frozen=True)
class Haploid:
    """A genetic algorithm on one chromosome of 32 bits a number.

    `mutation` is the chance that a bit flips, and `inversion` that a chromosome is rotated. Gray coding covers `span`
    starting scales either side of each gene's origin. Each parent is the fittest of `tournament` survivors.
    """

    population: int = 20
    coding: Literal["gray", "ieee"] = "gray"
    mutation: float = 0.01
    inversion: float = 0.01
    tournament: int = 2
    span: float = 3.0

    ploidy: ClassVar[int] = 1
    ask = staticmethod(_ask)
    tell = staticmethod(_tell)

    def __post_init__(self) -> None:
        require_count("population", self.population, 2, MAX_POPULATION)
        require_choice("coding", self.coding, ["gray", "ieee"])
        require_number("mutation", self.mutation, 0, 1)
        require_number("inversion", self.inversion, 0, 1)
        require_count("tournament", self.tournament, 1, 100)
        require_number("span", self.span, 0.01, 1e6)

    def begin(self, genome: Genome, rng: np.random.Generator) -> DiploidState:
        require_room(self.population, genome)
        if self.coding == "ieee" and genome.integer.any():
            raise InputError('Hardly any IEEE 754 number rounds to a small whole weight. Use coding="gray".')
        shape = 2 * self.population * self.ploidy, self.ploidy, genome.size
        return DiploidState(
            genome=genome,
            gray=self.coding == "gray",
            grid=gray_grid(genome, self.span),
            mutation=float(self.mutation),
            dominance=0.0,
            inversion=float(self.inversion),
            entrants=int(self.tournament),
            stream=stream_from(rng),
            ranking=Ranking.of(self.population),
            chromosomes=rng.integers(2**32, size=shape, dtype=np.uint32),
            spare=np.zeros(genome.size, np.uint32),
            phenotypes=np.zeros((self.population, genome.size), np.float32),
        )

    def forget(self, state: DiploidState) -> None:
        state.ranking.forget()


@dataclass(frozen=True)
class Diploid(Haploid):
    """The same on two chromosomes, of which dominance decides what shows; `dominance` is the chance that it flips."""

    dominance: float = 0.002

    ploidy: ClassVar[int] = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("dominance", self.dominance, 0, 1)

    def begin(self, genome: Genome, rng: np.random.Generator) -> DiploidState:
        return super().begin(genome, rng)._replace(dominance=float(self.dominance))
