"""Traders who hold a `Forecaster`: they retrain on the market's own history, and hold the side that it forecasts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.data import Input
from evofx.features.feature import Sources
from evofx.market.scenario import Forecasters
from evofx.market.state import TRAINING, stream
from evofx.models import Fitted
from evofx.models.own import RegressorFit
from evofx.stats.backtest import positions
from evofx.targets import History, Window, tabulate_sources, target_named


class Desk:
    """One group of forecasters. Its traders take turns among its `fits` separately trained models."""

    def __init__(self, group: Forecasters, stance: Floats, seed: int, number: int) -> None:
        self.group, self._stance, self._seed, self._number = group, stance, seed, number
        self._forecaster = group.forecaster()
        self._fits: list[Fitted] = []

    def first_row(self, known: int) -> int:
        """Where the latest training window starts. It takes two more prices than it has rows."""
        trained_at = known - (known - self.group.start) % self.group.refit
        return max(trained_at - self.group.train - 2, 0)

    def decide(self, table: Window, known: int) -> None:
        """Set each trader's stance. `table` runs from `first_row` to the last of the `known` prices."""
        if (known - self.group.start) % self.group.refit == 0:
            streams = stream(self._seed, TRAINING, self._number, known).spawn(min(self.group.fits, self.group.count))
            self._fits = [self._forecaster.fit(table[:-1], rng) for rng in streams]
        history = table.without_outcomes()
        forecasts = np.array([self._forecast(fit, history) for fit in self._fits])
        for turn, side in enumerate(positions(forecasts, self.group.threshold_bp / 1e4)):
            self._stance[turn :: len(self._fits)] = side

    def _forecast(self, fit: Fitted, history: History) -> float:
        if isinstance(fit, RegressorFit):  # it has no memory, and may be slow on a whole history
            return float(fit.predict(history[-1:])[0])
        return float(self._forecaster.forecast(fit, history, len(history) - 1)[0][-1])


def consult(desks: Sequence[Desk], times: pd.DatetimeIndex, prices: Floats) -> None:
    """Let every desk that has started decide on the prices so far. Those that want the same table share it."""
    known, tables = len(prices), {}
    for desk in desks:
        if known < desk.group.start:
            continue
        first, plain, lags = key = desk.first_row(known), desk.group.plain, desk.group.lags
        if key not in tables:
            returns = Input(name="price", kind="return", values=np.diff(np.log(prices[first:]), prepend=np.nan))
            tables[key] = tabulate_sources(
                Sources(times[first:known], returns, lags=lags), prices[first:], target_named(), plain=plain
            )
        desk.decide(tables[key], known)
