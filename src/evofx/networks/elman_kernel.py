"""The Elman network's kernel.

The lanes hold every unit of a block of candidates: unit 0 of each, then unit 1 of each, and so on. The block is as
large as keeps those sums in registers and the weights in the first cache, from 64 small networks to one large one.
Each weight is then read once a step, and each state once for all the units that it feeds.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from evofx.arrays import Floats, Singles
from evofx.compute.compiling import Step, inlined
from evofx.compute.vectors import LANES, aligned, convert, fma, fold, item, load, scratch, splat, store
from evofx.networks.functions import tanh
from evofx.networks.losses import PROFIT, positions, step_losses, trading_losses
from evofx.networks.network import Scorer
from evofx.networks.problem import CHUNK, Problem

_REGISTERS = 24 if LANES == 16 else 12  # of the 32 that AVX-512 has, or of 16
# Where a unit fills several registers, AVX-512 leaves room for the states too. Other processors do best with two tiles,
# so that one's sums can be made while the other's tanh is under way.
_SEVERAL = 16 if LANES == 16 else 2 * _REGISTERS
_CACHED_WEIGHTS = 8_000


class _Workspace(NamedTuple):
    problem: Problem
    weights: Singles
    """(tiles, genes of a unit, lanes of a tile). A tile fills the registers; its spare lanes have zero weights."""
    output_weights: Singles
    output_bias: Singles
    sums: Singles
    states: Singles
    outputs: Singles
    """(CHUNK, block)"""
    totals: Floats


def scorer(hidden: int, problem: Problem) -> Scorer:
    row, block = 1 + problem.x.shape[1] + hidden, min(max(1 << (problem.batch - 1).bit_length(), LANES), 4 * LANES)
    while block > 1 and (
        hidden * block > (_SEVERAL if block > LANES else _REGISTERS) * LANES or hidden * row * block > _CACHED_WEIGHTS
    ):
        block //= 2
    tiles, span = -(-hidden * block // (_REGISTERS * LANES)), max(block, LANES)
    width = span * -(-hidden * block // (span * tiles))
    output_weights, sums, states = aligned(3, tiles * width)
    scores = aligned(CHUNK, block), np.zeros(block)
    work = _Workspace(problem, aligned(tiles, row, width), output_weights, aligned(block), sums, states, *scores)
    return Scorer(_kernel(hidden, block, width, tiles), work, block)


@inlined
def _put_on_lanes(work: _Workspace, candidates: Singles, first: int, count: int, hidden: int) -> None:
    weights, block = work.weights, len(work.totals)
    _, row, width = weights.shape
    for n in range(count):
        for j in range(hidden):
            at = (first + n) * candidates.shape[1] + j * (row + 1)
            tile, lane = divmod(np.uint32(j * block + n), np.uint32(width))
            for gene in range(row):
                weights[tile, gene, lane] = item(candidates, at + gene)
            work.output_weights[j * block + n] = item(candidates, at + row)
        work.output_bias[n] = candidates[first + n, -1]


@cache
def _kernel(hidden: int, block: int, width: int, tiles: int) -> Step:
    lanes, span, in_registers = tiles * width, max(block, LANES), tiles == 1

    @Step
    def run(work: _Workspace, candidates: Singles, losses: Floats) -> None:
        problem, weights, outputs = work.problem, work.weights, work.outputs
        steps, inputs = problem.x.shape
        if in_registers:
            sums, states = scratch(lanes, weights), scratch(lanes, weights)
        else:
            sums, states = work.sums, work.states
        for first in range(0, len(candidates), block):
            count = min(block, len(candidates) - first)
            _put_on_lanes(work, candidates, first, count, hidden)
            totals, held = splat(0.0, block), splat(np.float32(0), block)
            for start in range(0, steps, CHUNK):
                stop = min(start + CHUNK, steps)
                for t in range(start, stop):
                    if t == 0 or item(problem.resets, t):
                        store(states, 0, splat(np.float32(0), lanes))
                    at = 0
                    for tile in range(tiles):
                        units = load(weights, at, width)
                        at += width
                        for i in range(inputs):
                            units = fma(load(weights, at, width), item(problem.x, t * inputs + i), units)
                            at += width
                        for k in range(hidden):
                            units = fma(load(weights, at, width), load(states, k * block, block), units)
                            at += width
                        store(sums, tile * width, units)
                    output = splat(np.float32(0), span)
                    for at in range(0, lanes, span):
                        state = tanh(load(sums, at, span))
                        store(states, at, state)
                        output = fma(state, load(work.output_weights, at, span), output)
                    store(outputs, (t - start) * block, fold(output, block) + load(work.output_bias, 0, block))
                if len(problem.forecasts):
                    for n in range(count):
                        for t in range(start, stop):
                            problem.forecasts[first + n, t] = outputs[t - start, n]
                    continue
                partial = splat(np.float32(0), block)
                for t in range(start, stop):
                    output_t, y = load(outputs, (t - start) * block, block), splat(item(problem.y, t), block)
                    if problem.loss == PROFIT:
                        before, held = held * (0 if item(problem.resets, t) else 1), positions(output_t)
                        loss = trading_losses(held, before, y, item(problem.costs, t))
                    else:
                        loss = step_losses(problem.loss, output_t, y)
                    partial = fma(loss, item(problem.weights, t), partial)
                totals = totals + convert(partial, np.float64)
            store(work.totals, 0, totals / problem.total_weight)
            for n in range(count):
                losses[first + n] = work.totals[n]

    return run
