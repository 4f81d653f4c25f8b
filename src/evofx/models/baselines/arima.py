"""ARIMA(1, 1, 1) on log prices, which is ARMA(1, 1) with a mean on returns."""

from dataclasses import dataclass

import numpy as np

from evofx.arrays import Floats
from evofx.compute.compiling import compiled
from evofx.models.protocol import Formula, Model
from evofx.targets import History, Window

_STATIONARY = 0.98
_FIRST_STEP, _LAST_STEP = 0.04, 1e-4
# The likelihood has a ridge where the two roots cancel, so the search moves along that as well as across it.
_MOVES = ((1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0), (1.0, -1.0), (-1.0, 1.0))


@compiled
def _innovations(values: Floats, ar: float, ma: float, forecasts: Floats) -> tuple[float, float]:
    """Fills in the exact one-step forecasts from a stationary start, for values whose mean is zero.

    Returns the deviance with the mean and the variance at their best, and that mean. The mean comes from filtering a
    column of ones beside the values.
    """
    variance, of_values, of_ones = (1 + 2 * ar * ma + ma * ma) / (1 - ar * ar), 0.0, 0.0
    squares = products = ones = log_variances = 0.0
    weight = 1 / variance
    for row in range(len(values)):
        error, unit_error = values[row] - of_values, 1 - of_ones
        squares += error * error * weight
        products += error * unit_error * weight
        ones += unit_error * unit_error * weight
        of_values, of_ones = ar * values[row] + ma * weight * error, ar + ma * weight * unit_error
        forecasts[row] = of_values
        if variance > 1 + 1e-14:  # after which the filter has settled
            log_variances += np.log(variance)
            variance = 1 + ma * ma * (1 - weight)
            weight = 1 / variance
    return len(values) * np.log(squares - products * products / ones) + log_variances, products / ones


@compiled
def _most_likely(values: Floats, scratch: Floats) -> tuple[float, float, float]:
    """A compass search from white noise. Compiled, since a library's optimiser would hold the GIL in every window."""
    ar = ma = 0.0
    (least, mean), step = _innovations(values, ar, ma, scratch), _FIRST_STEP
    while step > _LAST_STEP:
        moved = False
        for along, across in _MOVES:
            next_ar, next_ma = ar + step * along, ma + step * across
            if abs(next_ar) <= _STATIONARY and abs(next_ma) <= _STATIONARY:
                deviance, next_mean = _innovations(values, next_ar, next_ma, scratch)
                if deviance < least - 1e-6:
                    ar, ma, mean, least, moved = next_ar, next_ma, next_mean, deviance, True
        if not moved:
            step /= 4
    return ar, ma, mean


@dataclass(frozen=True)
class ArimaFit(Formula, tag="arma"):
    ar: float
    ma: float
    mean: float

    def next_values(self, values: Floats) -> Floats:
        _innovations(values - self.mean, float(self.ar), float(self.ma), forecasts := np.empty(len(values)))
        return forecasts + self.mean

    def predict(self, history: History) -> Floats:
        first, later = self.next_values(history.returns), np.arange(1, history.target.horizon)
        return history.expecting(first + len(later) * self.mean + (first - self.mean) * np.sum(self.ar**later))


def estimate_arma(values: Floats) -> ArimaFit:
    """By exact maximum likelihood."""
    if np.ptp(values) == 0:
        return ArimaFit(0.0, 0.0, float(values[0]))
    return ArimaFit(*_most_likely(np.array(values), np.empty(len(values))))


class Arima(Model):
    def fit(self, window: Window, rng: np.random.Generator) -> ArimaFit:
        return estimate_arma(window.step_returns)
