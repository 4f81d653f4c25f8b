"""Forecasts at one or more horizons, from a fresh training or a saved model."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any, Unpack

import pandas as pd
from rich.console import RenderableType

from evofx.api.request import Request
from evofx.backtest.splits import Schedule, require_history
from evofx.data import Panel, SeriesLike
from evofx.data.reading import counted
from evofx.errors import InputError, require_count
from evofx.jsonable import jsonable
from evofx.options import OPTIONS, Options, Settings, listed
from evofx.report import forecast_text
from evofx.report.page import Page
from evofx.report.reported import Reported
from evofx.targets import target_named
from evofx.targets.table import origins
from evofx.verdict.evaluation import evaluate_panel
from evofx.verdict.fan import fan
from evofx.verdict.forecast import Forecast, Questions, live_forecast
from evofx.verdict.horizons import corrected_together, not_judged
from evofx.verdict.verdict import Verdict

Horizon = int | str | date
_MOST_HORIZONS = 60


@dataclass(frozen=True, repr=False)
class ForecastResult(Reported):
    """`forecasts` has one for each horizon asked, with its own verdict. `forecast` and `verdict` are the first's."""

    FILES = Reported.FILES | {"fan.csv": lambda result: result.fan}
    REPLACES_SCORES = False

    panel: Panel = field(compare=False)
    target: str
    forecasts: tuple[Forecast, ...]
    notices: tuple[str, ...]

    @property
    def series(self) -> str:
        return self.panel.name

    @property
    def forecast(self) -> Forecast:
        return self.forecasts[0]

    @property
    def verdict(self) -> Verdict:
        return self.forecast.verdict

    @cached_property
    def fan(self) -> pd.DataFrame:
        """The quantiles at every step up to the longest horizon: `horizon`, `time` and a column a probability."""
        return fan(self.panel, self.forecasts)

    def to_dict(self) -> dict[str, Any]:
        keys = "series", "target", "forecast", "forecasts", "verdict", "notices"
        return {key: jsonable(getattr(self, key)) for key in keys}

    def __rich__(self) -> RenderableType:
        return forecast_text.outlook(self.series, self.forecasts)

    def _page(self) -> Page:
        from evofx.report.forecast_page import page

        return page(self.panel, self.forecasts, self.fan, self.notices)


def forecast(  # type: ignore[misc]  # its horizon is wider than the other functions'
    series: SeriesLike,
    *,
    horizon: Horizon | Iterable[Horizon] | None = None,
    above: float | Iterable[float] | None = None,
    below: float | Iterable[float] | None = None,
    exposure: float | None = None,
    using: str | os.PathLike[str] | None = None,
    **options: Unpack[Options],
) -> ForecastResult:
    """Where the rate can be at each `horizon`: a number of steps, a tenor such as "3m", a date, or a list of those.

    `above` and `below` ask for the chances of passing a rate, and `exposure` for the risk on a signed amount of the
    base currency. With `using`, a model saved by `train` is applied to the prices, and nothing is trained.
    """
    horizons = [each if isinstance(each, date) else OPTIONS["horizon"].checked(each) for each in _each(horizon)]
    require_count("The number of horizons", len(horizons), 0, _MOST_HORIZONS)
    asked = Questions(_each(above), _each(below), exposure)
    if using is None:
        return _trained_now(series, horizons or [1], asked, Request.of(options))
    return _from_file(using, series, horizons, asked, dict(options))


def _trained_now(series: SeriesLike, horizons: list[Horizon], asked: Questions, request: Request) -> ForecastResult:
    """Models learn, and are judged at, each horizon that the history and the options allow."""
    lineup, panel, settings = request.lineup(), request.panel(series), request.settings
    require_history(panel.name, len(panel.prices))
    wanted = [_steps(panel, each) for each in horizons]
    obstacles = {steps: _obstacle(panel, settings, steps) for steps in wanted}
    made: dict[int, Forecast] = {}
    notices: list[str] = []
    with request.workers() as workers:
        for steps in [steps for steps, obstacle in obstacles.items() if not obstacle] or [1]:
            found = evaluate_panel(panel, settings | {"horizon": steps}, lineup, workers)
            made[steps] = live_forecast(walk := found.own_walk(), found.verdict, asked=asked)
            notices += found.notices
    for steps, obstacle in obstacles.items():
        if obstacle:
            made[steps] = live_forecast(walk, not_judged(walk.target, steps, obstacle), steps, asked)
    verdicts = dict(zip(obstacles, corrected_together([made[steps].verdict for steps in obstacles]), strict=True))
    forecasts = tuple(replace(made[steps], verdict=verdicts[steps]) for steps in wanted)
    return ForecastResult(
        panel, walk.target.name, forecasts, tuple(dict.fromkeys(notices)), files_read=request.files(series)
    )


def _from_file(
    path: str | os.PathLike[str], series: SeriesLike, horizons: list[Horizon], asked: Questions, given: dict[str, Any]
) -> ForecastResult:
    from evofx.api.saved_models import apply_model

    walk, verdict, notices, files = apply_model(path, series, given)
    own, forecasts = walk.target.horizon, []
    reason = f"The saved model looks {counted(own, 'step')} ahead; train one at this horizon to find out."
    for each in horizons or [own]:
        # By the calendar a tenor spans a step more or less from day to day, and is still the one that was learnt.
        as_trained = re.fullmatch(r"\d+ ?[a-z]+", str(each)) and walk.panel.steps_in(str(each)) == own
        steps = own if as_trained or each == own else _steps(walk.panel, each)
        forecasts.append(
            live_forecast(walk, verdict if steps == own else not_judged(walk.target, steps, reason), steps, asked)
        )
    return ForecastResult(walk.panel, walk.target.name, tuple(forecasts), notices, files_read=files)


def _each(given: Any) -> tuple[Any, ...]:
    return () if given is None else tuple(given.tolist() if hasattr(given, "iloc") else listed(given))


def _steps(panel: Panel, horizon: Horizon) -> int:
    steps, rows = panel.steps_to(horizon), int(origins(panel.returns).sum())
    if steps > rows // 4:
        raise InputError(
            f"--horizon {horizon} is too long to measure on {rows:,} steps. "
            f"Use at most {rows // 4:,} steps, or give a longer history."
        )
    return steps


def _obstacle(panel: Panel, settings: Settings, steps: int) -> str:
    """Why models cannot learn that horizon, if they cannot. It still gets its range."""
    try:
        Schedule.plan(int(origins(panel.returns).sum()), settings, target_named(settings["target"], steps).horizon)
    except InputError as error:
        return str(error)
    return ""
