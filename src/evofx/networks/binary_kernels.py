"""The binary network's kernel: one candidate on each byte of a register.

A unit that is +1 is held as a mask of ones, and -1 as zeros. With `drive` from the inputs, `drive + sum(w * h) > 0`
then becomes `sum(w & mask) > (sum(w) - drive) // 2`: one AND and one addition a weight, against a threshold that
depends only on the signs of the inputs.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evofx.arrays import Flags, Floats, Singles
from evofx.networks.compiling import compiled, inlined
from evofx.networks.network import Scorer
from evofx.networks.task import CHUNK, Task, plain_step_losses
from evofx.networks.vectors import (
    LANES,
    Vector,
    aligned,
    convert,
    fma,
    load,
    maximum,
    minimum,
    scratch,
    splat,
    store,
    where,
)

MAX_UNITS = 128

_BLOCK = 4 * LANES
_MOST_UNITS_IN_REGISTERS = 6
_MOST_TABULATED_INPUTS = 8

Small = NDArray[np.signedinteger[Any]]


class _Block(NamedTuple):
    """A series, and tables whose last axis is a block of candidates."""

    signs: Singles
    """(steps, inputs)"""
    patterns: NDArray[np.uint8]
    """Each step's row of thresholds."""
    resets: Flags
    genes: Singles
    """(hidden, genes of a unit)"""
    weight_sums: Singles
    """(hidden,)"""
    weights: Small
    """(hidden + 1, hidden): the recurrent weights, then the output's."""
    thresholds: Small
    """(patterns, hidden): a row for every pattern of signs, or with many inputs one row, redone at each step."""
    ups: Small
    """(CHUNK,): masks of the latest forecasts."""
    sums: Floats


class _Outcome(NamedTuple):
    """What to do with the forecasts. Any loss of ±1 is that of always saying -1, plus an extra for each +1."""

    all_down: float
    total_weight: float
    extra: Singles
    counted: Small
    """The same extras if all are -1, 0 or 1, which add up faster; otherwise empty."""
    forecasts: Singles
    """(candidates, steps) to write instead of scoring; otherwise empty."""


def scorer(hidden: int, task: Task) -> Scorer:
    block = _block(hidden, task.x, task.resets)
    y, weights = (values[: len(task.x)].astype(np.float64) for values in (task.y, task.weights))
    down, up = (weights * plain_step_losses(task.loss, forecast, y) for forecast in (-1.0, 1.0))
    extra = (up - down).astype(np.float32)
    counted = (extra if ((extra == 0) | (np.abs(extra) == 1)).all() else extra[:0]).astype(block.ups.dtype)
    outcome = _Outcome(float(down.sum()), task.total_weight, extra, counted, aligned(0, 0))
    return Scorer(_kernel_for(hidden), (block, outcome), batch=128)


def predict(hidden: int, x: Singles, resets: Flags, candidates: Singles, forecasts: Singles) -> None:
    block = _block(hidden, x, resets)
    outcome = _Outcome(0.0, 1.0, aligned(0), block.ups[0, :0], forecasts)
    _kernel_for(hidden)((block, outcome), candidates, np.empty(len(candidates)))


def _block(hidden: int, x: Singles, resets: Flags) -> _Block:
    inputs, rising = x.shape[1], x > 0
    tabulated = inputs if inputs <= _MOST_TABULATED_INPUTS else 0
    small = np.int8 if hidden < 127 else np.int16
    return _Block(
        signs=np.where(rising, np.float32(1), np.float32(-1)),
        patterns=np.packbits(rising[:, : max(tabulated, 1)] & bool(tabulated), axis=1, bitorder="little").ravel(),
        resets=resets,
        genes=aligned(hidden, inputs + hidden + 1, _BLOCK),
        weight_sums=aligned(hidden, _BLOCK),
        weights=aligned(hidden + 1, hidden, _BLOCK, dtype=small),
        thresholds=aligned(1 << tabulated, hidden, _BLOCK, dtype=small),
        ups=aligned(CHUNK, _BLOCK, dtype=small),
        sums=aligned(_BLOCK, dtype=np.float64),
    )


@inlined
def _threshold(margin: Vector, hidden: int, like: Small) -> Vector:
    return convert(minimum(maximum(convert(margin, np.int32) >> 1, -hidden - 1), hidden), like.dtype)


@inlined
def _pack(block: _Block, candidates: Singles, first: int, count: int) -> Vector:
    """Put candidates on the lanes and fill the tables. Returns the output's threshold."""
    genes, weights = block.genes, block.weights
    hidden, row, _ = genes.shape
    inputs = row - hidden - 1
    columns = genes.reshape(hidden * row, _BLOCK)
    for lane in range(count):
        for gene in range(hidden * row):
            columns[gene, lane] = candidates[first + lane, gene]
    output_sum = zero = splat(np.float32(0), _BLOCK)
    for j in range(hidden):
        weight_sum = zero
        for k in range(hidden):
            weight = load(genes, (j * row + inputs + k) * _BLOCK, _BLOCK)
            store(weights, (j * hidden + k) * _BLOCK, convert(weight, weights.dtype))
            weight_sum = weight_sum + weight
        store(block.weight_sums, j * _BLOCK, weight_sum)
        weight = load(genes, (j * row + row - 1) * _BLOCK, _BLOCK)
        store(weights, (hidden * hidden + j) * _BLOCK, convert(weight, weights.dtype))
        output_sum = output_sum + weight
        for pattern in range(len(block.thresholds)):
            margin = weight_sum
            for i in range(min(inputs, _MOST_TABULATED_INPUTS)):
                margin = fma(load(genes, (j * row + i) * _BLOCK, _BLOCK), 1 - 2 * (pattern >> i & 1), margin)
            store(block.thresholds, (pattern * hidden + j) * _BLOCK, _threshold(margin, hidden, weights))
    return _threshold(output_sum, hidden, weights)


@inlined
def _set_thresholds(block: _Block, t: int) -> None:
    hidden, row, _ = block.genes.shape
    for j in range(hidden):
        margin = load(block.weight_sums, j * _BLOCK, _BLOCK)
        for i in range(row - hidden - 1):
            margin = fma(load(block.genes, (j * row + i) * _BLOCK, _BLOCK), -block.signs[t, i], margin)
        store(block.thresholds, j * _BLOCK, _threshold(margin, hidden, block.weights))


@inlined
def _extra_loss(outcome: _Outcome, ups: Small, start: int, stop: int) -> Vector:
    if len(outcome.counted):
        count = splat(ups.dtype.type(0), _BLOCK)
        for t in range(start, stop):
            count = count + (load(ups, (t - start) * _BLOCK, _BLOCK) & outcome.counted[np.uintp(t)])
        return convert(count, np.float64)
    partial = splat(np.float32(0), _BLOCK)
    for t in range(start, stop):
        up = convert(load(ups, (t - start) * _BLOCK, _BLOCK), np.float32)  # -1 or 0
        partial = fma(up, -outcome.extra[np.uintp(t)], partial)
    return convert(partial, np.float64)


def _kernel_for(hidden: int) -> Callable[[tuple[_Block, _Outcome], Singles, Floats], None]:
    return _kernel(hidden if hidden <= _MOST_UNITS_IN_REGISTERS else 0)


@cache
def _kernel(units: int) -> Callable[[tuple[_Block, _Outcome], Singles, Floats], None]:
    """For so many units, whose loops then unroll and whose state stays in registers; 0 serves any number."""
    room = (units or MAX_UNITS) * _BLOCK

    @compiled
    def run(prepared: tuple[_Block, _Outcome], candidates: Singles, losses: Floats) -> None:
        block, outcome = prepared
        weights, ups, steps = block.weights, block.ups, len(block.signs)
        hidden = units or weights.shape[1]
        state, fresh = scratch(room, weights), scratch(room, weights)
        down = splat(weights.dtype.type(0), _BLOCK)
        for first in range(0, len(candidates), _BLOCK):
            count = min(_BLOCK, len(candidates) - first)
            output_threshold = _pack(block, candidates, first, count)
            store(block.sums, 0, splat(outcome.all_down, _BLOCK))
            for k in range(hidden):
                store(state, k * _BLOCK, down - 1)
            for start in range(0, steps, CHUNK):
                stop = min(start + CHUNK, steps)
                for t in range(start, stop):
                    if block.resets[np.uintp(t)]:
                        for k in range(hidden):
                            store(state, k * _BLOCK, down - 1)
                    if len(block.thresholds) == 1:
                        _set_thresholds(block, t)
                    row = block.patterns[np.uintp(t)] * hidden
                    for j in range(hidden):
                        votes = down
                        for k in range(hidden):
                            weight = load(weights, (j * hidden + k) * _BLOCK, _BLOCK)
                            votes = votes + (weight & load(state, k * _BLOCK, _BLOCK))
                        threshold = load(block.thresholds, (row + j) * _BLOCK, _BLOCK)
                        store(fresh, j * _BLOCK, where(votes > threshold, -1, down))
                    votes = down
                    for j in range(hidden):
                        unit = load(fresh, j * _BLOCK, _BLOCK)
                        store(state, j * _BLOCK, unit)
                        votes = votes + (load(weights, (hidden * hidden + j) * _BLOCK, _BLOCK) & unit)
                    store(ups, (t - start) * _BLOCK, where(votes > output_threshold, -1, down))
                if outcome.forecasts.size:
                    for lane in range(count):
                        for t in range(start, stop):
                            outcome.forecasts[first + lane, t] = 1 if ups[t - start, lane] else -1
                else:
                    store(block.sums, 0, load(block.sums, 0, _BLOCK) + _extra_loss(outcome, ups, start, stop))
            for lane in range(count):
                losses[first + lane] = block.sums[lane] / outcome.total_weight

    return run
