"""ARIMA(1, 1, 1) on log prices, which is ARMA(1, 1) with a mean on returns."""

from dataclasses import dataclass

import numpy as np

from evofx.arrays import Floats
from evofx.models.protocol import Formula, Model
from evofx.targets import History, Window

_STATIONARY = (-0.98, 0.98)


@dataclass(frozen=True)
class ArimaFit(Formula, tag="arma"):
    ar: float
    ma: float
    mean: float

    def next_values(self, values: Floats) -> Floats:
        """Exact one-step forecasts from a stationary start. Ours, so that a saved model loads no statistics library."""
        ar, ma = self.ar, self.ma
        variance, expected, forecasts = (1 + 2 * ar * ma + ma * ma) / (1 - ar * ar), 0.0, []
        for value in (values - self.mean).tolist():
            expected = ar * value + ma / variance * (value - expected)
            variance = 1 + ma * ma * (1 - 1 / variance)
            forecasts.append(expected)
        return np.array(forecasts, dtype=np.float64) + self.mean

    def predict(self, history: History) -> Floats:
        first, later = self.next_values(history.returns), np.arange(1, history.target.horizon)
        return history.expecting(first + len(later) * self.mean + (first - self.mean) * np.sum(self.ar**later))


def estimate_arma(values: Floats) -> ArimaFit:
    """Maximum likelihood by statsmodels' innovations filter, which costs far less than its state-space ARIMA."""
    from scipy.optimize import minimize
    from statsmodels.tsa.innovations.arma_innovations import arma_innovations

    if np.ptp(values) == 0:
        return ArimaFit(0.0, 0.0, float(values[0]))
    spread = float(values.std())
    series = np.column_stack([values / spread, np.ones(len(values))])

    def profile(roots: Floats) -> tuple[float, float]:
        """The deviance, with the mean and the variance at their best, and that mean."""
        errors, variances = arma_innovations(series, roots[:1], roots[1:], normalize=True)
        of_values, of_ones = errors.T
        mean = of_values @ of_ones / (of_ones @ of_ones)
        return len(values) * np.log(np.mean((of_values - mean * of_ones) ** 2)) + np.log(variances).sum(), mean

    def deviance(roots: Floats) -> float:
        return profile(roots)[0]

    best = minimize(deviance, [0.0, 0.0], method="SLSQP", bounds=[_STATIONARY] * 2)
    return ArimaFit(float(best.x[0]), float(best.x[1]), float(profile(best.x)[1] * spread))


class Arima(Model):
    slow = True

    def fit(self, window: Window, rng: np.random.Generator) -> ArimaFit:
        return estimate_arma(window.step_returns)
