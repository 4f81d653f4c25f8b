"""The scale on which models learn: outcomes near 1 in size, and the way back to forecasts."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from evofx.arrays import Floats
from evofx.features.moves import in_units
from evofx.targets import History, Window
from evofx.targets.objective import Objective


@dataclass(frozen=True)
class Units:
    """Measures returns in recent volatility, or in one `fixed` size, in which case no outcome is cut.

    With `whole`, a signal stands for the whole outcome, its known part included, as in the article.
    """

    fixed: float | None = None
    whole: bool = False

    @classmethod
    def fixed_by(cls, window: Window, *, whole: bool = False) -> Self:
        values = window.outcomes if whole else window.actual
        return cls(float(np.sqrt(np.mean(values ** (2 // window.target.power)))), whole)

    def objective(self, window: Window) -> Objective:
        values = window.outcomes if self.whole else window.actual
        return window.target.objective(in_units(values, self._unit(window), self._largest(window)))

    def forecast(self, signal: Floats, history: History) -> Floats:
        values = self._unit(history) * history.target.objective.outcome_of(signal, self._largest(history))
        return values if self.whole else history.expecting(values)

    def _unit(self, history: History) -> Floats:
        return (history.scale if self.fixed is None else np.full(len(history), self.fixed)) ** history.target.power

    def _largest(self, history: History) -> float:
        return history.target.largest if self.fixed is None else np.inf
