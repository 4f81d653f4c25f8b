"""Forecasts of the next squared return. All three are the GARCH(1, 1) recursion, with other coefficients."""

from dataclasses import dataclass

import numpy as np

from evofx.arrays import Floats
from evofx.models.protocol import History, Window
from evofx.stats.smoothing import decayed_sum, running_mean

RISKMETRICS_DECAY = 0.94


@dataclass(frozen=True)
class VarianceFit:
    """next variance = omega + alpha * last squared return + beta * last variance, from `start`."""

    omega: float
    alpha: float
    beta: float
    start: float

    def predict(self, history: History) -> Floats:
        return decayed_sum(self.omega + self.alpha * history.returns**2, self.beta, self.start)


def ewma_variance(returns: Floats) -> Floats:
    """The `ewma` model's forecasts for a whole history, with no window to start from."""
    return running_mean(returns**2, RISKMETRICS_DECAY)


def _variance(window: Window) -> float:
    return float(np.mean(window.next_returns**2))


class Constant:
    """The window's mean squared return."""

    def fit(self, window: Window, rng: np.random.Generator) -> VarianceFit:
        return VarianceFit(_variance(window), 0.0, 0.0, 0.0)


class Ewma:
    def fit(self, window: Window, rng: np.random.Generator) -> VarianceFit:
        return VarianceFit(0.0, 1 - RISKMETRICS_DECAY, RISKMETRICS_DECAY, _variance(window))


class Garch:
    """Fitted by arch, with a zero mean and the normal likelihood, which is QLIKE."""

    def fit(self, window: Window, rng: np.random.Generator) -> VarianceFit:
        from arch import arch_model

        if (variance := _variance(window)) == 0:
            return Ewma().fit(window, rng)
        scaled = window.next_returns / np.sqrt(variance)
        model = arch_model(scaled, mean="zero", rescale=False)
        omega, alpha, beta = np.clip(model.fit(disp="off", show_warning=False).params, 0, [np.inf, 1, 1])
        start = model.volatility.backcast(scaled)  # the likelihood's own; with beta near 1 it is never forgotten
        return VarianceFit(float(omega * variance), float(alpha), float(beta), float(start * variance))
