"""Ridge regression on all of the networks' inputs."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from evofx.arrays import Flags, Floats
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
        signal = np.concatenate([(block * self.slopes).sum(axis=1) for block in self.scaler.blocks(history)])
        return self.units.forecast(signal + self.intercept, history)


def ridge(blocks: Iterable[Floats], y: Floats, counted: Flags, overlap: int = 1) -> tuple[Floats, float]:
    """Slopes and intercept, at the penalty that generalised cross-validation prefers.

    The inputs come in `blocks` of rows. Only the `counted` rows are fitted, and `overlap` of them are worth one case.
    """
    rows, first = max(int(counted.sum()), 1), 0
    mean = float(y @ counted) / rows
    moments: Any = 0
    for block in blocks:
        part = slice(first, first := first + len(block))
        whole = np.column_stack([block, np.ones(len(block)), y[part] - mean])[counted[part]]
        moments += whole.T @ whole
    centre = moments[:-2, -2] / rows
    sizes, axes = np.linalg.eigh(moments[:-2, :-2] - rows * np.outer(centre, centre))
    along, shrunk = axes.T @ moments[:-2, -1], 1 / (sizes + rows * _PENALTIES[:, None])
    errors = moments[-1, -1] - (shrunk * (2 - sizes * shrunk)) @ along**2
    freedom = np.maximum(rows / overlap - 1 - shrunk @ sizes, 1e-6)
    slopes = axes @ (shrunk[np.argmin(errors / freedom**2)] * along)
    return slopes, float(mean - centre @ slopes)


class Linear(Model):
    """Learns returns in units of recent volatility, as the networks do, unless `plain`."""

    learns_from_all = True

    def fit(self, window: Window, rng: np.random.Generator) -> LinearFit:
        scaler, units = Scaler.fit(window), Units.fixed_by(window) if self.settings["plain"] else Units()
        outcomes = units.objective(window).outcomes
        return LinearFit(scaler, units, *ridge(scaler.blocks(window), outcomes, window.counted, window.target.horizon))
