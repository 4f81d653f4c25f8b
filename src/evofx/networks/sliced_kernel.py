"""A faster kernel for the published binary network, when hundreds of candidates come at once: one on each bit.

With one input and four units the network is an automaton of 16 states. Its table says, for each input and state, which
units come up next and whether the forecast does. A step picks each candidate's row, halving the rows left with
each unit. Misses are counted in binary, with one register for each digit.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evofx.arrays import Flags, Floats, Singles
from evofx.compute.compiling import Step, inlined
from evofx.compute.vectors import (
    LANES,
    Vector,
    aligned,
    convert,
    item,
    load,
    load_bits,
    maximum,
    minimum,
    scratch,
    splat,
    store,
    store_bits,
    where,
)
from evofx.networks.network import Scorer
from evofx.networks.task import MISSES, Task

_UNITS, _STATES, _DIGITS = 4, 16, 10
_GENES = _UNITS * (_UNITS + 2)
_BYTES = 4 * LANES  # of a register
_BLOCK, _ROW, _COUNTER = 8 * _BYTES, (_UNITS + 1) * _BYTES, _DIGITS * _BYTES
_CHUNK = 2**_DIGITS - 1

Bytes = NDArray[np.int8]


class _Work(NamedTuple):
    rising: NDArray[np.uint8]
    resets: Flags
    rose: Bytes
    """Each step's target, as all ones or all zeros."""
    columns: Singles
    """(genes, _BYTES)"""
    genes: Bytes
    table: Bytes
    """(input, state, units and forecast, _BYTES)"""
    digits: Bytes
    totals: Floats


def suits(hidden: int, task: Task) -> bool:
    published = hidden == _UNITS and task.x.shape[1] == 1 and task.loss == MISSES
    return published and task.batch >= _BLOCK and bool((task.weights == 1).all())


def scorer(task: Task) -> Scorer:
    work = _Work(
        rising=(task.x[:, 0] > 0).view(np.uint8),
        resets=task.resets,
        rose=-(task.y > 0).view(np.int8),
        columns=aligned(_GENES, _BYTES),
        genes=aligned(_GENES, _BYTES, dtype=np.int8),
        table=aligned(2, _STATES, _ROW, dtype=np.int8),
        digits=aligned(_COUNTER, dtype=np.int8),
        totals=aligned(_BLOCK, dtype=np.float64),
    )
    return Scorer(_run, work, _BLOCK)


@inlined
def _tabulate(work: _Work, candidates: Singles, first: int, count: int) -> None:
    genes, zero = work.genes, splat(np.int8(0), _BYTES)
    for lane in range(0, count, _BYTES):
        for n in range(min(_BYTES, count - lane)):
            for gene in range(_GENES):
                store(work.columns, gene * _BYTES + n, load(candidates, (first + lane + n) * _GENES + gene, 1))
        for at in range(0, _GENES * _BYTES, _BYTES):
            # An input weight beyond this outvotes the state just the same.
            weights = minimum(maximum(load(work.columns, at, _BYTES), -_UNITS - 1), _UNITS + 1)
            store(genes, at, convert(weights, np.int8))
        for row in range(2 * _STATES):
            at, output = row * _ROW + lane // 8, zero
            for j in range(_UNITS):
                unit, total = j * (_UNITS + 2) * _BYTES, zero
                for k in range(_UNITS + 1):  # the input's sign is the row's top bit, and the units' follow it
                    down = (row >> _UNITS - k & 1) - 1
                    total = total + ((load(genes, unit + k * _BYTES, _BYTES) ^ down) - down)
                weight = load(genes, unit + (_UNITS + 1) * _BYTES, _BYTES)
                output = where(total > 0, output + weight, output - weight)
                store_bits(work.table, at + j * _BYTES, total > 0)
            store_bits(work.table, at + _UNITS * _BYTES, output > 0)
    # A row for a unit that is up becomes its difference from the row for down, so that picking is one instruction.
    for unit_bit in range(_UNITS):
        for row in range(2 * _STATES):
            if row >> unit_bit & 1:
                if_down = load(work.table, (row - (1 << unit_bit)) * _ROW, _ROW)
                store(work.table, row * _ROW, load(work.table, row * _ROW, _ROW) ^ if_down)


@inlined
def _four_rows(table: Bytes, at: int, third: Vector, fourth: Vector) -> Vector:
    """Of four consecutive rows, the one that the last two units pick."""
    low = _pick(fourth, load(table, at + _ROW, _ROW), load(table, at, _ROW))
    return _pick(third, _pick(fourth, load(table, at + 3 * _ROW, _ROW), load(table, at + 2 * _ROW, _ROW)), low)


@inlined
def _pick(up: Vector, change: Vector, if_down: Vector) -> Vector:
    return if_down ^ (up & change)


@Step
def _run(work: _Work, candidates: Singles, losses: Floats) -> None:
    table, steps = work.table, len(work.rising)
    state, digits = scratch(_ROW, table), scratch(_COUNTER, table)
    for first in range(0, len(candidates), _BLOCK):
        count = min(_BLOCK, len(candidates) - first)
        _tabulate(work, candidates, first, count)
        for n in range(count):
            work.totals[n] = 0
        for start in range(0, steps, _CHUNK):
            store(digits, 0, splat(np.int8(0), _COUNTER))
            for t in range(start, min(start + _CHUNK, steps)):
                if t == 0 or item(work.resets, t):
                    store(state, 0, splat(np.int8(-1), _ROW))
                a, b = load(state, 0, _BYTES), load(state, _BYTES, _BYTES)
                c, d = load(state, 2 * _BYTES, _BYTES), load(state, 3 * _BYTES, _BYTES)
                at = item(work.rising, t) * _STATES * _ROW
                low = _pick(b, _four_rows(table, at + 4 * _ROW, c, d), _four_rows(table, at, c, d))
                high = _pick(b, _four_rows(table, at + 12 * _ROW, c, d), _four_rows(table, at + 8 * _ROW, c, d))
                store(state, 0, _pick(a, high, low))
                carry = load(state, _UNITS * _BYTES, _BYTES) ^ item(work.rose, t)
                for place in range(_DIGITS):
                    digit = load(digits, place * _BYTES, _BYTES)
                    store(digits, place * _BYTES, digit ^ carry)
                    carry = carry & digit
            store(work.digits, 0, load(digits, 0, _COUNTER))
            for lane in range(0, count, _BYTES):
                totals = load(work.totals, lane, _BYTES)
                for place in range(_DIGITS):
                    is_set = load_bits(work.digits, place * _BYTES + lane // 8, _BYTES)
                    totals = where(is_set, totals + (1 << place), totals)
                store(work.totals, lane, totals)
        for n in range(count):
            losses[first + n] = work.totals[n] / steps
