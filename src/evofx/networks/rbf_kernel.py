"""The radial-basis network's kernel. The network has no state, so time goes on the lanes."""

from typing import NamedTuple

import numpy as np

from evofx.arrays import Floats, Singles
from evofx.compute.compiling import Step, inlined
from evofx.compute.vectors import LANES, Vector, aligned, convert, fma, fold, item, load, minimum, splat, store, view
from evofx.networks.functions import LOG2_E, eighths, exp2_product, weighted_exp2
from evofx.networks.losses import PROFIT, positions, step_losses, trading_losses
from evofx.networks.network import Scorer
from evofx.networks.problem import CHUNK, Problem

_SPAN = 4 * LANES
_FLOOR = 40.0  # a Gaussian stops falling at 2 ** -40, well short of the slow subnormal numbers
# With AVX2, multiplications bound the speed, so searches score by table. Forecasts always come from the polynomial.
_BY_TABLE = LANES == 8


class _Workspace(NamedTuple):
    problem: Problem
    spans: Singles
    """(spans, columns, _SPAN): the inputs, targets and weights of the steps that count, then zeros. A profit adds
    their costs, and whether a position is carried into them."""
    bells: Singles
    """(hidden, inputs, 3): the centre, the exponent per squared distance, and the squared distance at the floor."""
    tables: Singles
    """(hidden, 8), for the output weights."""
    outputs: Singles
    """(1 + _SPAN,): the step before a span, and the span."""
    total: Floats


def scorer(hidden: int, problem: Problem) -> Scorer:
    given = [*problem.x.T]
    if not len(problem.forecasts):
        given, counted = [*given, problem.y, problem.weights], problem.weights > 0
        if problem.loss == PROFIT:
            given += problem.costs, ~problem.resets
            counted[:-1] |= counted[1:]  # a step's cost depends on the position before it
        given = [column[counted] for column in given]
    whole, rest = divmod(len(given[0]), _SPAN)
    spans = aligned(whole + (rest > 0), len(given), _SPAN)
    for n, column in enumerate(given):
        spans[:whole, n], spans[whole:, n, :rest] = column[: whole * _SPAN].reshape(-1, _SPAN), column[whole * _SPAN :]
    bells = np.zeros((hidden, problem.x.shape[1], 3), np.float32)
    tables, outputs = np.zeros((hidden, 8), np.float32), np.zeros(1 + _SPAN, np.float32)
    return Scorer(_run, _Workspace(problem, spans, bells, tables, outputs, np.zeros(1)), batch=2)


@inlined
def _outputs(work: _Workspace, at: int, candidates: Singles, output_weights: int, by_table: bool) -> Vector:
    """One candidate's outputs for the span that starts at this place."""
    bells, (hidden, inputs, _) = work.bells, work.bells.shape
    bell, output = 0, splat(np.float32(0), _SPAN)
    for j in range(hidden):
        weight, table = item(candidates, output_weights + j), load(work.tables, 8 * j, 8)
        for i in range(inputs):
            distance, factor = load(work.spans, at + i * _SPAN, _SPAN) - item(bells, bell), item(bells, bell + 1)
            # Floats that are not negative order as their bits do, and the integer units are idle.
            floor = view(splat(item(bells, bell + 2), 1), np.int32)
            squares = view(minimum(view(distance * distance, np.int32), floor), np.float32)
            if by_table:
                output = weighted_exp2(squares, factor, table, output)
            else:
                output = fma(exp2_product(squares, factor), weight, output)
            bell += 3
    return output


@Step
def _run(work: _Workspace, candidates: Singles, losses: Floats) -> None:
    problem, spans, bells = work.problem, work.spans, work.bells
    hidden, inputs, _ = bells.shape
    for n in range(len(candidates)):
        genes, output_weights = n * candidates.shape[1], (n + 1) * candidates.shape[1] - hidden
        for j in range(hidden * _BY_TABLE):
            store(work.tables, 8 * j, eighths(item(candidates, output_weights + j)))
        for i in range(inputs):
            for j in range(hidden):
                at = genes + 2 * (i * hidden + j)
                square = max(np.float64(item(candidates, at)) ** 2, 1e-30)
                bells[j, i, 0] = item(candidates, at + 1)
                bells[j, i, 1], bells[j, i, 2] = -LOG2_E / 2 / square, 2 * _FLOOR / LOG2_E * square
        total, work.outputs[_SPAN] = splat(0.0, LANES), 0
        for start in range(0, len(spans), CHUNK):
            partial = splat(np.float32(0), LANES)
            for span in range(start, min(start + CHUNK, len(spans))):
                at = span * spans.shape[1] * _SPAN
                if _BY_TABLE and not len(problem.forecasts):
                    output = _outputs(work, at, candidates, output_weights, True)
                else:
                    output = _outputs(work, at, candidates, output_weights, False)
                if len(problem.forecasts):
                    store(work.outputs, 0, output)
                    for lane in range(min(_SPAN, len(problem.x) - span * _SPAN)):
                        problem.forecasts[n, span * _SPAN + lane] = work.outputs[lane]
                    continue
                y, weights = load(spans, at + inputs * _SPAN, _SPAN), load(spans, at + (inputs + 1) * _SPAN, _SPAN)
                if problem.loss == PROFIT:
                    held, work.outputs[0] = positions(output), work.outputs[_SPAN]
                    store(work.outputs, 1, held)
                    before = load(work.outputs, 0, _SPAN) * load(spans, at + (inputs + 3) * _SPAN, _SPAN)
                    loss = trading_losses(held, before, y, load(spans, at + (inputs + 2) * _SPAN, _SPAN))
                else:
                    loss = step_losses(problem.loss, output, y)
                partial = partial + fold(loss * weights, LANES)
            total = total + convert(partial, np.float64)
        store(work.total, 0, fold(total, 1))
        losses[n] = work.total[0] / problem.total_weight
