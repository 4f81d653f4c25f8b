"""The Elman network's two layouts: candidates on the lanes, or one candidate's units.

Both add a unit's terms in the order of its genes, so their states agree bit for bit even in a chaotic network.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from evofx.arrays import Flags, Floats, Singles
from evofx.networks.compiling import compiled
from evofx.networks.functions import tanh
from evofx.networks.network import Scorer
from evofx.networks.task import CHUNK, Task, mean_loss, step_losses
from evofx.networks.vectors import LANES, aligned, convert, fma, load, splat, store, total

_BLOCK = min(4 * LANES, 32)
_MOST_UNITS_IN_BLOCKS = 32  # beyond this a block's weights outgrow the caches, and one network fills the lanes


def scorer(hidden: int, task: Task) -> Scorer:
    inputs = task.x.shape[1]
    if hidden <= _MOST_UNITS_IN_BLOCKS:
        weights = aligned(hidden * (inputs + hidden + 2) + 1, _BLOCK)
        block = _Block(weights, aligned(2, hidden, _BLOCK), aligned(_BLOCK, dtype=np.float64))
        return Scorer(_score_blocks, (task, block), _BLOCK)
    tiles = _tiles(hidden, inputs)
    return Scorer(_tile_scorer(tiles.weights.shape[2]), (task, tiles, aligned(len(task.y))), batch=1)


def predict(hidden: int, x: Singles, resets: Flags, candidates: Singles, forecasts: Singles) -> None:
    tiles = _tiles(hidden, x.shape[1])
    run = _tile_runner(tiles.weights.shape[2])
    for genes, row in zip(candidates, forecasts, strict=True):
        run(tiles, x, resets, genes, row)


class _Block(NamedTuple):
    weights: Singles
    """(genes, candidates)"""
    states: Singles
    """(2, hidden, candidates): the last step's and this one's, in turn."""
    sums: Floats


@compiled
def _score_blocks(prepared: tuple[Task, _Block], candidates: Singles, losses: Floats) -> None:
    task, (weights, states, sums) = prepared
    x, (steps, inputs), hidden = task.x, task.x.shape, states.shape[1]
    zero = splat(np.float32(0), _BLOCK)
    for first in range(0, len(candidates), _BLOCK):
        count = min(_BLOCK, len(candidates) - first)
        for lane in range(count):
            for gene in range(len(weights)):
                weights[gene, lane] = candidates[first + lane, gene]
        store(sums, 0, convert(zero, np.float64))
        old, new = 0, hidden * _BLOCK
        for start in range(0, steps, CHUNK):
            partial = zero
            for t in range(start, min(start + CHUNK, steps)):
                if t == 0 or task.resets[t]:
                    for k in range(hidden):
                        store(states, old + k * _BLOCK, zero)
                output, at = load(weights, weights.size - _BLOCK, _BLOCK), 0
                for j in range(hidden):
                    unit = load(weights, at, _BLOCK)
                    at += _BLOCK
                    for i in range(inputs):
                        unit = fma(load(weights, at, _BLOCK), x[t, i], unit)
                        at += _BLOCK
                    for k in range(hidden):
                        unit = fma(load(weights, at, _BLOCK), load(states, old + k * _BLOCK, _BLOCK), unit)
                        at += _BLOCK
                    unit = tanh(unit)
                    store(states, new + j * _BLOCK, unit)
                    output = fma(unit, load(weights, at, _BLOCK), output)
                    at += _BLOCK
                old, new = new, old
                partial = fma(step_losses(task.loss, output, splat(task.y[t], _BLOCK)), task.weights[t], partial)
            store(sums, 0, load(sums, 0, _BLOCK) + convert(partial, np.float64))
        for lane in range(count):
            losses[first + lane] = sums[lane] / task.total_weight


class _Tiles(NamedTuple):
    hidden: int
    weights: Singles
    """(tiles, genes of a unit, units of a tile). Units beyond the last have zero weights."""
    states: Singles
    """(2, units)"""
    outputs: Singles


def _tiles(hidden: int, inputs: int) -> _Tiles:
    """As few tiles as keep a tile's sums in eight registers."""
    registers = -(-hidden // LANES)
    count = -(-registers // 8)
    width = LANES * max(-(-registers // count), 2)
    return _Tiles(hidden, aligned(count, inputs + hidden + 2, width), aligned(2, count * width), aligned(count))


@cache
def _tile_runner(width: int) -> Callable[[_Tiles, Singles, Flags, Singles, Singles], None]:
    @compiled
    def run(tiles: _Tiles, x: Singles, resets: Flags, genes: Singles, forecasts: Singles) -> None:
        hidden, weights, states, outputs = tiles
        count, row, _ = weights.shape
        for j in range(hidden):
            tile, lane = j // width, j % width
            for gene in range(row):
                weights[tile, gene, lane] = genes[j * row + gene]
        for t in range(len(x)):
            old = t & 1
            if t == 0 or resets[t]:
                for k in range(hidden):
                    states[old, k] = 0
            for turn in range(count):
                tile = count - 1 - turn if old else turn  # back and forth: the last tile used is still in the cache
                at = tile * row * width
                units = load(weights, at, width)
                at += width
                for i in range(x.shape[1]):
                    units = fma(load(weights, at, width), x[t, i], units)
                    at += width
                for k in range(hidden):
                    units = fma(load(weights, at, width), states[old, k], units)
                    at += width
                units = tanh(units)
                store(states, ((1 - old) * count + tile) * width, units)
                outputs[tile] = total(units * load(weights, at, width))
            output = genes[hidden * row]
            for tile in range(count):
                output += outputs[tile]
            forecasts[t] = output

    return run


@cache
def _tile_scorer(width: int) -> Callable[[tuple[Task, _Tiles, Singles], Singles, Floats], None]:
    run = _tile_runner(width)

    @compiled
    def score(prepared: tuple[Task, _Tiles, Singles], candidates: Singles, losses: Floats) -> None:
        task, tiles, forecasts = prepared
        for n in range(len(candidates)):
            run(tiles, task.x, task.resets, candidates[n], forecasts)
            losses[n] = mean_loss(task, forecasts)

    return score
