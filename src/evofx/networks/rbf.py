"""The radial-basis network. It has no state, so time goes on the lanes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evofx.arrays import Floats, Singles
from evofx.errors import require_count
from evofx.networks.checks import checked_genes, checked_series, forecast_room, require_inputs
from evofx.networks.compiling import compiled, inlined
from evofx.networks.functions import LOG2_E, exp2_product
from evofx.networks.genome import Genome
from evofx.networks.network import MAX_HIDDEN, Scorer
from evofx.networks.task import Task, mean_loss, padded
from evofx.networks.vectors import LANES, aligned, fma, load, minimum, splat, store, view

_SPAN = 3 * LANES
_FLOOR = 40.0  # a Gaussian stops falling at 2 ** -40, well short of the slow subnormal numbers


class RBFWeights(NamedTuple):
    width: Floats
    """(inputs, hidden)"""
    centre: Floats
    """(inputs, hidden)"""
    output: Floats
    """(hidden,)"""


@dataclass(frozen=True)
class RBF:
    """output = sum over j of w[j] * sum over i of exp(-(x[i] - centre[i, j])² / (2 width[i, j]²)).

    Genes: a (width, centre) pair for each unit, input by input; then w.
    """

    hidden: int = 5

    def __post_init__(self) -> None:
        require_count("hidden", self.hidden, 1, MAX_HIDDEN)

    def genome(self, inputs: int) -> Genome:
        require_inputs(inputs)

        def genes(width: float, centre: float, output: float) -> list[float]:
            return [width, centre] * (inputs * self.hidden) + [output] * self.hidden

        return Genome.of(
            self._size(inputs),
            low=genes(0.05, -10, -20),
            high=genes(10, 10, 20),
            origin=genes(1, 0, 0),
            scale=genes(0.4, 1, 0.5 / (inputs * self.hidden) ** 0.5),
            penalty=genes(0.5, 0.05, 1),
        )

    def unpack(self, genes: ArrayLike, inputs: int) -> RBFWeights:
        values = checked_genes(genes, self._size(inputs), inputs).astype(np.float64)
        pairs = values[..., : -self.hidden].reshape(*values.shape[:-1], inputs, self.hidden, 2)
        return RBFWeights(pairs[..., 0], pairs[..., 1], values[..., -self.hidden :])

    def predict(self, genes: ArrayLike, x: ArrayLike, resets: ArrayLike | None = None) -> Floats:
        """Forecasts (steps,) from genes (size,), or (n, steps) from (n, size)."""
        series, _ = checked_series(x, resets)
        steps, inputs = series.shape
        candidates = checked_genes(genes, self._size(inputs), inputs)
        forecasts = forecast_room(candidates, steps)
        _predict(self._work(series), np.atleast_2d(candidates), forecasts)
        return forecasts.astype(np.float64).reshape(*candidates.shape[:-1], steps)

    def scorer(self, task: Task) -> Scorer:
        return Scorer(_score, (task, self._work(task.x)), batch=2)

    def _size(self, inputs: int) -> int:
        return self.hidden * (2 * inputs + 1)

    def _work(self, x: Singles) -> "_Work":
        columns = padded(x.T)
        return _Work(len(x), columns, aligned(self.hidden, x.shape[1], 3), aligned(columns.shape[1]))


class _Work(NamedTuple):
    steps: int
    columns: Singles
    """(inputs, padded steps)"""
    bells: Singles
    """(hidden, inputs, 3): the centre, the exponent per squared distance, and the squared distance at the floor."""
    forecasts: Singles


@inlined
def _run(work: _Work, genes: Singles) -> None:
    columns, bells = work.columns, work.bells
    hidden, inputs, _ = bells.shape
    for i in range(inputs):
        for j in range(hidden):
            at = 2 * (i * hidden + j)
            factor = -LOG2_E / max(2.0 * genes[at] * genes[at], 1e-30)
            bells[j, i, 0], bells[j, i, 1], bells[j, i, 2] = genes[at + 1], factor, -_FLOOR / factor
    for t in range(0, work.steps, _SPAN):
        output = splat(np.float32(0), _SPAN)
        for j in range(hidden):
            unit = splat(np.float32(0), _SPAN)
            for i in range(inputs):
                distance = load(columns, i * columns.shape[1] + t, _SPAN) - bells[j, i, 0]
                # Floats that are not negative order as their bits do, and the integer units are idle.
                square = minimum(view(distance * distance, np.int32), view(splat(bells[j, i, 2], _SPAN), np.int32))
                unit = unit + exp2_product(view(square, np.float32), bells[j, i, 1])
            output = fma(unit, genes[2 * inputs * hidden + j], output)
        store(work.forecasts, t, output)


@compiled
def _predict(work: _Work, candidates: Singles, forecasts: Singles) -> None:
    for n in range(len(candidates)):
        _run(work, candidates[n])
        for t in range(work.steps):
            forecasts[n, t] = work.forecasts[t]


@compiled
def _score(prepared: tuple[Task, _Work], candidates: Singles, losses: Floats) -> None:
    task, work = prepared
    for n in range(len(candidates)):
        _run(work, candidates[n])
        losses[n] = mean_loss(task, work.forecasts)
