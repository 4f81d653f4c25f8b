"""The traders who hold models. They retrain on the market's own prices, and hold the side that a model forecasts."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.compute.workers import Workers
from evofx.data import Input
from evofx.features.feature import Sources
from evofx.market.scenario import Forecasters, Scenario
from evofx.market.state import TRAINING, model_columns, stream
from evofx.models import Fitted, Model
from evofx.stats.backtest import positions
from evofx.targets import History, Window, tabulate_sources, target_named


@dataclass
class _Group:
    """One [[forecasters]] table, with its models as last trained. Throughout, `known` counts the closes so far."""

    settings: Forecasters
    number: int
    columns: slice
    model: Model
    fits: list[Fitted] = field(default_factory=list)

    def next_training(self, known: int) -> int:
        start = self.settings.start
        return start if known <= start else known + (start - known) % self.settings.refit

    def first_row(self, known: int) -> int:
        """Where the latest training window starts. It takes two more prices than it has rows."""
        trained_at = known - (known - self.settings.start) % self.settings.refit
        return max(trained_at - self.settings.train - 2, 0)

    def sides(self, history: History, steps: int) -> Floats:
        """Shape (steps, models), from the last `steps` rows of the history."""
        forecasts = [self.model.forecast(fit, history, len(history) - steps)[0] for fit in self.fits]
        return positions(np.array(forecasts)[:, -steps:].T, self.settings.threshold_bp / 1e4)


class ForecastingTraders:
    """Every group of forecasters in a scenario."""

    def __init__(self, scenario: Scenario, times: pd.DatetimeIndex) -> None:
        self._seed, self._times = scenario.seed, times
        self.models = sum(group.models for group in scenario.forecasters)
        self._groups = [
            _Group(group, number, columns, group.forecaster())
            for number, (group, columns) in enumerate(zip(scenario.forecasters, model_columns(scenario), strict=True))
            if group.count
        ]

    def any_trading(self) -> bool:
        return any(group.fits for group in self._groups)

    def all_causal(self) -> bool:
        """Whether every model that trades can be shown later rows without using them."""
        return all(group.model.causal for group in self._groups if group.fits)

    def next_training(self, known: int) -> int:
        """The number of closes at which a group next trains, after any training that is due now."""
        return min((group.next_training(known + 1) for group in self._groups), default=len(self._times))

    def train(self, prices: Floats, workers: Workers) -> None:
        """Train the groups that are due, now that these closes are known."""
        known = len(prices)
        due = [group for group in self._groups if group.next_training(known) == known]
        jobs = [
            (group.model, table[:-1], rng)
            for group, table in zip(due, self._tables(due, prices), strict=True)
            for rng in stream(self._seed, TRAINING, group.number, known).spawn(group.settings.models)
        ]
        fits = iter(list(workers.map(_fit, None, jobs)))
        for group in due:
            group.fits = [next(fits) for _ in range(group.settings.models)]

    def sides(self, prices: Floats, steps: int) -> Floats:
        """Shape (steps, models): the side that each model takes after each of the last `steps` closes."""
        sides = np.zeros((steps, self.models))
        trading = [group for group in self._groups if group.fits]
        for group, table in zip(trading, self._tables(trading, prices), strict=True):
            sides[:, group.columns] = group.sides(table.without_outcomes(), steps)
        return sides

    def _tables(self, groups: list[_Group], prices: Floats) -> list[Window]:
        """Each group's rows, from the start of its training window. Groups that want the same rows share them."""
        known = len(prices)
        keys = [(group.first_row(known), group.settings.plain, group.settings.lags) for group in groups]
        tables = {}
        for first, plain, lags in set(keys):
            returns = Input(name="price", kind="return", values=np.diff(np.log(prices[first:]), prepend=np.nan))
            sources = Sources(self._times[first:known], returns, lags=lags)
            tables[first, plain, lags] = tabulate_sources(sources, prices[first:], target_named(), plain=plain)
        return [tables[key] for key in keys]


def _fit(_: None, job: tuple[Model, Window, np.random.Generator]) -> Fitted:
    model, window, rng = job
    return model.fit(window, rng)
