"""The radial-basis network's kernel. The network has no state, so time goes on the lanes."""

from typing import NamedTuple

import numpy as np

from evofx.arrays import Floats, Singles
from evofx.compute.compiling import Step
from evofx.compute.vectors import LANES, aligned, convert, fma, fold, item, load, minimum, splat, store, view
from evofx.networks.functions import LOG2_E, exp2_product
from evofx.networks.network import Scorer
from evofx.networks.task import CHUNK, Task, step_losses

_SPAN = 4 * LANES
_FLOOR = 40.0  # a Gaussian stops falling at 2 ** -40, well short of the slow subnormal numbers


class _Work(NamedTuple):
    task: Task
    spans: Singles
    """(spans, inputs + 2, _SPAN): the inputs, targets and weights of the steps that count, then zeros."""
    bells: Singles
    """(hidden, inputs, 3): the centre, the exponent per squared distance, and the squared distance at the floor."""
    outputs: Singles
    total: Floats


def scorer(hidden: int, task: Task) -> Scorer:
    inputs = task.x.shape[1]
    rows = task.x if len(task.forecasts) else np.column_stack([task.x, task.y, task.weights])[task.weights > 0]
    whole, rest = divmod(len(rows), _SPAN)
    spans = aligned(whole + (rest > 0), inputs + 2, _SPAN)
    by_step = spans.transpose(0, 2, 1)[..., : rows.shape[1]]
    by_step[:whole] = rows[: whole * _SPAN].reshape(by_step[:whole].shape)
    by_step[whole:, :rest] = rows[whole * _SPAN :]
    return Scorer(_run, _Work(task, spans, aligned(hidden, inputs, 3), aligned(_SPAN), np.zeros(1)), batch=2)


@Step
def _run(work: _Work, candidates: Singles, losses: Floats) -> None:
    task, spans, bells = work.task, work.spans, work.bells
    hidden, inputs, _ = bells.shape
    zero = splat(np.float32(0), _SPAN)
    for n in range(len(candidates)):
        genes = n * candidates.shape[1]
        for i in range(inputs):
            for j in range(hidden):
                at = genes + 2 * (i * hidden + j)
                square = max(np.float64(item(candidates, at)) ** 2, 1e-30)
                bells[j, i, 0] = item(candidates, at + 1)
                bells[j, i, 1], bells[j, i, 2] = -LOG2_E / 2 / square, 2 * _FLOOR / LOG2_E * square
        total = splat(0.0, LANES)
        for start in range(0, len(spans), CHUNK):
            partial = splat(np.float32(0), LANES)
            for span in range(start, min(start + CHUNK, len(spans))):
                at, bell, output = span * (inputs + 2) * _SPAN, 0, zero
                for j in range(hidden):
                    weight = item(candidates, genes + 2 * inputs * hidden + j)
                    for i in range(inputs):
                        distance = load(spans, at + i * _SPAN, _SPAN) - item(bells, bell)
                        # Floats that are not negative order as their bits do, and the integer units are idle.
                        floor = view(splat(item(bells, bell + 2), 1), np.int32)
                        squares = view(minimum(view(distance * distance, np.int32), floor), np.float32)
                        output = fma(exp2_product(squares, item(bells, bell + 1)), weight, output)
                        bell += 3
                if len(task.forecasts):
                    store(work.outputs, 0, output)
                    for lane in range(min(_SPAN, len(task.x) - span * _SPAN)):
                        task.forecasts[n, span * _SPAN + lane] = work.outputs[lane]
                    continue
                y, weights = load(spans, at + inputs * _SPAN, _SPAN), load(spans, at + (inputs + 1) * _SPAN, _SPAN)
                partial = partial + fold(step_losses(task.loss, output, y) * weights, LANES)
            total = total + convert(partial, np.float64)
        store(work.total, 0, fold(total, 1))
        losses[n] = work.total[0] / task.total_weight
