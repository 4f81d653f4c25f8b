"""A walk and the forecasts that follow from it. Backtests and live forecasts both come from here."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.backtest.folds import Fold, Folds, joined
from evofx.backtest.prediction import DEFAULT_LEVEL, Prediction, predict
from evofx.backtest.splits import Schedule, Split
from evofx.data import Panel
from evofx.models import ENSEMBLE, Fitted
from evofx.models.ensemble import combine
from evofx.options import Settings
from evofx.stats.smoothing import ewma_variance
from evofx.targets import Target, Window
from evofx.targets.table import outcome_times


@dataclass(frozen=True, eq=False)
class WalkForward:
    """`folds` has a list for each model. `variance` are those of the target's variance model, if it has one."""

    panel: Panel
    settings: Settings
    table: Window
    schedule: Schedule
    folds: Folds
    variance: list[Fold] = field(default_factory=list)

    @property
    def target(self) -> Target:
        return self.table.target

    @cached_property
    def rows(self) -> Window:
        """The out-of-sample origins. The last is the live one, and the last `horizon` have no outcome yet."""
        return self.table[self.schedule.train :]

    @cached_property
    def times(self) -> pd.DatetimeIndex:
        """When the outcome came, for each of those rows that has one."""
        return outcome_times(self.panel, self.target.horizon)[self.schedule.train :]

    @property
    def fitted(self) -> dict[str, Fitted]:
        """Each model's final fit, which makes the live forecast."""
        return {name: fit for name, folds in self.folds.items() if (fit := folds[-1].fitted) is not None}

    @property
    def last_split(self) -> Split:
        """That of the final fits."""
        return self.schedule.split(min(map(len, self.folds.values())) - 1)

    @cached_property
    def forecasts(self) -> dict[str, Floats]:
        """One for each of `rows`, by model, in the target's units."""
        forecasts = {name: joined(folds) for name, folds in self.folds.items()}
        return forecasts | {ENSEMBLE: combine(self.rows, forecasts, plain=self.settings["plain"])}

    def prediction(self, horizon: int | None = None, level: float = DEFAULT_LEVEL) -> Prediction:
        horizon = horizon or self.target.horizon
        expected = self.rows.unknown_part(self.forecasts[ENSEMBLE]) / self.target.horizon
        if not self.target.directional:
            return predict(self.table, np.zeros(len(self.rows)), expected, horizon, level)
        variance = (
            ewma_variance(self.table.returns)[self.schedule.train :] + joined(self.variance) / self.target.horizon
        ) / 2
        return predict(self.table, expected, variance, horizon, level)
