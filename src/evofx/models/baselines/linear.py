"""Ridge regression on all of the networks' inputs."""

from dataclasses import dataclass

import numpy as np

from evofx.arrays import Floats
from evofx.models.protocol import Model
from evofx.models.scaler import Scaler
from evofx.models.units import Units
from evofx.targets import History, Window

_PENALTIES = np.logspace(-3, 3, 25)  # per row


@dataclass(frozen=True, eq=False)
class LinearFit:
    scaler: Scaler
    units: Units
    slopes: Floats
    intercept: float

    def predict(self, history: History) -> Floats:
        # Summed by row, since a matrix product rounds differently as the number of rows changes.
        signal = (self.scaler.apply(history) * self.slopes).sum(axis=1)
        return self.units.forecast(signal + self.intercept, history)


def ridge(x: Floats, y: Floats) -> tuple[Floats, float]:
    """Slopes and intercept, at the penalty that generalised cross-validation prefers."""
    centre, rows = x.mean(axis=0), len(y)
    left, sizes, right = np.linalg.svd(x - centre, full_matrices=False)
    along = left.T @ (y - y.mean())
    kept = sizes**2 / (sizes**2 + rows * _PENALTIES[:, None])
    errors = rows * y.var() - (kept * (2 - kept)) @ along**2
    penalty = rows * _PENALTIES[np.argmin(errors / (rows - 1 - kept.sum(axis=1)) ** 2)]
    slopes = right.T @ (sizes / (sizes**2 + penalty) * along)
    return slopes, float(y.mean() - centre @ slopes)


class Linear(Model):
    """Learns returns in units of recent volatility, as the networks do, unless `plain`."""

    def fit(self, window: Window, rng: np.random.Generator) -> LinearFit:
        scaler, units = Scaler.fit(window), Units.fixed_by(window) if self.settings["plain"] else Units()
        return LinearFit(scaler, units, *ridge(scaler.apply(window), units.objective(window).outcomes))
