"""Combines forecasts, on each row, by how they had done out of sample before it."""

from collections.abc import Sequence

import numpy as np

from evofx.arrays import Floats
from evofx.compute.compiling import compiled
from evofx.features.moves import lagged
from evofx.models.lineup import NETWORKS
from evofx.targets import Window

_MEMORY = 1000  # outcomes over which a record fades: about four years of days
_LONG_SHOT = 0.1
_WILDEST = 10  # usual moves
_LASTING_PRIOR, _LASTING_TEMPER = (6, 1), 0.35


def ensemble_weights(rows: Window, forecasts: dict[str, Floats], *, plain: bool, growing: bool) -> Floats:
    """Shape (rows, models). Models that already shrink toward the benchmark start level with it."""
    trusted = {*rows.target.trusted, *(() if plain else (*NETWORKS, "shapes"))}
    priors = [1 if name in trusted else _LONG_SHOT for name in forecasts]
    return _weights(rows, list(forecasts.values()), priors, rows.target.temper, growing=growing)


def combine(rows: Window, forecasts: dict[str, Floats], *, plain: bool, growing: bool) -> Floats:
    """The ensemble's forecast of every row."""
    weights = ensemble_weights(rows, forecasts, plain=plain, growing=growing)
    # A wild model, such as one in the wrong units, has weight until its first errors are in.
    wildest = (_WILDEST * rows.scale) ** rows.target.power
    combined = rows.known.copy()
    for weight, each in zip(weights.T, forecasts.values(), strict=True):
        combined += weight * np.clip(each - rows.known, -wildest, wildest)
    return combined


def lasting_weights(rows: Window, lasting: Floats, recent: Floats) -> Floats:
    """On each row, the share that a model gives to its fit on all earlier rows, against its fit on the recent ones."""
    return _weights(rows, [lasting, recent], _LASTING_PRIOR, _LASTING_TEMPER, growing=True)[:, 0]


def _weights(rows: Window, forecasts: list[Floats], priors: Sequence[float], temper: float, *, growing: bool) -> Floats:
    """Prior times tempered likelihood of the forecasts whose outcomes were in.

    With `growing`, the record fades ever more slowly, over half its own length, so that a faint lead can tell at last.
    """
    horizon = rows.target.horizon
    decays = 1 - 1 / np.maximum(_MEMORY * horizon, growing * np.arange(len(rows)) / 2)
    log_weights = rows.target.ensemble_losses(rows, forecasts)
    for row, prior in zip(log_weights, priors, strict=True):
        record = row * rows.counted
        _fade(record, decays)
        row[:] = np.log(prior) - temper / horizon * lagged(record, horizon)
    log_weights -= log_weights.max(axis=0)
    weights: Floats = np.exp(log_weights, out=log_weights)
    weights /= sum(weights)
    return weights.T


@compiled
def _fade(losses: Floats, decays: Floats) -> None:
    """Turns each loss into the decayed sum of those so far."""
    for row in range(1, len(losses)):
        losses[row] += decays[row] * losses[row - 1]
