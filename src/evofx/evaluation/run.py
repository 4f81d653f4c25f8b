"""A finished walk, and the forecasts that follow from it. Backtests and live forecasts both come from here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.compute.workers import Workers
from evofx.data import Panel
from evofx.errors import InputError
from evofx.evaluation.ensemble import combine
from evofx.evaluation.lineup import ENSEMBLE, Lineup
from evofx.evaluation.ranges import DEFAULT_LEVEL, Ranges, ranges, require_measurable
from evofx.evaluation.results import Forecast
from evofx.evaluation.settings import MOST_VALUES, Schedule, Settings, require_history
from evofx.evaluation.stints import Tracks, joined
from evofx.evaluation.walk import Course, walk
from evofx.models import MODELS, Fitted, Window, tabulate
from evofx.models.baselines.variance import ewma_variance
from evofx.models.table import count_inputs, origins

_VARIANCE_MODEL = "garch"  # runs beside any contest of returns, unranked, for the ranges


@dataclass(frozen=True, eq=False)
class Run:
    panel: Panel
    settings: Settings
    table: Window
    schedule: Schedule
    tracks: Tracks

    @cached_property
    def rows(self) -> Window:
        """The out-of-sample origins, the live one last."""
        return self.table[self.schedule.train :]

    @cached_property
    def times(self) -> pd.DatetimeIndex:
        """When each of those rows' outcomes came; the live row has none."""
        return self.panel.times[np.flatnonzero(origins(self.panel.returns))[self.schedule.train : -1] + 1]

    @property
    def models(self) -> list[str]:
        return ranked_models(self.tracks, self.settings)

    @property
    def fitted(self) -> dict[str, Fitted]:
        """Each model's final fit, which makes the live forecast."""
        return {name: fit for name in self.models if (fit := self.tracks[name][-1].fitted) is not None}

    @property
    def last_refit(self) -> int:
        """The table row at which the final fit took over."""
        return self.schedule.starts[len(self.tracks[self.models[0]]) - 1]

    @cached_property
    def forecasts(self) -> dict[str, Floats]:
        """One for each of `rows`, by model, in the target's units."""
        forecasts = {name: joined(self.tracks[name]) for name in self.models}
        return forecasts | {ENSEMBLE: combine(self.rows, forecasts, plain=self.settings.plain)}

    def ranges(self, horizon: int = 1, level: float = DEFAULT_LEVEL) -> Ranges:
        if self.settings.target == "volatility":
            return ranges(self.table, np.zeros(len(self.rows)), self.forecasts[ENSEMBLE], horizon, level)
        ewma = ewma_variance(self.table.returns)[self.schedule.train :]
        variance = (ewma + joined(self.tracks[_VARIANCE_MODEL])) / 2
        return ranges(self.table, self.rows.unknown_part(self.forecasts[ENSEMBLE]), variance, horizon, level)

    def forecast(self, horizon: int = 1, level: float = DEFAULT_LEVEL) -> Forecast:
        require_measurable(horizon, len(self.table))
        ahead, last = self.ranges(horizon, level), float(self.panel.prices[-1])
        rate, low, high = last * np.exp(ahead.centre[-1] + ahead.half_width[-1] * np.array([0, -1, 1]))
        volatility = self.settings.target == "volatility"
        return Forecast(
            origin=self.panel.label(self.panel.times[-1]),
            time=self.panel.label(self.panel.time_after(horizon)),
            last=last,
            rate=float(rate),
            low=float(low),
            high=float(high),
            level=level,
            p_up=None if volatility else float(ahead.p_up[-1]),
            horizon=horizon,
            coverage=None if np.isnan(ahead.coverage) else ahead.coverage,
            volatility=float(np.sqrt(self.forecasts[ENSEMBLE][-1])) if volatility else None,
        )


def ranked_models(tracks: Tracks, settings: Settings) -> list[str]:
    return [name for name in tracks if name != _VARIANCE_MODEL or settings.target == "volatility"]


def set_course(panel: Panel, lineup: Lineup, settings: Settings, *, rerun: int = 0) -> Course:
    require_history(panel.name, len(panel.prices))
    _require_room(panel, settings)
    table = tabulate(panel, settings.target, plain=settings.plain, lags=settings.lags)
    if settings.target != "volatility" and not rerun:
        lineup = lineup | {_VARIANCE_MODEL: MODELS[_VARIANCE_MODEL].build(settings.model_options)}
    return Course(table, lineup, Schedule.plan(len(table), settings), settings.seed, rerun)


def _require_room(panel: Panel, settings: Settings) -> None:
    """Before the table is made, since it could exhaust the memory."""
    inputs = count_inputs(panel, settings.target, plain=settings.plain, lags=settings.lags)
    if len(panel.prices) * inputs > MOST_VALUES:
        raise InputError(
            f"{len(panel.prices):,} steps of {inputs:,} inputs are over the limit of {MOST_VALUES:,} "
            "values. Use fewer --with or --lags, or shorten the history with --from or --every."
        )


def run_course(
    panel: Panel,
    settings: Settings,
    course: Course,
    workers: Workers,
    done: Tracks | None = None,
    on_window: Callable[[Tracks], None] | None = None,
) -> Run:
    return Run(panel, settings, course.table, course.schedule, walk(course, workers, done, on_window))
