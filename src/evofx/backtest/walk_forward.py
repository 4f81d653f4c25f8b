"""A walk and the forecasts that follow from it. Backtests and live forecasts both come from here."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from evofx.arrays import Floats, Integers
from evofx.backtest.folds import Folds, joined, lasting_folds
from evofx.backtest.prediction import DEFAULT_LEVEL, Prediction, predict, scale_of
from evofx.backtest.splits import Schedule, Split
from evofx.data import Panel
from evofx.distribution import Scale
from evofx.models import ENSEMBLE, Fitted
from evofx.models.ensemble import combine, lasting_weights
from evofx.options import Settings
from evofx.targets import Target, Window, tabulate
from evofx.targets.table import origins, outcome_times
from evofx.targets.target import sums_ahead


@dataclass(frozen=True, eq=False)
class WalkForward:
    """`folds` has a list for each model.

    A finished walk's `table` has no inputs, since they would be a third of its memory: `with_inputs` has them.
    """

    panel: Panel
    settings: Settings
    table: Window
    schedule: Schedule
    folds: Folds

    @property
    def target(self) -> Target:
        return self.table.target

    def with_inputs(self, first: int) -> Window:
        """The table from a row on, which must be no earlier than the final fits' first."""
        return self._final_rows[first - len(self.table) :]

    @cached_property
    def _final_rows(self) -> Window:
        if self.table.features:
            return self.table
        first, settings = 0 if self.schedule.lasting else self.last_split.first, self.settings
        return tabulate(self.panel, self.target, plain=settings["plain"], lags=settings["lags"], first=first)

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

    @property
    def staleness(self) -> tuple[str, ...]:
        """A warning, once a saved walk has been carried far past its final fits."""
        _, _, start, stop = self.last_split
        if (age := len(self.table) - start) <= 2 * (stop - start):
            return ()
        return (
            f"The model was last fitted {age:,} steps ago, and its verdict is for a refit every {stop - start:,}. "
            "Train it again.",
        )

    @cached_property
    def forecasts(self) -> dict[str, Floats]:
        """One for each of `rows`, by model, in the target's units."""
        forecasts = {name: self._blended(name)[0] for name in self.folds}
        ensemble = combine(self.rows, forecasts, plain=self.settings["plain"], growing=self.schedule.growing)
        return forecasts | {ENSEMBLE: ensemble}

    def leading_fit(self, name: str) -> tuple[Fitted | None, Split, float]:
        """Of a model's final fits on recent rows and on all, the one with the larger share of the live forecast."""
        folds, share = self.folds[name], self._blended(name)[1]
        if share < 0.5:
            return folds[-1].fitted, self.last_split, 1 - share
        number = max(number for number, fold in enumerate(folds) if fold.lasting)
        return lasting_folds(folds)[-1].fitted, self.schedule.lasting[number], share

    def _blended(self, name: str) -> tuple[Floats, float]:
        """A model's forecasts from both kinds of fit, weighted by their records, and the lasting fit's latest share."""
        recent = joined(self.folds[name])
        if not (later := lasting_folds(self.folds[name])):
            return recent, 0.0
        lasting = np.concatenate([recent[: -len(forecasts := joined(later))], forecasts])
        shares = lasting_weights(self.rows, lasting, recent)
        return recent + shares * (lasting - recent), float(shares[-1])

    def prediction(self, horizon: int | None = None, level: float | None = None) -> Prediction:
        """By default, at the horizon that the models learnt. At any other, their forecasts play no part."""
        horizon, level = horizon or self.target.horizon, level or self.settings["level"] or DEFAULT_LEVEL
        if horizon == self.target.horizon:
            return replace(self._own_prediction, level=level)
        return predict(self.scale, self._origins, sums_ahead(self.rows.step_returns, horizon), horizon, level)

    @cached_property
    def scale(self) -> Scale:
        return scale_of(self.panel)

    @cached_property
    def _origins(self) -> Integers:
        """Where `rows` stand in the panel."""
        return np.flatnonzero(origins(self.panel.returns))[self.schedule.train :]

    @cached_property
    def _own_prediction(self) -> Prediction:
        forecast = {
            "expected" if self.target.directional else "variance": self.rows.unknown_part(self.forecasts[ENSEMBLE])
        }
        return predict(
            self.scale, self._origins, self.rows.next_returns, self.target.horizon, DEFAULT_LEVEL, **forecast
        )
