"""The arithmetic that features share. Each result depends on its own row and earlier ones."""

import numpy as np

from evofx.arrays import Floats
from evofx.data import Input
from evofx.features.feature import Columns, Feature, Form
from evofx.stats.smoothing import running_mean

LARGEST_MOVE = 4.0  # in usual moves; a devaluation should not own a whole window


def usual_move(returns: Floats) -> Floats:
    """The deviation to expect of the next return. A slow part keeps it from collapsing in a stale stretch."""
    squares = returns * returns
    return np.sqrt(0.95 * running_mean(squares, 0.96) + 0.05 * running_mean(squares, 0.998))


def in_units(values: Floats, unit: Floats, limit: float = LARGEST_MOVE) -> Floats:
    """`values / unit` within the limit; 0 where the value is missing or the rate has not yet moved."""
    known = (unit > 0) & ~np.isnan(values)
    return np.clip(np.divide(values, unit, out=np.zeros(known.shape), where=known), -limit, limit)


def lagged(values: Floats, steps: int) -> Floats:
    """Each row takes the value from `steps` rows earlier; 0 before the start."""
    return np.concatenate([np.zeros(min(steps, len(values))), values[: max(len(values) - steps, 0)]])


def recent_sum(values: Floats, steps: int) -> Floats:
    total = values.copy()
    for back in range(1, steps):
        total[back:] += values[:-back]
    return total


def moves_of(returns: Floats) -> Floats:
    return in_units(returns, lagged(usual_move(returns), 1))


def lags_of(source: str, form: Form, values: Floats, lags: int) -> Columns:
    for back in range(lags):
        yield Feature(source, form, lag=back + 1), lagged(values, back)


def levels_of(series: Input, lags: int) -> Columns:
    """Counted from the first known value, so that the zeros before it are no jump; later gaps take the recent mean."""
    missing = np.isnan(series.values)
    levels = series.values - series.values[np.argmin(missing)]
    yield from lags_of(series.name, "level", np.where(missing, running_mean(levels, 0.998), levels), lags)
