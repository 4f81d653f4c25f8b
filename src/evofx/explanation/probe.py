"""Asks the ensemble what it would have forecast had some inputs been otherwise. It looks inside no model."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from evofx.arrays import Floats, Integers
from evofx.backtest.folds import lasting_folds
from evofx.backtest.walk_forward import WalkForward
from evofx.explanation.final_fit import Cause
from evofx.features.calendar import HOUR
from evofx.features.feature import Feature
from evofx.models import MODELS, Fitted
from evofx.models.own import RegressorFit
from evofx.targets import History

_INTEREST = "the gap between the interest rates"
_SHAPE_OF_BAR = "the latest bar's high, low and open"
_BY_FORM = {"range": _SHAPE_OF_BAR, "close in range": _SHAPE_OF_BAR, "gap": _SHAPE_OF_BAR, "volume": "the volume"}
_LONGEST_STRETCH = 48
_UNSETTLED = 100  # the first rows of a history, whose running averages have not yet found their level
_LEAST_WEIGHT = 1e-4


class Probe:
    """Rows come as stretches of the table, shape (stretches, length), long enough to warm a model with memory.

    An input that has `stopped` keeps its latest values throughout, and so can be credited with nothing. A user's
    forecaster may rely on its rows being real, so it is never called: its recorded forecasts count as one more input.
    """

    def __init__(self, walk: WalkForward, weights: "pd.Series[float]") -> None:
        first = max(walk.last_split.first, min(_UNSETTLED, len(walk.table) // 4))
        self.table, panel = walk.with_inputs(first), walk.panel
        self.own = f"{panel.name}'s own moves"
        self.stopped = [each.name for each in panel.inputs if np.isnan(each.values[-1])]
        self.live = np.arange(len(self.table))[-min(_LONGEST_STRETCH, len(self.table) // 2) :]
        self._history = self.table.without_outcomes()
        self._input_of = np.array([self._name(each, panel.name) for each in self.table.features])
        self._lags = np.array([Cause.of(each).lag or np.inf for each in self.table.features])
        self._fits: list[tuple[Fitted, float]] = []
        self._recorded: dict[str, Floats] = {}
        for name, weight in weights[weights > _LEAST_WEIGHT].items():
            fits = list(_final_fits(walk, str(name)))
            if name in MODELS or isinstance(fits[0][0], RegressorFit):
                self._fits += [(fit, weight * share) for fit, share in fits]
            else:
                made = weight * walk.rows.unknown_part(walk.forecasts[str(name)])
                self._recorded[f"your model {name}"] = np.resize(made[::-1], len(self.table))[::-1]
        others = [self.own, *self._input_of.tolist(), *[_INTEREST] * ("uip" in weights), *self._recorded]
        self.inputs = [name for name in dict.fromkeys(others) if name not in self.stopped]

    def at_same_hour(self, rows: Integers, rng: np.random.Generator) -> Integers:
        """For each stretch, a random one that ends at the same hour of the day, if the table has hours."""
        ends = np.arange(len(self.live) - 1, len(self.table))
        hours = np.floor(self.table.inputs[:, [each == HOUR for each in self.table.features]]).sum(axis=1)
        alike = {hour: ends[hours[ends] == hour] for hour in np.unique(hours[rows[:, -1]])}
        shifts: Integers = np.array([[rng.choice(alike[hours[end]]) - end] for end in rows[:, -1]])
        return rows + shifts

    def signal(self, forecasts: Floats) -> Floats:
        """The scale on which parts add up: the return itself, or the log of a volatility."""
        target = self.table.target
        return target.objective.signal_of(forecasts) / target.power

    def ask(self, rows: Integers, donors: Integers, swapped: Collection[str], step: int | None = None) -> Floats:
        """The signal on `rows`, with the `swapped` inputs taken from `donors`: whole, or at one `step` alone."""
        table, places = self._history, np.arange(len(self.live))
        taken = np.isin(self._input_of, list(swapped)) & (step is None or places[:, None] == step + self._lags - 1)
        inputs = np.where(taken, table.inputs[donors], table.inputs[rows])
        held = np.isin(self._input_of, self.stopped)
        inputs[..., held] = table.inputs[self.live][:, held]

        def rows_of(name: str) -> Integers:
            return np.where((name in swapped) & (step is None or places == step), donors, rows).ravel()

        own, whole = table[rows_of(self.own)], donors if self.own in swapped and step is None else rows
        history = replace(
            own,
            inputs=inputs.reshape(rows.size, -1),
            stopped=np.broadcast_to(table.stopped[-1], own.stopped.shape),
            prices=table.prices[-1] * np.exp(np.cumsum(own.returns)),
            # A return is forecast in proportion to the usual move, which is no reason for its direction.
            scale=np.full(rows.size, table.scale[-1]) if table.target.directional else table.scale[whole.ravel()],
            # The gap hardly changes from row to row, so it is set against no gap at all.
            rate_gap=np.full(rows.size, table.rate_gap[-1] * (_INTEREST in swapped)),
            resets=np.tile(places == 0, len(rows)) | own.resets,
        )
        recorded = sum((made[rows_of(name)] for name, made in self._recorded.items()), np.zeros(rows.size))
        return self.signal(recorded + self._forecast(history)).reshape(rows.shape)

    def _forecast(self, history: History) -> Floats | float:
        return sum(weight * history.unknown_part(fit.predict(history)) for fit, weight in self._fits)

    def _name(self, feature: Feature, series: str) -> str:
        """The input that a column belongs to, as a user would count inputs."""
        return _BY_FORM.get(feature.form, self.own if feature.source == series else feature.source)


def _final_fits(walk: WalkForward, name: str) -> Iterator[tuple[Fitted, float]]:
    """A model's fit on recent rows and any on all rows, each with its share of the live forecast."""
    leading, _, share = walk.leading_fit(name)
    for fold in walk.folds[name][-1], *lasting_folds(walk.folds[name])[-1:]:
        if fold.fitted is not None:
            yield fold.fitted, share if fold.fitted is leading else 1 - share
