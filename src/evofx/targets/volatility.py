"""The variance over the horizon, measured as the sum of its steps' squared returns."""

from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
import scipy

from evofx.arrays import Flags, Floats
from evofx.features.bars import step_variance
from evofx.features.feature import Columns, Sources
from evofx.features.volatility import volatility_features
from evofx.stats.losses import LEAST_VARIANCE, qlike
from evofx.stats.smoothing import ewma_variance
from evofx.targets.objective import Objective
from evofx.targets.rows import Window
from evofx.targets.target import Target, Words, sums_ahead

_LARGEST_QLIKE_GAP = 5.0
_MOST_DEGREES = 5
_LARGEST_RATIO = 25.0  # wider than for returns: cutting squares biases a variance downward
_CONSTANT_ROWS = 1000


class VarianceObjective(Objective):
    """Squared returns under QLIKE. Volatility is usually predictable."""

    loss = "qlike"
    logarithmic = True
    pattern_log_odds = 3.0

    @property
    def unexplained(self) -> Floats:
        return self.outcomes - 1

    @property
    def best_constant(self) -> float:
        return float(np.log(max(float(self.outcomes.mean()), 1e-4)))

    def without(self, signal: Floats | float) -> Self:
        return replace(self, outcomes=np.minimum(self.outcomes * np.exp(-signal), _LARGEST_RATIO))

    @staticmethod
    def signal_of(outcomes: Floats) -> Floats:
        return np.log(np.maximum(outcomes, LEAST_VARIANCE))

    @staticmethod
    def outcome_of(signal: Floats, largest: float) -> Floats:
        return np.exp(np.clip(signal, -10, min(np.log(largest), 10)))


class Volatility(Target):
    name = "volatility"
    words = Words(
        outcome="next squared return",
        units="squared log returns",
        benchmark="EWMA",
        benchmarks="both a constant variance and EWMA",
        calls=("a small move", "a large move"),
        swing="the log of the variance by about {}",
        fit=("QLIKE saved on a constant", ""),
        saved=("QLIKE saved", ""),
        scores={"QLIKE": ("qlike", ".4f"), "RMSE ratio": ("rmse_ratio", ".4f")},
        subject="volatility over {}",
        forecast="volatility at {} against its usual level",
        amount=lambda part: f"{np.expm1(part):+z.1%}",
        part=("change in the log of the variance", 1),
        signal="log of the variance",
        luck="Skill must also beat a constant variance.",
        strength=("volatility forecast", "volatility that followed", "Sound forecasts lie on the dotted line."),
        alike="gave a volatility of {mean:.3%} on average, and {outcome:.3%} followed",
    )
    directional = False
    benchmarks = ("constant", "ewma")
    trusted = ("ewma", "garch", "har")
    temper = 0.05  # variance forecasts err in different ways and average well, so a lead counts for little
    objective = VarianceObjective
    power = 2
    largest = _LARGEST_RATIO

    def features(self, sources: Sources) -> Columns:
        return volatility_features(sources)

    def actual(self, step_returns: Floats) -> Floats:
        return sums_ahead(step_returns**2, self.horizon)

    def measured(self, sources: Sources, rows: Flags, actual: Floats) -> Floats:
        return sums_ahead(np.append(step_variance(sources)[1:], np.nan)[rows], self.horizon)

    def loss(self, actual: Floats, expected: Floats) -> Floats:
        return qlike(actual, expected)

    def gains(self, actual: Floats, benchmark: Floats, expected: Floats) -> Floats:
        return qlike(actual, benchmark) - qlike(actual, expected)

    def scores(self, actual: Floats, expected: Floats, overlap: int) -> dict[str, float]:
        return {"qlike": float(qlike(actual, expected).mean())}

    def goodness(self, actual: Floats, expected: Floats, training: Floats) -> float:
        return float(np.mean(qlike(actual, training.mean()) - qlike(actual, expected)))

    def ensemble_losses(self, rows: Window, forecasts: list[Floats]) -> Floats:
        losses = np.array([qlike(rows.actual, each) for each in forecasts])
        capped: Floats = np.minimum(losses - losses.min(axis=0), _LARGEST_QLIKE_GAP)
        return capped

    def strength(self, rows: Window, forecasts: Floats) -> Floats:
        """The deviation forecast."""
        return np.sqrt(forecasts)

    def benchmark_forecasts(self, table: Window) -> dict[str, Floats]:
        constant = pd.Series(table.returns**2).rolling(_CONSTANT_ROWS, min_periods=1).mean().to_numpy()
        return {"constant": self.horizon * constant, "ewma": self.horizon * ewma_variance(table.returns)}

    def bounds(self, rows: Window, low: Floats, high: Floats, level: float) -> tuple[Floats, Floats]:
        """From zero. A sum of squares is about chi-squared, with few degrees of freedom as volatility is uncertain."""
        degrees = _MOST_DEGREES * self.horizon / (_MOST_DEGREES + self.horizon - 1)
        narrowing = scipy.special.chdtri(degrees, 1 - level) / degrees / scipy.special.chdtri(1, 1 - level)
        return np.zeros(len(low)), narrowing * ((high - low) / 2) ** 2
