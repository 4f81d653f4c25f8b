"""Evolves the tables of small automata, many lineages side by side in the processor's vectors.

A table's fitness is its Bayes factor, with each state's output integrated out, less a cost for each state that it
uses. That cost is the log of how many automata of its size there are, so the evidence allows for the search, however
deep, and no rows need be left out.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from evofx.arrays import Flags, Floats
from evofx.compute.compiling import Step, inlined
from evofx.compute.vectors import LANES, Vector, aligned, anywhere, load, splat, store, view, where
from evofx.models.committee.state_table import STATES, Table
from evofx.models.committee.table_tally import TABLES, Tally, Words, count_up

LINEAGES, _KEPT = TABLES, 16
_SIZES = np.resize(np.array([3, 4, 5, 5, 6, 6, 7, 8], np.int32), LINEAGES)  # the most states, lineage by lineage
_WIDTH = 2 * LANES
_HEAT = 2.0  # in nats: a child this much worse than its parent replaces it about one time in three
_SETBACKS = _HEAT * np.log((np.arange(256) + 0.5) / 256)  # a child is allowed one of these, at random
_PARSIMONY = 0.3  # the share of a state's cost that a lineage feels; at the full cost, none would ever grow
_ANOTHER_MUTATION, _NEW_START = round(0.4 * 256), 256 // 16  # chances in 256


class _Scores(NamedTuple):
    """Of each lineage's child. Its evidence is half of its `gain` less the log of its `volume`."""

    gain: Floats
    volume: Floats
    used: Words
    """How many states it visits."""
    visited: Words
    fitness: Floats
    lives: Words
    """1 if it replaces its parent."""


class TableSearch(NamedTuple):
    tally: Tally
    prior_rows: float
    """How many rows of zero each state's output is shrunk by."""
    log_priors: Floats
    """Of one table, by the number of states that it uses."""
    streams: NDArray[np.uint32]
    """Each lineage's latest random bits. `_mutate` leaves the top eight unused, and they choose its next setback."""
    parents: Words
    """(symbols + 1, lineages)"""
    children: Words
    fitness: Floats
    visited: Words
    """The states that each parent uses, as bits."""
    scores: _Scores
    best: Words
    """(kept, symbols + 1): the most probable tables so far, best first, no two alike on these rows."""
    log_odds: Floats
    """Theirs, against there being no pattern."""

    @classmethod
    def begin(
        cls,
        symbols: NDArray[np.uint8],
        alphabet: int,
        resets: Flags,
        outcomes: Floats,
        counted: Flags,
        prior_rows: float,
        rng: np.random.Generator,
    ) -> Self:
        """`outcomes` are in units of their noise."""
        moves = (rng.random((alphabet, STATES, LINEAGES)) * _SIZES).astype(np.int32) << 4 * np.arange(STATES)[:, None]
        founders = aligned(alphabet + 1, LINEAGES, dtype=np.int32)
        founders[:-1] = moves.sum(axis=1)
        return cls(
            tally=Tally.of(symbols, resets, outcomes, counted),
            prior_rows=float(prior_rows),
            log_priors=np.array([-np.inf, -np.inf, *(_log_prior(used, alphabet) for used in range(2, STATES + 1))]),
            streams=rng.integers(1, 2**32, LINEAGES, np.uint32),
            parents=founders.copy(),
            children=founders,
            fitness=np.full(LINEAGES, -np.inf),
            visited=np.full(LINEAGES, 2**STATES - 1, np.int32),
            scores=_Scores(*(np.empty(LINEAGES, kind) for kind in (float, float, "i4", "i4", float, "i4"))),
            best=np.zeros((_KEPT, alphabet + 1), np.int32),
            log_odds=np.full(_KEPT, -np.inf),
        )

    def run(self, generations: int) -> None:
        _evolve(self, generations)

    def table(self, rank: int) -> Table:
        """One of the best, with outputs of zero."""
        *words, start = self.best[rank].tolist()
        return Table(start, np.zeros(STATES), np.array(words)[:, None] >> 4 * np.arange(STATES) & 7)

    @property
    def diversity(self) -> float:
        """The share of the lineages that differ in fitness."""
        return len(set(self.fitness.tolist())) / LINEAGES


def _log_prior(states: int, alphabet: int) -> float:
    """Every size is as likely, and each automaton is (states - 1)! tables, numbered differently."""
    return math.lgamma(states) - alphabet * states * math.log(states) - math.log(STATES - 1)


@Step
def _evolve(search: TableSearch, generations: int) -> None:
    for _ in range(generations):
        count_up(search.tally, search.children)
        _weigh(search.tally, search.prior_rows, search.scores)
        _select(search)
        for first in range(0, LINEAGES, _WIDTH):
            _mutate(search, first)


@inlined
def _weigh(tally: Tally, prior_rows: float, scores: _Scores) -> None:
    for lineage in range(LINEAGES):
        scores.gain[lineage], scores.volume[lineage], scores.used[lineage], scores.visited[lineage] = 0, 1, 0, 0
    for state in range(STATES):
        for lineage in range(LINEAGES):
            count = tally.counts[state, lineage]
            scores.gain[lineage] += tally.sums[state, lineage] ** 2 / (count + prior_rows)
            scores.volume[lineage] *= 1 + count * (1 / prior_rows)
            scores.used[lineage] += count > 0
            scores.visited[lineage] |= (count > 0) << state


@inlined
def _select(search: TableSearch) -> None:
    """Notes the best children, and makes each lineage's child and parent both the one that lives on."""
    scores, parents, children = search.scores, search.parents, search.children
    for lineage in range(LINEAGES):
        evidence = (scores.gain[lineage] - math.log(scores.volume[lineage])) / 2
        log_prior, setback = search.log_priors[scores.used[lineage]], _SETBACKS[search.streams[lineage] >> 24]
        _note(search, lineage, evidence + log_prior)
        scores.fitness[lineage] = evidence + _PARSIMONY * log_prior
        scores.lives[lineage] = scores.fitness[lineage] - search.fitness[lineage] > setback
    for first in range(0, LINEAGES, LANES):
        lives = load(scores.lives, first, LANES) > 0
        _copy_where(lives, scores.fitness, search.fitness, first)
        _copy_where(lives, scores.visited, search.visited, first)
        for at in range(first, parents.size, LINEAGES):
            _copy_where(lives, children, parents, at)
            store(children, at, load(parents, at, LANES))


@inlined
def _copy_where(chosen: Vector, source: Floats | Words, target: Floats | Words, at: int) -> None:
    store(target, at, where(chosen, load(source, at, LANES), load(target, at, LANES)))


@inlined
def _note(search: TableSearch, lineage: int, log_odds: float) -> None:
    """Ranks a child among the best, unless one of them has the same odds and so is the same automaton."""
    rank = _KEPT
    while rank and search.log_odds[rank - 1] < log_odds - 1e-9:
        rank -= 1
    if rank == _KEPT or (rank and search.log_odds[rank - 1] < log_odds + 1e-9):
        return
    for later in range(_KEPT - 1, rank - 1, -1):
        search.log_odds[later] = search.log_odds[later - 1] if later > rank else log_odds
        for word in range(len(search.children)):
            search.best[later, word] = search.best[later - 1, word] if later > rank else search.children[word, lineage]


@inlined
def _mutate(search: TableSearch, first: int) -> None:
    """Redirects moves until one that the parent uses has changed. The others drift, and may come into use later.

    The first state is changed as a move is, since it stands where state 0's move would in the last word.
    """
    tables, alphabet = search.children, len(search.children) - 1
    sizes, visited = load(_SIZES, first, _WIDTH), load(search.visited, first, _WIDTH)
    stream, going = load(search.streams, first, _WIDTH), splat(np.int32(1), _WIDTH)
    while anywhere(going):
        stream = where(going > 0, _next(stream), stream)
        starts = _below(stream, 0, 256) < _NEW_START
        word = where(starts, alphabet, _below(stream, 8, alphabet))
        state = where(starts, 0, _below(stream, 16, sizes))
        step = going * (1 + _below(stream, 24, sizes - 1))
        for each in range(len(tables)):
            moves = load(tables, each * LINEAGES + first, _WIDTH)
            old = moves >> (state << 2) & 7
            new = where(old + step < sizes, old + step, old + step - sizes)
            change = where(word == each, (old ^ new) << (state << 2), 0)
            store(tables, each * LINEAGES + first, moves ^ change)
        stream = where(going > 0, _next(stream), stream)
        matters = starts | ((visited >> state & 1) > 0)
        going = where(matters, where(_below(stream, 0, 256) < _ANOTHER_MUTATION, going, 0), going)
    store(search.streams, first, stream)


@inlined
def _next(stream: Vector) -> Vector:
    """Marsaglia's 32-bit xorshift, which every processor can do on whole vectors."""
    stream = stream ^ stream << 13
    stream = stream ^ stream >> 17
    return stream ^ stream << 5


@inlined
def _below(stream: Vector, bit: int, count: Vector | int) -> Vector:
    """A random whole number under `count`, from the eight bits that start at that one."""
    return view(stream >> bit & 255, np.int32) * count >> 8
