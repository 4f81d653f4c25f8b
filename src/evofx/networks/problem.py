"""What a network is scored on: a series, its targets, and a built-in loss."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evofx.arrays import Flags, Floats, Singles
from evofx.errors import InputError, require_choice
from evofx.networks.checks import MAX_VALUES, checked_series, numbers, per_step, singles
from evofx.networks.losses import LOSSES, MISSES, PROFIT, QLIKE, SQUARED, Profit, plain_step_losses

CHUNK = 96
"""Terms summed in float32 before the sum moves to float64. It fits a signed byte, for counting misses."""

_NOTHING = np.zeros(0, np.float32)


class SignLosses(NamedTuple):
    """The weighted loss of outputs that are +1 or -1: that of always saying -1, plus extras for each step."""

    all_down: float
    if_up: Singles
    if_reversed: Singles
    """For an output that differs from the one before it. Empty unless the loss is a profit."""


class Problem(NamedTuple):
    x: Singles
    resets: Flags
    y: Singles
    weights: Singles
    """The largest is 1."""
    total_weight: float
    loss: int
    batch: int
    """How many candidates usually come at once."""
    forecasts: Singles = _NOTHING.reshape(0, 0)
    """If there is room here, (candidates, steps), a kernel writes its forecasts and scores nothing."""
    costs: Singles = _NOTHING
    """Of a unit change of position at each step, if the loss is a profit."""

    @classmethod
    def of(
        cls,
        x: ArrayLike,
        y: ArrayLike,
        loss: str | Profit,
        weights: ArrayLike | None,
        resets: ArrayLike | None,
        batch: int = 64,
    ) -> "Problem":
        name, cost = ("profit", loss.cost) if isinstance(loss, Profit) else (loss, 0)
        require_choice("loss", name, LOSSES)
        inputs, flags = checked_series(x, resets)
        steps, code = len(inputs), LOSSES.index(name)
        shares = np.ones(steps) if weights is None else per_step("weights", weights, steps).astype(np.float64)
        if steps == 0:
            raise InputError("x has no rows, so there is nothing to learn from.")
        if not (shares.min() >= 0 and 0 < (largest := shares.max()) < np.inf):
            raise InputError("weights must be finite and not negative, and at least one must be positive.")
        targets = singles("y", np.where(shares > 0, per_step("y", y, steps), 0))
        if code == QLIKE and targets.min() < 0:
            raise InputError("The qlike loss takes squared returns as y, so none can be negative.")
        scaled = (shares / largest).astype(np.float32)
        costs = _checked_costs(cost, shares) if code == PROFIT else _NOTHING
        return cls(inputs, flags, targets, scaled, float(scaled.sum(dtype=np.float64)), code, batch, costs=costs)

    @classmethod
    def forecasting(cls, x: Singles, resets: Flags, candidates: int) -> "Problem":
        if candidates * len(x) > MAX_VALUES:
            raise InputError(
                f"{candidates:,} networks on {len(x):,} steps is over {MAX_VALUES:,} forecasts. Ask in parts."
            )
        return cls(x, resets, _NOTHING, _NOTHING, 1.0, SQUARED, 16, np.empty((candidates, len(x)), np.float32))

    def sign_losses(self) -> SignLosses:
        weights = self.weights
        if self.loss == MISSES:
            down = weights * (self.y > 0)
            return SignLosses(float(down.sum(dtype=np.float64)), weights - 2 * down, _NOTHING)
        y = self.y.astype(np.float64)
        if self.loss == PROFIT:
            costs, opening = weights * self.costs, self.resets | (np.arange(len(y)) == 0)
            all_down = (weights * y + costs * opening).sum()
            return SignLosses(float(all_down), -2 * weights * self.y, 2 * costs * ~opening)
        below, above = (weights * plain_step_losses(self.loss, forecast, y) for forecast in (-1.0, 1.0))
        return SignLosses(float(below.sum()), (above - below).astype(np.float32), _NOTHING)


def _checked_costs(cost: ArrayLike, weights: Floats) -> Singles:
    given = numbers("cost", cost)
    costs = singles("cost", np.where(weights > 0, per_step("cost", given, len(weights)) if given.ndim else given, 0))
    if costs.min() < 0:
        raise InputError("cost is what a change of position loses, so it cannot be negative.")
    return costs
