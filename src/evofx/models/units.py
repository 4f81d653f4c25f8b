"""The scale on which models learn: outcomes near 1 in size, and the way back to forecasts."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from evofx.arrays import Floats
from evofx.features.moves import in_units
from evofx.models.baselines.har import HarFit, fit_har, has_variances
from evofx.targets import History, Window
from evofx.targets.objective import Objective


@dataclass(frozen=True)
class Units:
    """Measures returns in recent volatility, or in one `fixed` size, in which case no outcome is cut.

    With `whole`, a signal stands for the whole outcome, its known part included, as in the article.
    With a `baseline`, a variance is measured in that model's forecast of it, and learnt from its best measure.
    """

    fixed: float | None = None
    whole: bool = False
    baseline: HarFit | None = None

    @classmethod
    def usual(cls, window: Window) -> Self:
        return cls(baseline=fit_har(window) if has_variances(window) else None)

    @classmethod
    def fixed_by(cls, window: Window, *, whole: bool = False) -> Self:
        values = window.outcomes if whole else window.actual
        return cls(float(np.sqrt(np.mean(values ** (2 // window.target.power)))), whole)

    def objective(self, window: Window) -> Objective:
        if self.baseline:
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
            return self.baseline.predict(history)
        return (history.scale if self.fixed is None else np.full(len(history), self.fixed)) ** history.target.power

    def _largest(self, history: History) -> float:
        return history.target.largest if self.fixed is None else np.inf
