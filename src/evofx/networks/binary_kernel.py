"""The kernel of any binary network: one candidate on each lane, and one unit on each bit of the lane.

A unit's weights are two masks: which are not zero, and which are negative. Of the `live` that are not zero, those
that agree with the state number `count_ones((state ^ negative) & nonzero)`. So `drive + weights @ state > 0` becomes
`agreeing > (live - drive) // 2`, against a threshold that depends only on the signs of the inputs. The margin,
`threshold - agreeing`, is then negative and small, so its top four bits are all set, and any of them can stand for
the unit. Units therefore fill a lane from its top bit down, four at a time.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evofx.arrays import Floats, Singles
from evofx.compute.compiling import Step, inlined
from evofx.compute.vectors import (
    LANES,
    Vector,
    aligned,
    convert,
    count_ones,
    fma,
    fold,
    item,
    load,
    maximum,
    minimum,
    scratch,
    splat,
    store,
    where,
)
from evofx.networks.network import Scorer
from evofx.networks.problem import CHUNK, Problem, SignLosses

MAX_UNITS = 128

_GROUP = 2 * LANES  # candidates whose float32 sums are made at once
_TILE = 4  # units updated at once
_MOST_TABULATED_INPUTS = 6

Words = NDArray[np.unsignedinteger[Any]]


class _Workspace(NamedTuple):
    """A series, and tables whose last axis is a block of candidates. The output counts as one more unit."""

    problem: Problem
    falls: Singles
    """(patterns, inputs): minus the inputs' signs, in every pattern or, with many inputs, at each step."""
    rows: NDArray[np.uint8]
    """Each step's row of thresholds."""
    losses: SignLosses
    counted: NDArray[np.int8]
    """`losses.if_up` if those are all the extras, and are -1, 0 or 1, which add up faster; otherwise empty."""
    genes: Singles
    """(hidden, genes of a unit)"""
    live: Singles
    """(hidden + 1,)"""
    masks: Words
    """(words, negative | nonzero, units + 1). The units are padded to whole tiles."""
    bits: Words
    """(_TILE,): the top bits."""
    thresholds: Words
    """(patterns or CHUNK, units), and then one for the output."""
    totals: Floats


def scorer(hidden: int, problem: Problem) -> Scorer:
    steps, inputs = problem.x.shape
    bits = next(bits for bits in (8, 16, 32) if bits >= min(hidden, 32))
    word, words, block = np.dtype(f"uint{bits}"), -(-hidden // bits), max(32 * LANES // bits, _GROUP)
    if hidden <= _TILE and problem.batch > block:
        block *= 2  # so little work a step leaves the processor waiting for the last
    units = hidden + -hidden % _TILE
    if inputs <= _MOST_TABULATED_INPUTS:
        rising = np.arange(2**inputs)[:, None] >> np.arange(inputs) & 1 > 0
        rows = (problem.x > 0).view(np.uint8) @ (1 << np.arange(inputs, dtype=np.uint8))
    else:
        rising, rows = problem.x > 0, (np.arange(steps) % CHUNK).astype(np.uint8)
    losses = problem.sign_losses()
    countable = not len(losses.if_reversed) and (losses.if_up == np.sign(losses.if_up)).all()
    work = _Workspace(
        problem=problem,
        falls=np.where(rising, np.float32(-1), np.float32(1)),
        rows=rows,
        losses=losses,
        counted=losses.if_up[: steps if countable else 0].astype(np.int8),
        genes=aligned(hidden, inputs + hidden + 1, block),
        live=aligned(hidden + 1, block),
        masks=aligned(words, 2, units + 1, block, dtype=word),
        bits=np.repeat(1 << bits - 1 - np.arange(_TILE, dtype=word), block),
        thresholds=aligned(min(len(rising), CHUNK) * units + 1, block, dtype=word),
        totals=aligned(block, dtype=np.float64),
    )
    return Scorer(_kernel(units if bits == 8 else 0, bits, words, block), work, block)


@inlined
def _threshold(margin: Vector, hidden: int, like: Words) -> Vector:
    return convert(minimum(maximum(convert(margin, np.int32) >> 1, -1), hidden), like.dtype)


@inlined
def _put_on_lanes(work: _Workspace, candidates: Singles, first: int, count: int) -> None:
    genes, masks = work.genes, work.masks
    hidden, row, block = genes.shape
    words, _, slots, _ = masks.shape
    inputs, bits = row - hidden - 1, 8 * masks.itemsize
    for n in range(count):
        for gene in range(hidden * row):
            store(genes, gene * block + n, load(candidates, (first + n) * hidden * row + gene, 1))
    for lane in range(0, count, _GROUP):
        for j in range(hidden + 1):
            at, stride, slot = (j * row + inputs, 1, j) if j < hidden else (row - 1, row, slots - 1)
            live = splat(np.float32(0), _GROUP)
            for word in range(words):
                negative = nonzero = splat(np.int32(0), _GROUP)
                for k in range(word * bits, min(word * bits + bits, hidden)):
                    weight, bit = load(genes, (at + k * stride) * block + lane, _GROUP), 1 << word * bits + bits - 1 - k
                    negative = where(weight < 0, negative | bit, negative)
                    nonzero = where(weight * weight > 0, nonzero | bit, nonzero)
                    live = fma(weight, weight, live)
                store(masks, (2 * word * slots + slot) * block + lane, convert(negative, masks.dtype))
                store(masks, ((2 * word + 1) * slots + slot) * block + lane, convert(nonzero, masks.dtype))
            store(work.live, j * block + lane, live)
        store(work.thresholds, work.thresholds.size - block + lane, _threshold(live, hidden, masks))


@inlined
def _tabulate(work: _Workspace, count: int, start: int, group: int) -> None:
    """The thresholds for the patterns of signs from `start` on."""
    hidden, row, block = work.genes.shape
    inputs, units = row - hidden - 1, work.masks.shape[2] - 1
    for lane in range(0, count, group):
        for j in range(hidden):
            for pattern in range(min(CHUNK, len(work.falls) - start)):
                margin = load(work.live, j * block + lane, group)
                for i in range(inputs):
                    fall = item(work.falls, (start + pattern) * inputs + i)
                    margin = fma(load(work.genes, (j * row + i) * block + lane, group), fall, margin)
                store(work.thresholds, (pattern * units + j) * block + lane, _threshold(margin, hidden, work.masks))


@inlined
def _add_extras(work: _Workspace, margins: Any, count: int, start: int, stop: int) -> None:
    block, top = len(work.totals), item(work.bits, 0)
    for lane in range(0, count, _GROUP):
        extra = splat(np.float32(0), _GROUP)
        for t in range(start, stop):
            up = load(margins, (t - start + 1) * block + lane, _GROUP) > top
            extra = where(up, extra + item(work.losses.if_up, t), extra)
            if len(work.losses.if_reversed):
                was_up = load(margins, (t - start) * block + lane, _GROUP) > top
                extra = where(up ^ was_up, extra + item(work.losses.if_reversed, t), extra)
        store(work.totals, lane, load(work.totals, lane, _GROUP) + convert(extra, np.float64))


@inlined
def _write_forecasts(work: _Workspace, margins: Any, first: int, count: int, start: int, stop: int) -> None:
    for n in range(count):
        for t in range(start, stop):
            up = margins[(t - start + 1) * len(work.totals) + n] > item(work.bits, 0)
            work.problem.forecasts[first + n, t] = 1 if up else -1


@inlined
def _agreeing(state: Vector, masks: Words, word: int, unit: int, lanes: int) -> Vector:
    _, _, slots, block = masks.shape
    at = (2 * word * slots + unit) * block
    return count_ones((state ^ load(masks, at, lanes)) & load(masks, at + slots * block, lanes))


@cache
def _kernel(fixed_units: int, bits: int, words: int, block: int) -> Step:
    """With `fixed_units` the loop over tiles unrolls; 0 serves any number."""
    room, width, chunk, top = words * block, _TILE * block, (CHUNK + 1) * block, 1 << bits - 1
    group = min(block, 4 * LANES)

    @Step
    def run(work: _Workspace, candidates: Singles, losses: Floats) -> None:
        problem, masks, thresholds = work.problem, work.masks, work.thresholds
        steps, units = len(problem.x), fixed_units or masks.shape[2] - 1
        state, fresh, margins = scratch(room, masks), scratch(room, masks), scratch(chunk, masks)
        store(margins, 0, splat(masks.dtype.type(0), block))
        unit_bits = load(work.bits, 0, width)
        for first in range(0, len(candidates), block):
            count = min(block, len(candidates) - first)
            _put_on_lanes(work, candidates, first, count)
            store(work.totals, 0, splat(work.losses.all_down, block))
            for start in range(0, steps, CHUNK):
                stop = min(start + CHUNK, steps)
                if start < len(work.falls):
                    _tabulate(work, count, start, group)
                for t in range(start, stop):
                    if t == 0 or item(problem.resets, t):
                        store(state, 0, splat(masks.dtype.type(-1), room))
                    row = item(work.rows, t) * units
                    store(fresh, 0, splat(masks.dtype.type(0), room))
                    for j in range(0, units, _TILE):
                        tile = load(thresholds, (row + j) * block, width)
                        for word in range(words):
                            tile = tile - _agreeing(load(state, word * block, block), masks, word, j, width)
                        at = (j // bits if words > 1 else 0) * block
                        store(fresh, at, load(fresh, at, block) | fold(tile & unit_bits, block) >> j % bits)
                    store(state, 0, load(fresh, 0, room))
                    margin = load(thresholds, thresholds.size - block, block)
                    for word in range(words):
                        margin = margin - _agreeing(load(state, word * block, block), masks, word, units, block)
                    store(margins, (t - start + 1) * block, margin)
                if len(problem.forecasts):
                    _write_forecasts(work, margins, first, count, start, stop)
                elif len(work.counted):
                    extra = splat(np.int8(0), block)
                    for t in range(start, stop):
                        up = load(margins, (t - start + 1) * block, block) > top
                        extra = where(up, extra + item(work.counted, t), extra)
                    store(work.totals, 0, load(work.totals, 0, block) + convert(extra, np.float64))
                else:
                    _add_extras(work, margins, count, start, stop)
                store(margins, 0, load(margins, (stop - start) * block, block))  # the step before the next chunk
            for n in range(count):
                losses[first + n] = work.totals[n] / problem.total_weight

    return run
