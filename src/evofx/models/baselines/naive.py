"""Forecasts that are the same on every row of a window."""

from dataclasses import dataclass

import numpy as np

from evofx.arrays import Floats
from evofx.models.protocol import Formula, Model
from evofx.models.signals import signal_size
from evofx.targets import History, Window


@dataclass(frozen=True)
class SteadyReturn(Formula, tag="steady"):
    value: float

    def predict(self, history: History) -> Floats:
        return history.expecting(self.value)


class NoChange(Model):
    """The next return is zero."""

    def fit(self, window: Window, rng: np.random.Generator) -> SteadyReturn:
        return SteadyReturn(0.0)


class Mean(Model):
    """The next return is the window's mean."""

    def fit(self, window: Window, rng: np.random.Generator) -> SteadyReturn:
        return SteadyReturn(float(window.next_returns.mean()))


class Majority(Model):
    """The next move goes the way that most did. Unchanged prices do not vote."""

    def fit(self, window: Window, rng: np.random.Generator) -> SteadyReturn:
        vote = 1.0 if np.sign(window.next_returns).sum() > 0 else -1.0
        size = signal_size(np.full(len(window), vote), window.next_returns, keep_sign=self.settings["plain"])
        return SteadyReturn(vote * size)
