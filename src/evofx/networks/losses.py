"""The losses that a network can be evolved for: the built-in ones, in NumPy and for the kernels, or any function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from evofx.arrays import Flags, Floats, Singles
from evofx.compute.compiling import inlined
from evofx.compute.vectors import Vector, fma, maximum, minimum, where
from evofx.networks.functions import LOG2_E, exp2_product

LOSSES = ("squared", "misses", "qlike", "profit")
SQUARED, MISSES, QLIKE, PROFIT = range(4)

_LOG_VARIANCE_LIMIT = 40.0


@dataclass(frozen=True, eq=False)
class Profit:
    """Minus the return after costs. The network's output, held within -1 and 1, is its position, and y the next return.

    `cost` is paid on each unit by which the position changes. It is in the units of y, and is one number or one a step.
    The position is flat before the first step and before each reset.
    """

    cost: ArrayLike = 0.0

    @staticmethod
    def positions(outputs: ArrayLike) -> Floats:
        return np.clip(np.asarray(outputs, np.float64), -1, 1)


LossFunction: TypeAlias = Callable[[Floats, Floats], ArrayLike]
"""`loss(forecasts, y)` for one candidate: a loss for each step, or one for them all. Lower is better."""

Loss: TypeAlias = str | Profit | LossFunction
"""One of `LOSSES`, a profit with costs, or a function."""


def plain_step_losses(loss: int, forecasts: Floats | float, y: Floats) -> Floats:
    """The losses of a forecast's error, in NumPy."""
    if loss == SQUARED:
        return (forecasts - y) ** 2
    if loss == MISSES:
        return np.where(np.isnan(forecasts), np.nan, (np.asarray(forecasts) > 0) != (y > 0))
    losses: Floats = y * np.exp(-np.clip(forecasts, -_LOG_VARIANCE_LIMIT, _LOG_VARIANCE_LIMIT)) + forecasts
    return losses


def plain_trading_losses(outputs: Floats, y: Singles, costs: Singles, resets: Flags) -> Floats:
    held = Profit.positions(outputs)
    before = np.where(resets, 0, np.append(0, held[:-1]))
    losses: Floats = costs * np.abs(held - before) - held * y
    return losses


@inlined
def step_losses(loss: int, forecasts: Vector, y: Vector) -> Vector:
    if loss == SQUARED:
        error = forecasts - y
        return error * error
    if loss == MISSES:
        return where((forecasts > 0) ^ (y > 0), 1, y - y)
    bounded = minimum(maximum(forecasts, -_LOG_VARIANCE_LIMIT), _LOG_VARIANCE_LIMIT)
    return fma(y, exp2_product(bounded, -LOG2_E), forecasts)


@inlined
def positions(outputs: Vector) -> Vector:
    return minimum(maximum(outputs, -1), 1)


@inlined
def trading_losses(held: Vector, before: Vector, y: Vector, costs: Vector) -> Vector:
    return maximum(held - before, before - held) * costs - held * y
