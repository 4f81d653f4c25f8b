"""The scale on which models learn: outcomes near 1 in size, and the way back to forecasts."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from evofx.arrays import Floats
from evofx.features.calendar import HOUR
from evofx.features.moves import in_units
from evofx.models.baselines.har import HarFit, fit_har
from evofx.targets import History, Window
from evofx.targets.objective import Objective


@dataclass(frozen=True)
class Units:
    """Measures returns in recent volatility, or in one `fixed` size, in which case no outcome is cut.

    With `whole`, a signal stands for the whole outcome, its known part included, as in the article.
    With a `baseline`, the volatility is that model's forecast, and a variance is learnt from its best measure.
    """

    fixed: float | None = None
    whole: bool = False
    baseline: HarFit | None = None

    @classmethod
    def usual(cls, window: Window) -> Self:
        """With a baseline wherever it knows more than recent volatility does: from variances, or from the hour."""
        if any(feature.form == "variance" for feature in window.features):
            return cls(baseline=fit_har(window, window.measured, window.actual))
        squares = window.next_returns**2
        return cls(baseline=fit_har(window, squares, squares) if HOUR in window.features else None)

    @classmethod
    def fixed_by(cls, window: Window, *, whole: bool = False) -> Self:
        values = window.outcomes if whole else window.actual
        return cls(float(np.sqrt(np.mean(values ** (2 // window.target.power)))), whole)

    def objective(self, window: Window) -> Objective:
        if self.baseline and window.target.objective.logarithmic:
            ratios = in_units(window.measured, self._unit(window), self._largest(window))
            return window.target.objective(ratios / ratios.mean() if ratios.any() else np.ones(len(window)))
        values = window.outcomes if self.whole else window.actual
        return window.target.objective(in_units(values, self._unit(window), self._largest(window)))

    def costs(self, window: Window) -> Floats:
        """Of trading one unit. Overlapping outcomes count each step's gain several times, so its cost must too."""
        return in_units(window.target.horizon * window.costs, self._unit(window), self._largest(window))

    def forecast(self, signal: Floats, history: History) -> Floats:
        values = self._unit(history) * history.target.objective.outcome_of(signal, self._largest(history))
        return values if self.whole else history.expecting(values)

    def _unit(self, history: History) -> Floats:
        if self.baseline:
            return self.baseline.predict(history) ** (history.target.power / 2)
        return (history.scale if self.fixed is None else np.full(len(history), self.fixed)) ** history.target.power

    def _largest(self, history: History) -> float:
        return history.target.largest if self.fixed is None else np.inf
