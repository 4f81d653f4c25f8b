"""Turns an up-or-down signal into a forecast return."""

import numpy as np

from evofx.arrays import Floats
from evofx.stats.losses import ratio

_LEAST_SHARE = 0.01


def signal_size(signal: Floats, next_returns: Floats, *, keep_sign: bool) -> float:
    """The least-squares factor, never negative. With `keep_sign` it stays above zero, so that the call is scored."""
    least = _LEAST_SHARE * np.abs(next_returns).mean() if keep_sign else 0.0
    return float(np.fmax(ratio(float(signal @ next_returns), float(signal @ signal)), least))


def directions(returns: Floats) -> Floats:
    """The article's D: +1 for a rise, otherwise -1."""
    return np.where(returns > 0, 1.0, -1.0)
