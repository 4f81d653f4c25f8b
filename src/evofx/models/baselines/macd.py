"""The chartist's MACD (12, 26, 9): up while the line is above its signal line."""

from dataclasses import dataclass

import numpy as np

from evofx.arrays import Floats
from evofx.models.protocol import Formula, Model
from evofx.models.signals import signal_size
from evofx.stats.smoothing import decayed_sum
from evofx.targets import History, Window

FAST, SLOW, SIGNAL = 12, 26, 9


def macd_lines(prices: Floats) -> tuple[Floats, Floats]:
    """The line and its signal line, NaN until each has enough prices."""
    from_start = prices - prices[0]  # so that a constant price gives exact zeros, not rounding noise
    line = _average(from_start, FAST) - _average(from_start, SLOW)
    return line, _average(line, SIGNAL, first=SLOW - 1)


def _average(values: Floats, span: int, first: int = 0) -> Floats:
    """The exponential average that starts from the plain mean of its first `span` values."""
    average, seeded, weight = np.full(len(values), np.nan), first + span, 2 / (span + 1)
    if len(values) >= seeded:
        average[seeded - 1] = values[first:seeded].mean()
        average[seeded:] = decayed_sum(weight * values[seeded:], 1 - weight, average[seeded - 1])
    return average


def _calls(prices: Floats) -> Floats:
    line, signal = macd_lines(prices)
    return np.sign(np.nan_to_num(line - signal))


@dataclass(frozen=True)
class MacdFit(Formula, tag="macd"):
    size: float

    def predict(self, history: History) -> Floats:
        return history.expecting(self.size * _calls(history.prices))


class Macd(Model):
    def fit(self, window: Window, rng: np.random.Generator) -> MacdFit:
        return MacdFit(signal_size(_calls(window.prices), window.next_returns, keep_sign=self.settings["plain"]))
