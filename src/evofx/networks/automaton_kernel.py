"""The kernel of a binary network of up to four units and three inputs, which is an automaton of 16 states.

For each pattern of the inputs' signs, a candidate's next states fit in a table of 16 bytes, and one instruction looks
up a state in each of the tables that a register holds. The tables are first composed, so that one look-up covers a
stride of up to three steps. Each byte holds the state in its low four bits, and the last three outputs above them.
Those three bits then pick the stride's loss from eight that were worked out beforehand, whatever the loss and weights.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evofx.arrays import Flags, Floats, Singles
from evofx.compute.compiling import Step, inlined
from evofx.compute.vectors import (
    LANES,
    aligned,
    convert,
    fma,
    fold,
    item,
    load,
    look_up_bytes,
    look_up_floats,
    scratch,
    splat,
    store,
    view,
    where,
)
from evofx.networks.losses import PROFIT
from evofx.networks.network import Scorer
from evofx.networks.problem import CHUNK, Problem

MAX_UNITS, MAX_INPUTS = 4, 3

Bytes = NDArray[np.uint8]

_STATES, _ALL_UP, _LATEST_OUTPUT, _EARLIER_OUTPUTS = 16, 15, 0x40, 0x30
_BLOCK = 2 * LANES  # candidates, whose tables fill eight registers
_WIDTH, _QUADS, _FEEDBACKS = _STATES * _BLOCK, 4 * _BLOCK, _STATES * MAX_UNITS
_BITS = (np.arange(_STATES) >> np.arange(MAX_UNITS)[:, None] & 1).astype(np.float32)
_SIGNS = 2 * _BITS - 1  # of each unit in each state
_OUTPUTS = _BITS[:3, :8]
_REVERSALS = np.abs(_OUTPUTS - np.roll(_OUTPUTS, 1, axis=0))
_IDENTITY = np.tile(np.arange(_STATES, dtype=np.uint8), _BLOCK)
# A candidate's state fills its 16 bytes. Keeping a different four of them in each pair of registers lets all eight fold
# into two. The tables are placed so that the candidates then come out in order.
_KEPT = -np.int32(np.arange(_QUADS) % 4 == np.arange(_QUADS) // _BLOCK)
_PLACES = np.array([(n % 4 * 2 + n // LANES) * 4 * LANES + n % LANES // 4 * _STATES for n in range(_BLOCK)])


class _Workspace(NamedTuple):
    hidden: int
    inputs: int
    stride: int
    words: Bytes
    """Each stride's signs of the inputs, as bits."""
    restarts: Flags
    stride_losses: Singles
    """(strides, 8), beyond that of always saying -1."""
    all_down: float
    total_weight: float
    forecasts: Singles
    single_steps: Bytes
    """(patterns + 1, _WIDTH): the next states, and then each state's output."""
    tables: Bytes
    """(words, _WIDTH)"""
    totals: Floats


def scorer(hidden: int, problem: Problem) -> Scorer:
    inputs = problem.x.shape[1]
    patterns = (problem.x > 0) @ 2 ** np.arange(inputs, dtype=np.float32)
    if len(problem.forecasts):
        stride, words, restarts, all_down, losses = 1, patterns, problem.resets, 0.0, _OUTPUTS
    else:
        # A profit needs the output before the stride as well, and three inputs would need too many tables.
        stride = 2 if problem.loss == PROFIT or inputs == 3 else 3
        all_down, if_up, if_reversed = problem.sign_losses()
        (patterns, if_up, *reversals), restarts = _strides(problem.resets, stride, patterns, if_up, if_reversed)
        words = patterns @ 2 ** np.arange(0, inputs * stride, inputs, dtype=np.float32)
        losses = sum((each @ _REVERSALS[-stride:] for each in reversals), if_up @ _OUTPUTS[-stride:])
    tables = aligned(2**inputs + 1 + 2 ** (inputs * stride), _WIDTH, dtype=np.uint8)
    work = _Workspace(
        hidden=hidden,
        inputs=inputs,
        stride=stride,
        words=words.astype(np.uint8),
        restarts=restarts,
        stride_losses=np.ascontiguousarray(losses),
        all_down=all_down,
        total_weight=problem.total_weight,
        forecasts=problem.forecasts,
        single_steps=tables[: 2**inputs + 1],
        tables=tables[2**inputs + 1 :],
        totals=np.zeros(_BLOCK),
    )
    return Scorer(_run, work, 16 * _BLOCK)


def _strides(resets: Flags, stride: int, *columns: Singles) -> tuple[list[Singles], Flags]:
    """The columns that are not empty as (strides, stride), padded with zeros so that each reset begins a stride."""
    steps, starts = len(resets), resets.nonzero()[0]
    places: slice | NDArray[np.intp] = slice(steps)
    if len(starts):
        padding = np.zeros(steps, np.intp)
        padding[starts] = -np.diff(starts, prepend=0) % stride
        places = np.arange(steps) + padding.cumsum()
        steps, starts = places[-1] + 1, places[starts]
    restarts, padded = np.zeros(-(-steps // stride), bool), []
    restarts[starts // stride] = True
    for column in filter(len, columns):
        padded.append(np.zeros((len(restarts), stride), np.float32))
        padded[-1].reshape(-1)[places] = column
    return padded, restarts


@inlined
def _tabulate(single_steps: Bytes, candidates: Singles, first: int, count: int, hidden: int, inputs: int) -> None:
    """One candidate at a time, with a state on each lane."""
    row, feedbacks, zero = inputs + hidden + 1, scratch(_FEEDBACKS, candidates), splat(np.int32(0), _STATES)
    for n in range(count):
        genes, place, output = (first + n) * hidden * row, item(_PLACES, n), splat(np.float32(0), _STATES)
        for j in range(hidden):
            feedback = splat(np.float32(0), _STATES)
            for k in range(hidden):
                weight = item(candidates, genes + j * row + inputs + k)
                feedback = fma(load(_SIGNS, k * _STATES, _STATES), weight, feedback)
            store(feedbacks, j * _STATES, feedback)
            output = fma(load(_SIGNS, j * _STATES, _STATES), item(candidates, genes + j * row + row - 1), output)
        store(single_steps, (_WIDTH << inputs) + place, convert(where(output > 0, _LATEST_OUTPUT, zero), np.uint8))
        for pattern in range(1 << inputs):
            state = zero
            for j in range(hidden):
                total = load(feedbacks, j * _STATES, _STATES)
                for i in range(inputs):
                    weight = item(candidates, genes + j * row + i)
                    total = total + weight if pattern >> i & 1 else total - weight
                state = where(total > 0, state | 1 << j, state)
            store(single_steps, pattern * _WIDTH + place, convert(state, np.uint8))


@inlined
def _compose(work: _Workspace) -> None:
    single_steps, tables, patterns = work.single_steps, work.tables, 1 << work.inputs
    outputs = load(single_steps, patterns * _WIDTH, _WIDTH)
    for pattern in range(patterns):
        states = load(single_steps, pattern * _WIDTH, _WIDTH)
        store(single_steps, pattern * _WIDTH, states | look_up_bytes(outputs, states))
    store(tables, 0, load(_IDENTITY, 0, _WIDTH) | outputs)
    for done in range(work.stride):
        words = 1 << work.inputs * done
        for word in range(words):
            before = load(tables, word * _WIDTH, _WIDTH)
            earlier = before >> 1 & _EARLIER_OUTPUTS
            for pattern in range(patterns):
                after = look_up_bytes(load(single_steps, pattern * _WIDTH, _WIDTH), before)
                store(tables, (pattern * words + word) * _WIDTH, after | earlier)


@inlined
def _write_forecasts(work: _Workspace, candidate: int, place: int) -> None:
    steps, entry = len(work.words), _ALL_UP
    for t in range(steps):
        state = _ALL_UP if item(work.restarts, t) else entry & _ALL_UP
        entry = item(work.tables, item(work.words, t) * _WIDTH + place + state)
        store(work.forecasts, candidate * steps + t, splat(np.float32((entry >> 6) * 2 - 1), 1))


@Step
def _run(work: _Workspace, candidates: Singles, losses: Floats) -> None:
    hidden, inputs, strides = work.hidden, work.inputs, len(work.words)
    all_up = splat(np.uint8(_ALL_UP), _WIDTH)
    for first in range(0, len(candidates), _BLOCK):
        count = min(_BLOCK, len(candidates) - first)
        if hidden == MAX_UNITS and inputs == 1:  # the usual sizes are spelled out, so that their loops unroll
            _tabulate(work.single_steps, candidates, first, count, MAX_UNITS, 1)
        elif hidden == MAX_UNITS and inputs == 2:
            _tabulate(work.single_steps, candidates, first, count, MAX_UNITS, 2)
        else:
            _tabulate(work.single_steps, candidates, first, count, hidden, inputs)
        _compose(work)
        if len(work.forecasts):
            for n in range(count):
                _write_forecasts(work, first + n, item(_PLACES, n))
            continue
        entries, totals = all_up, splat(work.all_down, _BLOCK)
        for start in range(0, strides, CHUNK):
            partial = splat(np.float32(0), _BLOCK)
            for t in range(start, min(start + CHUNK, strides)):
                if item(work.restarts, t):
                    entries = all_up
                entries = look_up_bytes(load(work.tables, item(work.words, t) * _WIDTH, _WIDTH), entries)
                outputs = fold(view(entries, np.int32) & load(_KEPT, 0, _QUADS), _BLOCK) >> 4
                partial = partial + look_up_floats(load(work.stride_losses, 8 * t, 8), outputs)
            totals = totals + convert(partial, np.float64)
        store(work.totals, 0, totals / work.total_weight)
        for n in range(count):
            losses[first + n] = work.totals[n]
