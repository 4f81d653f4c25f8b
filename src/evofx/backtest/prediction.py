"""Ranges and probabilities, from forecast variance and the size of past errors relative to it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from evofx.arrays import Flags, Floats
from evofx.errors import InputError
from evofx.features.moves import in_units, lagged
from evofx.stats.losses import ratio
from evofx.stats.smoothing import decayed_sum, ewma_variance, running_mean
from evofx.targets import Window

DEFAULT_LEVEL = 0.9
_PERSISTENCE = 0.99  # of a variance's gap to its long-run level, per step
_DRIFT_MEMORY = 0.998
_ERRORS_KEPT = 2000
_TAIL_DEGREES = 6  # Student's t with about the kurtosis of standardised currency returns


def require_measurable(horizon: int, rows: int) -> None:
    if horizon > rows // 4:
        raise InputError(f"--horizon {horizon:,} is too long to measure on {rows:,} steps. Use at most {rows // 4:,}.")


@dataclass(frozen=True, eq=False)
class Prediction:
    """For each out-of-sample row, the log return over the horizon: as forecast, and as it turned out (or NaN)."""

    centre: Floats
    low: Floats
    high: Floats
    p_up: Floats
    actual: Floats

    @property
    def held(self) -> Flags:
        return (self.low <= self.actual) & (self.actual <= self.high)

    @property
    def coverage(self) -> float:
        """The share of past ranges that held the outcome."""
        return ratio(self.held.sum(), float(np.sum(~np.isnan(self.actual))))


def predict(
    table: Window, expected: Floats, variance: Floats, horizon: int = 1, level: float = DEFAULT_LEVEL
) -> Prediction:
    """`expected` and `variance` forecast the next return on the table's last rows.

    Later steps are expected to return what has been forecast on average, which is near zero unless the rate drifts.
    Earlier rows lend their errors too, under EWMA, so that the first ranges already have a record.
    """
    first = len(table) - len(expected)
    expected = expected + (horizon - 1) * (1 - _DRIFT_MEMORY) * decayed_sum(expected, _DRIFT_MEMORY)
    centre = np.concatenate([np.zeros(first), expected])
    variance = np.concatenate([ewma_variance(table.returns[:first]), variance])
    lasting = np.mean(_PERSISTENCE ** np.arange(horizon))
    deviation = np.sqrt(horizon * (lasting * variance + (1 - lasting) * running_mean(table.returns**2, 0.999)))

    moved = np.concatenate([[0], np.cumsum(table.step_returns)])
    actual = np.append(moved[horizon:] - moved[:-horizon], np.full(horizon, np.nan))[: len(table)]
    errors = np.where(np.isnan(actual) | (deviation == 0), np.nan, np.abs(in_units(actual - centre, deviation, np.inf)))
    half_width = (deviation * _past_quantile(errors, horizon, level))[first:]
    strength = in_units(centre, deviation) * np.sqrt(_TAIL_DEGREES / (_TAIL_DEGREES - 2))
    p_up = special.stdtr(_TAIL_DEGREES, strength[first:])
    return Prediction(expected, expected - half_width, expected + half_width, p_up, actual[first:])


def _past_quantile(errors: Floats, horizon: int, level: float) -> Floats:
    """Of the errors complete by each row. While few of them are independent, it leans on the normal quantile."""
    recent = pd.Series(errors).rolling(_ERRORS_KEPT * horizon, min_periods=0)
    measured = lagged(recent.quantile(level).fillna(0).to_numpy(), horizon)
    independent, prior_weight = lagged(recent.count().to_numpy(), horizon) / horizon, 1 / (1 - level)
    normal = special.ndtri((1 + level) / 2)
    blended: Floats = (independent * measured + prior_weight * normal) / (independent + prior_weight)
    return blended
