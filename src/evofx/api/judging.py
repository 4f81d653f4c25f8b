"""The function that judges forecasts and strategies made elsewhere, and its two kinds of result."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Unpack

import pandas as pd
from rich.console import RenderableType

from evofx.api.repeating import command_line, series_word
from evofx.api.request import Request
from evofx.api.results import Result
from evofx.data import SeriesLike, read_frame
from evofx.errors import InputError, require_choice
from evofx.jsonable import jsonable
from evofx.options import OPTIONS, Options, flag
from evofx.report import judge_text
from evofx.report.page import Page
from evofx.report.reported import Reported
from evofx.report.saved import files_of
from evofx.report.terminal import stack
from evofx.verdict.diagnostics import strategy_earnings
from evofx.verdict.outside.forecasts.evaluation import judge_forecasts
from evofx.verdict.outside.forecasts.units import UNITS
from evofx.verdict.outside.layout import outside_table
from evofx.verdict.outside.strategies.columns import is_equity_curve
from evofx.verdict.outside.strategies.evaluation import StrategyEvaluation, judge_strategies
from evofx.verdict.outside.strategies.returns import STRATEGY_UNITS, strategy_returns

_OF_FORECASTS_ONLY = ("target", "horizon", "level", "threshold_bp")


@dataclass(frozen=True, eq=False, repr=False)
class JudgeResult(Result):
    """What `judge` returns for forecasts. `range_scores` has a row for each model's range at each level, if any."""

    FILES = Result.FILES | {"ranges.csv": lambda result: result.range_scores}

    range_scores: pd.DataFrame | None = None

    def to_dict(self) -> dict[str, Any]:
        records = [] if self.range_scores is None else self.range_scores.to_dict("records")
        return super().to_dict() | {"range_scores": jsonable(records)}

    def __rich__(self) -> RenderableType:
        return stack(super().__rich__(), None if self.range_scores is None else judge_text.ranges(self.range_scores))

    @property
    def _ranges(self) -> pd.DataFrame | None:
        return self.range_scores


@dataclass(frozen=True, eq=False, repr=False)
class StrategiesResult(Reported, StrategyEvaluation):
    """What `judge` returns for strategies. `command` repeats it."""

    FILES = Reported.FILES | {
        "strategies.csv": lambda result: result.scores.reset_index(),
        "equity.csv": lambda result: result.equity.reset_index(),
    }

    command: str = ""

    def __rich__(self) -> RenderableType:
        return judge_text.strategies(self)

    def _page(self) -> Page:
        from evofx.report.strategies_page import page

        return page(self, strategy_earnings(self), self.command)

    def _summary(self) -> Page:
        from evofx.report.strategies_page import summary

        return summary(self, strategy_earnings(self))


def judge(
    series: SeriesLike,
    forecasts: "str | os.PathLike[str] | pd.DataFrame | pd.Series[float]",
    *,
    units: str | None = None,
    **options: Unpack[Options],
) -> JudgeResult | StrategiesResult:
    """Judge forecasts or strategies made elsewhere, with one verdict corrected for them all.

    `forecasts` is a table with dates headed `origin` (when made) or `time` (what for) and a column for each model, or
    one that statsforecast, neuralforecast, Prophet or backtesting.py wrote. For strategies, `units` is "positions",
    "pnl" or "equity". For forecasts it is "prices", "returns" or "percent", and is needed only where the values do not
    show which.
    """
    request = Request.of(options)
    if unused := [key for key in request.given if OPTIONS[key].training]:
        known = ", ".join(key for key, option in OPTIONS.items() if not option.training)
        raise InputError(f"judge trains nothing, so it takes no {unused[0]}. Its options: {known}.")
    if units is not None:
        require_choice("--as", units, (*UNITS, *STRATEGY_UNITS))
    arguments = (forecasts, "--as", units) if units else (forecasts,)
    with ThreadPoolExecutor(1) as helper:
        reading = helper.submit(read_frame, forecasts)
        panel, typed = request.panel(series), reading.result()
    units = units or ("equity" if is_equity_curve(typed.frame.columns) else None)
    if units not in STRATEGY_UNITS:
        level = request.settings["level"] or (_saved_level(forecasts) if "low" in typed.frame else None)
        settings = request.settings | {"level": level}
        evaluation, ranges = judge_forecasts(panel, outside_table(typed, panel), settings, units)
        return replace(JudgeResult.of(evaluation, request, "judge", series, *arguments), range_scores=ranges)
    if unused := [key for key in _OF_FORECASTS_ONLY if request.given.get(key) not in (None, 0, "return")]:
        raise InputError(f"{flag(unused[0])} is for forecasts, and means nothing with --as {units}. Leave it out.")
    table = outside_table(typed, panel, plain_dates="origin" if units == "positions" else "time")
    judged = judge_strategies(panel, strategy_returns(panel, table, request.settings, units), units)
    command = command_line("judge", series_word(series, request.given), *arguments, given=request.given)
    return StrategiesResult(**vars(judged), command=command, files_read=request.files(series, forecasts))


def _saved_level(forecasts: object) -> float | None:
    """The level of `low` and `high` in our own forecasts.csv, which only the result.json beside it states."""
    for path in files_of(forecasts):
        with suppress(OSError, ValueError, LookupError, TypeError):
            if path.name == "forecasts.csv":
                return float(json.loads(path.with_name("result.json").read_bytes())["ranges"]["level"])
    return None
