"""Uncovered interest parity: the currency with the higher interest rate is expected to fall by the difference."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.models.protocol import Formula, Model
from evofx.stats.backtest import DAY_COUNT
from evofx.targets import History, Window


@dataclass(frozen=True)
class UipFit(Formula, tag="uip"):
    years_per_step: float

    def predict(self, history: History) -> Floats:
        return history.expecting(history.rate_gap * self.years_per_step * history.target.horizon)


class Uip(Model):
    """With no risk premium."""

    needs_rates = True

    def fit(self, window: Window, rng: np.random.Generator) -> UipFit:
        steps = (window.times[1:] - window.times[:-1])[~window.resets[1:]]
        return UipFit(steps.mean() / pd.Timedelta(days=DAY_COUNT))
