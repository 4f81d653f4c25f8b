"""The scale on which models learn: outcomes near 1 in size, and the way back to forecasts."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from evofx.arrays import Floats
from evofx.features.columns import LARGEST_MOVE, in_units
from evofx.models.protocol import History, Window

_LARGEST_SQUARE = 25.0  # wider than for returns: cutting squares biases a variance downward


@dataclass(frozen=True)
class Units:
    """Measures the next return in recent volatility, or in one `fixed` size.

    A signal is an expected return in these units or, for the volatility target, the log of a variance in them.
    With `whole`, it stands for the whole outcome, the known part of `mean5` included, as in the article.
    """

    fixed: float | None = None
    whole: bool = False

    @classmethod
    def fixed_by(cls, window: Window, *, whole: bool = False) -> Self:
        values = window.outcomes if whole and window.target == "mean5" else window.next_returns
        return cls(float(np.sqrt(np.mean(values**2))), whole)

    def outcomes(self, window: Window) -> Floats:
        unit, raw = self.size(window), self.fixed is not None
        if window.target == "volatility":
            return in_units(window.outcomes, unit**2, np.inf if raw else _LARGEST_SQUARE)
        return in_units(window.outcomes if self.whole else window.next_returns, unit, np.inf if raw else LARGEST_MOVE)

    def forecast(self, signal: Floats, history: History) -> Floats:
        unit = self.size(history)
        if history.target == "volatility":
            most = np.log(_LARGEST_SQUARE) if self.fixed is None else 10  # no more than training could have shown
            return unit**2 * np.exp(np.clip(signal, -10, most))
        return unit * signal if self.whole else history.expecting(unit * signal)

    def size(self, history: History) -> Floats:
        """One unit on each row, as a log return."""
        return history.scale if self.fixed is None else np.full(len(history), self.fixed)
