"""Choosing how candidates are scored: by the network's kernel, or through its forecasts."""

import numpy as np
from numpy.typing import ArrayLike

from evofx.arrays import Floats, Singles
from evofx.errors import InputError
from evofx.networks import Network
from evofx.networks.checks import numbers
from evofx.networks.losses import PROFIT, LossFunction, plain_step_losses, plain_trading_losses
from evofx.networks.network import Scorer
from evofx.networks.problem import Problem

_FORECASTS_AT_ONCE = 2**22


def scorer_for(network: Network, problem: Problem, own_loss: LossFunction | None, y: ArrayLike) -> Scorer:
    if own_loss is None and hasattr(network, "scorer"):
        scorer: Scorer = network.scorer(problem)
        return scorer
    steps = len(problem.x)
    counted = np.flatnonzero(problem.weights)
    weights = problem.weights[counted] / np.float64(problem.total_weight)
    uniform = weights.min() == weights.max()
    x, targets = problem.x.astype(np.float64), np.asarray(y, np.float64).reshape(steps)[counted]
    x.flags.writeable = targets.flags.writeable = False

    def loss(forecasts: Floats) -> ArrayLike:
        if own_loss is not None:
            return own_loss(forecasts[counted], targets)
        if problem.loss == PROFIT:
            return plain_trading_losses(forecasts, problem.y, problem.costs, problem.resets)[counted]
        return plain_step_losses(problem.loss, forecasts[counted], targets)

    def mean_loss(forecasts: Floats) -> float:
        result = numbers("The result of a loss", loss(forecasts))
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
            forecasts = np.asarray(network.predict(genes, x, problem.resets), np.float64)
            if forecasts.shape != (len(genes), steps):
                name = type(network).__name__
                raise InputError(f"{name}.predict must return shape {len(genes), steps}, not {forecasts.shape}.")
            losses[first : first + stride] = [mean_loss(row) for row in forecasts]

    return Scorer(score, None, batch=1)  # with no lookahead, a loss sees only the candidates that count
