"""Runs many automata over the same rows at once, and sums the outcomes that follow each of their states.

A table is packed in one 32-bit word for each symbol, four bits a state, and a last word for its first state.

Adding each outcome to one of eight sums would take eight additions a row. So rows with nearly the same outcome form a
group, and a row only adds 1 to its group's word, in which four bits count each state's visits. A group's mean outcome
then stands for its rows, which hides about 0.2% of their variance.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from evofx.arrays import Flags, Floats, Integers
from evofx.compute.compiling import compiled, inlined
from evofx.compute.vectors import LANES, aligned, convert, item, load, splat, store, view
from evofx.models.committee.state_table import STATES

TABLES = 64
_WIDTH = min(8 * LANES, TABLES)  # enough tables at once that none waits for its previous step
_LEVELS_PER_DEVIATION, _LEVELS = 6, 97
_GROUP = 15  # rows: the most that four bits can count
# One addition serves a state's sum and its count: a row is its outcome in steps of 1/256, above ten bits for counting.
_COUNT_BITS, _GRAIN = 10, 256
_CHUNK = 2**_COUNT_BITS - 1
_LARGEST = 7.9  # a chunk of such outcomes just fits in 32 bits
_GROUPS = 1 + _CHUNK // _GROUP + _LEVELS

Words = NDArray[np.int32]


class Tally(NamedTuple):
    symbols: NDArray[np.uint8]
    resets: Flags
    groups: NDArray[np.uint8]
    """Each row's, numbered from 1 within its chunk of rows; 0 if it does not count."""
    last_groups: Integers
    """The highest number in each chunk."""
    worths: Words
    """(chunks, groups): what one row of the group adds."""
    visits: NDArray[np.uint32]
    """(groups, _WIDTH). Those of groups 1 and up are zero between chunks."""
    sums: Floats
    """(states, TABLES)"""
    counts: Floats

    @classmethod
    def of(cls, symbols: NDArray[np.uint8], resets: Flags, outcomes: Floats, counted: Flags) -> Self:
        """`outcomes` are in units of their noise."""
        outcomes, chunks = np.where(counted, np.clip(outcomes, -_LARGEST, _LARGEST), 0), -(-len(outcomes) // _CHUNK)
        deviations = outcomes / (np.sqrt(outcomes @ outcomes / max(counted.sum(), 1)) or 1)
        places = np.clip(_LEVELS_PER_DEVIATION * deviations + _LEVELS / 2, 0, _LEVELS - 1)
        levels = np.where(counted, places, -1).astype(np.int64)
        groups, (totals, sizes) = np.zeros(len(outcomes), np.uint8), np.zeros((2, chunks, _GROUPS))
        _group(outcomes, levels, groups, totals, sizes, np.empty(_LEVELS, np.int64))
        worths = (np.rint(_GRAIN * totals / np.maximum(sizes, 1)).astype(np.int32) << _COUNT_BITS) + 1
        visits, (sums, counts) = aligned(_GROUPS, _WIDTH, dtype=np.uint32), aligned(2, STATES, TABLES, dtype=float)
        return cls(symbols, np.ascontiguousarray(resets), groups, (sizes > 0).sum(axis=1), worths, visits, sums, counts)


@compiled
def _group(
    outcomes: Floats, levels: Integers, groups: NDArray[np.uint8], totals: Floats, sizes: Floats, latest: Integers
) -> None:
    """Each row joins the `latest` group of its level, or begins one. A level of -1 joins none."""
    for chunk in range(len(totals)):
        count = 0
        for each in range(_LEVELS):
            latest[each] = 0
        for row in range(chunk * _CHUNK, min((chunk + 1) * _CHUNK, len(levels))):
            level = levels[row]
            if level < 0:
                continue
            group = latest[level]
            if not group or sizes[chunk, group] == _GROUP:
                count += 1
                group = count
            groups[row], latest[level] = group, group
            totals[chunk, group] += outcomes[row]
            sizes[chunk, group] += 1


@inlined
def count_up(tally: Tally, tables: Words) -> None:
    """Fills in the sums and counts for tables (symbols + 1, TABLES). A state is held as its shift within a word."""
    for state in range(STATES):
        for table in range(TABLES):
            tally.sums[state, table] = tally.counts[state, table] = 0
    for first in range(0, TABLES, _WIDTH):
        shift = start = load(tables, (len(tables) - 1) * TABLES + first, _WIDTH) << 2
        for chunk in range(len(tally.worths)):
            for row in range(chunk * _CHUNK, min((chunk + 1) * _CHUNK, len(tally.groups))):
                if item(tally.resets, row):
                    shift = start
                shift = (load(tables, np.intp(item(tally.symbols, row)) * TABLES + first, _WIDTH) >> shift & 7) << 2
                at = np.intp(item(tally.groups, row)) * _WIDTH
                store(tally.visits, at, load(tally.visits, at, _WIDTH) + view(1 << shift, np.uint32))
            for lane in range(0, _WIDTH, LANES):
                _add_visits(tally, chunk, lane, first + lane)


@inlined
def _add_visits(tally: Tally, chunk: int, lane: int, table: int) -> None:
    """Adds one chunk's visits to the sums and counts of one register's tables, and clears them."""
    # Named one by one, so that they stay in registers. Each also holds 16 times the next, which is taken out after.
    state0 = state1 = state2 = state3 = state4 = state5 = state6 = state7 = zeros = splat(np.uint32(0), LANES)
    for group in range(1, 1 + item(tally.last_groups, chunk)):
        visits, worth = load(tally.visits, group * _WIDTH + lane, LANES), item(tally.worths, chunk * _GROUPS + group)
        store(tally.visits, group * _WIDTH + lane, zeros)
        state0, state1 = state0 + visits * worth, state1 + (visits >> 4) * worth
        state2, state3 = state2 + (visits >> 8) * worth, state3 + (visits >> 12) * worth
        state4, state5 = state4 + (visits >> 16) * worth, state5 + (visits >> 20) * worth
        state6, state7 = state6 + (visits >> 24) * worth, state7 + (visits >> 28) * worth
    totals = state0, state1, state2, state3, state4, state5, state6, state7, zeros
    for state in range(STATES):
        total, at = view(totals[state] - (totals[state + 1] << 4), np.int32), state * TABLES + table
        store(tally.sums, at, load(tally.sums, at, LANES) + convert(total >> _COUNT_BITS, np.float64) / _GRAIN)
        store(tally.counts, at, load(tally.counts, at, LANES) + convert(total & _CHUNK, np.float64))
