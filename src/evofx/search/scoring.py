"""Choosing how candidates are scored: by the network's kernel, or through its forecasts."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from evofx.arrays import Floats, Singles
from evofx.errors import InputError
from evofx.networks import Network
from evofx.networks.checks import numbers
from evofx.networks.network import Scorer
from evofx.networks.task import Task, plain_step_losses

Loss = Callable[[Floats, Floats], ArrayLike]
"""`loss(forecasts, y)` for one candidate: a loss for each step, or one for them all. Lower is better."""

_FORECASTS_AT_ONCE = 2**22


def scorer_for(network: Network, task: Task, own_loss: Loss | None, y: ArrayLike) -> Scorer:
    if own_loss is None and hasattr(network, "scorer"):
        scorer: Scorer = network.scorer(task)
        return scorer
    steps = len(task.x)
    counted = np.flatnonzero(task.weights)
    weights = task.weights[counted] / np.float64(task.total_weight)
    uniform = weights.min() == weights.max()
    x, targets = task.x.astype(np.float64), np.asarray(y, np.float64).reshape(steps)[counted]
    x.flags.writeable = targets.flags.writeable = False
    loss = own_loss or partial(plain_step_losses, task.loss)

    def mean_loss(forecasts: Floats) -> float:
        result = numbers("The result of a loss", loss(forecasts, targets))
        if result.shape == targets.shape:
            return float(result.mean() if uniform else (result * weights).sum())
        if result.shape == () and uniform:
            return float(result)
        raise InputError(
            f"A loss must return one value for each of its {len(targets):,} steps, or a single value if the weights "
            f"are all equal or zero. It returned shape {result.shape}."
        )

    def score(_: None, candidates: Singles, losses: Floats) -> None:
        stride = max(_FORECASTS_AT_ONCE // steps, 1)
        for first in range(0, len(candidates), stride):
            genes = candidates[first : first + stride].astype(np.float64)
            forecasts = np.asarray(network.predict(genes, x, task.resets), np.float64)
            if forecasts.shape != (len(genes), steps):
                name = type(network).__name__
                raise InputError(f"{name}.predict must return shape {len(genes), steps}, not {forecasts.shape}.")
            losses[first : first + stride] = [mean_loss(row[counted]) for row in forecasts]

    return Scorer(score, None, batch=1)  # with no lookahead, a loss sees only the candidates that count
