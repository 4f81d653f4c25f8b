"""Combines the models, on each row, by how they had done out of sample before it."""

import numpy as np

from evofx.arrays import Floats
from evofx.features.moves import lagged
from evofx.models.lineup import NETWORKS
from evofx.stats.smoothing import decayed_sum
from evofx.targets import Window

_MEMORY = 0.999  # per step: a record fades over about four years of days
_LONG_SHOT = 0.1
_WILDEST = 10  # usual moves


def ensemble_weights(rows: Window, forecasts: dict[str, Floats], *, plain: bool) -> Floats:
    """Shape (rows, models): prior times tempered likelihood of each model's forecasts whose outcomes were in.

    Models that already shrink toward the benchmark start level with it. The others must earn their weight.
    """
    target = rows.target
    trusted, temper = {*target.trusted, *(() if plain else NETWORKS)}, target.temper / target.horizon
    log_weights = np.array(
        [
            np.log(1 if name in trusted else _LONG_SHOT) - temper * lagged(decayed_sum(loss, _MEMORY), target.horizon)
            for name, loss in zip(forecasts, target.ensemble_losses(rows, list(forecasts.values())), strict=True)
        ]
    )
    weights = np.exp(log_weights - log_weights.max(axis=0))
    shares: Floats = (weights / sum(weights)).T
    return shares


def combine(rows: Window, forecasts: dict[str, Floats], *, plain: bool) -> Floats:
    """The ensemble's forecast of every row."""
    weights = ensemble_weights(rows, forecasts, plain=plain)
    # A wild model, such as one in the wrong units, has weight until its first errors are in.
    wildest = (_WILDEST * rows.scale) ** rows.target.power
    combined = rows.known.copy()
    for weight, each in zip(weights.T, forecasts.values(), strict=True):
        combined += weight * np.clip(each - rows.known, -wildest, wildest)
    return combined
