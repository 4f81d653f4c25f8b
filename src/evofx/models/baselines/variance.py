"""Forecasts of the next squared return. All three are the GARCH(1, 1) recursion, with other coefficients."""

from dataclasses import dataclass
from threading import Lock

import numpy as np

from evofx.arrays import Floats
from evofx.models.protocol import Formula, Model
from evofx.stats.smoothing import RISKMETRICS_DECAY, decayed_sum
from evofx.targets import History, Window

_IMPORTING = Lock()


@dataclass(frozen=True)
class VarianceFit(Formula, tag="garch"):
    """next variance = omega + alpha * last squared return + beta * last variance, from `start`."""

    omega: float
    alpha: float
    beta: float
    start: float

    def predict(self, history: History) -> Floats:
        """Summed over the horizon, in which each step's variance keeps alpha + beta of the last's."""
        first = decayed_sum(self.omega + self.alpha * history.returns**2, self.beta, self.start)
        kept = min(self.alpha + self.beta, 1) ** np.arange(history.target.horizon)
        summed: Floats = first * kept.sum() + self.omega * np.cumsum(kept)[:-1].sum()
        return summed


def _variance(window: Window) -> float:
    return float(np.mean(window.step_returns**2))


class Constant(Model):
    """The window's mean squared return."""

    directional = False

    def fit(self, window: Window, rng: np.random.Generator) -> VarianceFit:
        return VarianceFit(_variance(window), 0.0, 0.0, 0.0)


class Ewma(Model):
    directional = False

    def fit(self, window: Window, rng: np.random.Generator) -> VarianceFit:
        return VarianceFit(0.0, 1 - RISKMETRICS_DECAY, RISKMETRICS_DECAY, _variance(window))


class Garch(Ewma):
    """Fitted by arch, with a zero mean and the normal likelihood, which is QLIKE."""

    slow = True

    def fit(self, window: Window, rng: np.random.Generator) -> VarianceFit:
        with _IMPORTING:  # two threads that import it at once can each find a part of it half-initialised
            from arch import arch_model

        if (variance := _variance(window)) == 0:
            return super().fit(window, rng)
        scaled = window.step_returns / np.sqrt(variance)
        model = arch_model(scaled, mean="zero", rescale=False)
        omega, alpha, beta = np.clip(model.fit(disp="off", show_warning=False).params, 0, [np.inf, 1, 1])
        start = model.volatility.backcast(scaled)  # the likelihood's own; with beta near 1 it is never forgotten
        return VarianceFit(float(omega * variance), float(alpha), float(beta), float(start * variance))
