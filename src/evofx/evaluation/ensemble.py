"""Combines the models, on each row, by how they had done out of sample before it."""

import numpy as np

from evofx.arrays import Floats
from evofx.features.columns import LARGEST_MOVE, in_units, lagged
from evofx.models import NETWORKS, Window
from evofx.stats.losses import qlike
from evofx.stats.smoothing import decayed_sum

_MEMORY = 0.999  # per step: a record fades over about four years of days
_LONG_SHOT = 0.1
_WILDEST = 10  # usual moves
_LARGEST_QLIKE_GAP = 5.0


def ensemble_weights(rows: Window, forecasts: dict[str, Floats], *, plain: bool) -> Floats:
    """Shape (rows, models): prior times tempered likelihood of each model's past forecasts.

    Models that already shrink toward no change start level with it. The others must earn their weight.
    """
    if rows.target == "volatility":
        losses = np.array([qlike(rows.outcomes, each) for each in forecasts.values()])
        # Variance forecasts err in different ways and average well, so a lead counts for little.
        losses, temper = np.minimum(losses - losses.min(axis=0), _LARGEST_QLIKE_GAP), 0.05
        trusted = {"ewma", "garch"}
    else:
        outcome = in_units(rows.next_returns, rows.scale)
        expected = np.array(
            [in_units(rows.unknown_part(each), rows.scale, LARGEST_MOVE) for each in forecasts.values()]
        )
        losses, temper = (expected - outcome) ** 2, 0.35
        trusted = {"no-change"}
    trusted |= set() if plain else set(NETWORKS)
    log_weights = np.array(
        [
            np.log(1 if name in trusted else _LONG_SHOT) - temper * lagged(decayed_sum(loss, _MEMORY), 1)
            for name, loss in zip(forecasts, losses, strict=True)
        ]
    )
    weights = np.exp(log_weights - log_weights.max(axis=0))
    shares: Floats = (weights / sum(weights)).T
    return shares


def combine(rows: Window, forecasts: dict[str, Floats], *, plain: bool) -> Floats:
    """The ensemble's forecast of every row. The last row's outcome is never used."""
    weights = ensemble_weights(rows, forecasts, plain=plain)
    # A wild model, such as one in the wrong units, has weight until its first errors are in.
    wildest = (_WILDEST * rows.scale) ** (2 if rows.target == "volatility" else 1)
    combined = rows.known.copy()
    for weight, each in zip(weights.T, forecasts.values(), strict=True):
        combined += weight * np.clip(each - rows.known, -wildest, wildest)
    return combined
