"""Exponential smoothing, the recursion behind volatility, MACD, GARCH and the ensemble's memory."""

import numpy as np

from evofx.arrays import Floats
from evofx.compute.compiling import compiled

RISKMETRICS_DECAY = 0.94


@compiled
def _accumulate(values: Floats, decay: float, total: float) -> None:
    for row in range(len(values)):
        values[row] = total = decay * total + values[row]


def decayed_sum(values: Floats, decay: float, start: float = 0.0) -> Floats:
    """total[t] = decay * total[t - 1] + values[t], from total[-1] = start."""
    _accumulate(totals := np.array(values, dtype=float), float(decay), float(start))
    return totals


def running_mean(values: Floats, decay: float) -> Floats:
    """The exponentially weighted mean of the values so far, skipping NaN; 0 before the first."""
    known = ~np.isnan(values)
    weight = decayed_sum(known.astype(float), decay)
    return decayed_sum(np.where(known, values, 0), decay) / np.where(weight > 0, weight, 1)


def ewma_variance(returns: Floats) -> Floats:
    """RiskMetrics' forecast of each next squared return."""
    return running_mean(returns**2, RISKMETRICS_DECAY)
