"""What a network is scored on: a series, its targets, and a built-in loss."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evofx.arrays import Flags, Floats, Singles
from evofx.compute.compiling import inlined
from evofx.compute.vectors import Vector, fma, maximum, minimum, where
from evofx.errors import InputError, require_choice
from evofx.networks.checks import MAX_VALUES, checked_series, per_step, singles
from evofx.networks.functions import LOG2_E, exp2_product

LOSSES = ("squared", "misses", "qlike")
SQUARED, MISSES, QLIKE = range(3)

CHUNK = 96
"""Steps summed in float32 before the sum moves to float64. It fits a signed byte, for counting misses."""

_LOG_VARIANCE_LIMIT = 40.0
_NOTHING = np.zeros(0, np.float32)


class Task(NamedTuple):
    x: Singles
    resets: Flags
    y: Singles
    weights: Singles
    """The largest is 1."""
    total_weight: float
    loss: int
    batch: int = 64
    """How many candidates usually come at once."""
    forecasts: Singles = _NOTHING.reshape(0, 0)
    """If there is room here, (candidates, steps), a kernel writes its forecasts and scores nothing."""

    @classmethod
    def of(cls, x: ArrayLike, y: ArrayLike, loss: str, weights: ArrayLike | None, resets: ArrayLike | None) -> "Task":
        require_choice("loss", loss, LOSSES)
        inputs, flags = checked_series(x, resets)
        steps = len(inputs)
        shares = np.ones(steps) if weights is None else per_step("weights", weights, steps).astype(np.float64)
        if steps == 0:
            raise InputError("x has no rows, so there is nothing to learn from.")
        if not (shares.min() >= 0 and 0 < shares.max() < np.inf):
            raise InputError("weights must be finite and not negative, and at least one must be positive.")
        targets = singles("y", np.where(shares > 0, per_step("y", y, steps), 0))
        if loss == "qlike" and targets.min() < 0:
            raise InputError("The qlike loss takes squared returns as y, so none can be negative.")
        scaled = (shares / shares.max()).astype(np.float32)
        return cls(inputs, flags, targets, scaled, float(scaled.sum(dtype=np.float64)), LOSSES.index(loss))

    @classmethod
    def forecasting(cls, x: Singles, resets: Flags, candidates: int) -> "Task":
        if candidates * len(x) > MAX_VALUES:
            raise InputError(
                f"{candidates:,} networks on {len(x):,} steps is over {MAX_VALUES:,} forecasts. Ask in parts."
            )
        return cls(x, resets, _NOTHING, _NOTHING, 1.0, SQUARED, forecasts=np.empty((candidates, len(x)), np.float32))


def plain_step_losses(loss: int, forecasts: Floats | float, y: Floats) -> Floats:
    """The built-in losses in NumPy, for forecasts that do not come from a kernel."""
    if loss == SQUARED:
        return (forecasts - y) ** 2
    if loss == MISSES:
        return np.where(np.isnan(forecasts), np.nan, (np.asarray(forecasts) > 0) != (y > 0))
    losses: Floats = y * np.exp(-np.clip(forecasts, -_LOG_VARIANCE_LIMIT, _LOG_VARIANCE_LIMIT)) + forecasts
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
