"""Results that print, display in a notebook and save themselves."""

from dataclasses import dataclass, fields
from typing import Self

import pandas as pd
from rich.console import RenderableType

from evofx.api.explaining import ExplainResult
from evofx.api.repeating import command_line, series_word
from evofx.api.request import Request
from evofx.explanation.explanation import explain_walk
from evofx.report import contest_text
from evofx.report.page import Page
from evofx.report.reported import Reported
from evofx.verdict.diagnostics import diagnose, earnings
from evofx.verdict.evaluation import Evaluation
from evofx.verdict.forecast import live_forecast
from evofx.verdict.screen import Screening


@dataclass(frozen=True, eq=False, repr=False)
class Result(Reported, Evaluation):
    """What `evaluate`, `train` and `judge` return. `command` repeats it."""

    FILES = Reported.FILES | {
        "forecasts.csv": lambda result: result.forecasts,
        "backtest.csv": lambda result: result.account(),
        "trades.csv": lambda result: result.trades,
        "years.csv": lambda result: result.years,
        "periods.csv": lambda result: result.periods,
    }

    command: str = ""

    @classmethod
    def of(
        cls,
        found: Evaluation,
        request: Request,
        name: str,
        series: object,
        *arguments: object,
        model: object = None,
    ) -> Self:
        command = command_line(name, series_word(series, request.given), *arguments, given=request.given)
        used = request.files(series, model, *arguments[:1])
        return cls(**{each.name: getattr(found, each.name) for each in fields(found)}, command=command, files_read=used)

    def explain(self) -> ExplainResult:
        """Why the forecast is what it is, and how far to trust it."""
        walk = self.own_walk()
        explanation = explain_walk(walk, self.forecast or live_forecast(walk, self.verdict), self.verdict, self.notices)
        return ExplainResult(**vars(explanation), command=self.command, files_read=self.files_read)

    def __rich__(self) -> RenderableType:
        return contest_text.evaluation(self)

    def _page(self) -> Page:
        from evofx.report.contest_page import page

        explanation = self.explain() if self.walk else None  # first, before the charts' long tables fill the memory
        return page(self, diagnose(self), explanation, self._ranges, self.command)

    def _summary(self) -> Page:
        from evofx.report.contest_page import summary

        return summary(self, earnings(self), self._ranges)

    @property
    def _ranges(self) -> pd.DataFrame | None:
        """The scores of ranges made elsewhere."""
        return None


@dataclass(frozen=True, eq=False, repr=False)
class ScreenResult(Reported, Screening):
    """What `screen` returns."""

    FILES = Reported.FILES | {"screen.csv": lambda result: result.flat_table}

    def __rich__(self) -> RenderableType:
        return contest_text.screening(self)

    def _page(self) -> Page:
        from evofx.report.screen_page import page

        return page(self)
