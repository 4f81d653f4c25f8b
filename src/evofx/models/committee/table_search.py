"""Evolves the tables of small automata, many lineages side by side in the processor's vectors.

A table's fitness is its exact Bayes factor, with each state's output integrated out, less a cost for each state that it
uses. That cost is the log of how many automata of its size there are, so the evidence allows for the search, however
deep, and no rows need be left out.

A table is packed in one 32-bit word for each symbol, four bits a state, and a last word for its first state.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from evofx.arrays import Flags, Floats
from evofx.compute.compiling import compiled, inlined
from evofx.compute.vectors import LANES, item, load, splat, store, where
from evofx.models.committee.state_table import STATES, Table
from evofx.search.draws import Stream, below, stream_from, uniform

LINEAGES, _KEPT = 64, 16
_SIZES = (3, 4, 5, 5, 6, 6, 7, 8)  # the most states, lineage by lineage
_HEAT = 2.0  # in nats: a child this much worse than its parent replaces it about one time in three
_PARSIMONY = 0.3  # the share of a state's cost that a lineage feels; at the full cost, none would ever grow
_ANOTHER_MUTATION, _NEW_START = 0.4, 1 / 16
_WIDTH = 32 if LANES == 16 else LANES
# One addition serves a state's sum and its count: a row is its outcome in steps of 1/256, above ten bits for counting.
_COUNT_BITS, _GRAIN, _LARGEST = 10, 256, 7.9
_CHUNK = 2**_COUNT_BITS - 1

Words = NDArray[np.int32]


class TableSearch(NamedTuple):
    symbols: NDArray[np.uint8]
    resets: Flags
    rows: Words
    prior_rows: float
    """How many rows of zero each state's output is shrunk by."""
    log_priors: Floats
    """Of one table, by the number of states that it uses."""
    stream: Stream
    sizes: Words
    parents: Words
    """(symbols + 1, lineages)"""
    children: Words
    fitness: Floats
    visited: Words
    """The states that each parent uses, as bits."""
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
        rows = (np.rint(np.clip(outcomes, -_LARGEST, _LARGEST) * _GRAIN).astype(np.int32) << _COUNT_BITS) + 1
        sizes = np.resize(np.array(_SIZES, np.int32), LINEAGES)
        founders = np.zeros((alphabet + 1, LINEAGES), np.int32)
        founders[:-1] = (
            (rng.integers(sizes, size=(STATES, alphabet, LINEAGES)).T << 4 * np.arange(STATES)).sum(axis=2).T
        )
        return cls(
            symbols=symbols,
            resets=np.ascontiguousarray(resets),
            rows=rows * counted,
            prior_rows=float(prior_rows),
            log_priors=np.array([-np.inf, -np.inf, *(_log_prior(used, alphabet) for used in range(2, STATES + 1))]),
            stream=stream_from(rng),
            sizes=sizes,
            parents=founders,
            children=founders.copy(),
            fitness=np.full(LINEAGES, -np.inf),
            visited=np.full(LINEAGES, 2**STATES - 1, np.int32),
            best=np.zeros((_KEPT, alphabet + 1), np.int32),
            log_odds=np.full(_KEPT, -np.inf),
        )

    def run(self, generations: int) -> None:
        sums, counts = np.empty((2, STATES, LINEAGES))
        _evolve(self, generations, sums, counts, np.empty(STATES * _WIDTH, np.int32))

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


@compiled
def _evolve(search: TableSearch, generations: int, sums: Floats, counts: Floats, work: Words) -> None:
    parents, children = search.parents, search.children
    for _ in range(generations):
        _tally(search, sums, counts, work)
        for lineage in range(LINEAGES):
            gain, volume, used, visited = 0.0, 1.0, 0, 0
            for state in range(STATES):
                if counts[state, lineage]:
                    gain += (sums[state, lineage] / _GRAIN) ** 2 / (counts[state, lineage] + search.prior_rows)
                    volume *= 1 + counts[state, lineage] / search.prior_rows
                    used, visited = used + 1, visited | 1 << state
            evidence = (gain - math.log(volume)) / 2
            _note(search, lineage, evidence + search.log_priors[used])
            fitness = evidence + _PARSIMONY * search.log_priors[used]
            if fitness - search.fitness[lineage] > _HEAT * math.log(uniform(search.stream)):
                search.fitness[lineage], search.visited[lineage] = fitness, visited
                for word in range(len(parents)):
                    parents[word, lineage] = children[word, lineage]
            for word in range(len(parents)):
                children[word, lineage] = parents[word, lineage]
            _mutate(search, lineage)


@inlined
def _tally(search: TableSearch, sums: Floats, counts: Floats, work: Words) -> None:
    """Each child's sum and count of the outcomes by state. A state is held as its shift within a word."""
    tables, symbols, resets, rows = search.children, search.symbols, search.resets, search.rows
    for state in range(STATES):
        for lineage in range(LINEAGES):
            sums[state, lineage] = counts[state, lineage] = 0
    for lane in range(0, LINEAGES, _WIDTH):
        shift = start = load(tables, (len(tables) - 1) * LINEAGES + lane, _WIDTH) << 2
        for first in range(0, len(rows), _CHUNK):
            # Named one by one, so that they stay in registers. Each sums the rows spent in that state or a later one.
            from0 = from1 = from2 = from3 = from4 = from5 = from6 = from7 = splat(np.int32(0), _WIDTH)
            for row in range(first, min(first + _CHUNK, len(rows))):
                if item(resets, row):
                    shift = start
                shift = (load(tables, np.intp(item(symbols, row)) * LINEAGES + lane, _WIDTH) >> shift & 7) << 2
                value = item(rows, row)
                from0, from1 = from0 + value, where(shift > 0, from1 + value, from1)
                from2, from3 = where(shift > 4, from2 + value, from2), where(shift > 8, from3 + value, from3)
                from4, from5 = where(shift > 12, from4 + value, from4), where(shift > 16, from5 + value, from5)
                from6, from7 = where(shift > 20, from6 + value, from6), where(shift > 24, from7 + value, from7)
            totals = from0 - from1, from1 - from2, from2 - from3, from3 - from4, from4 - from5, from5 - from6
            for state, total in enumerate((*totals, from6 - from7, from7)):
                store(work, state * _WIDTH, total)
            for state in range(STATES):
                for each in range(_WIDTH):
                    sums[state, lane + each] += work[state * _WIDTH + each] >> _COUNT_BITS
                    counts[state, lane + each] += work[state * _WIDTH + each] & _CHUNK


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
def _mutate(search: TableSearch, lineage: int) -> None:
    """Redirects moves until one that the parent uses has changed. The others drift, and may come into use later."""
    tables, stream, size = search.children, search.stream, search.sizes[lineage]
    while True:
        if uniform(stream) < _NEW_START:
            tables[len(tables) - 1, lineage] = below(stream, size)
        else:
            state, symbol = below(stream, size), below(stream, len(tables) - 1)
            old = tables[symbol, lineage] >> 4 * state & 7
            tables[symbol, lineage] ^= (old ^ (old + 1 + below(stream, size - 1)) % size) << 4 * state
            if not search.visited[lineage] >> state & 1:
                continue
        if uniform(stream) > _ANOTHER_MUTATION:
            return
