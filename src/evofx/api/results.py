"""Results that print, display in a notebook and save themselves."""

from dataclasses import dataclass, fields
from typing import Self

from rich.console import RenderableType

from evofx.api.explaining import ExplainResult
from evofx.api.options import Request
from evofx.api.repeating import command_line, series_word
from evofx.errors import InputError
from evofx.evaluation.assessment import Assessment
from evofx.evaluation.screening import Screening
from evofx.explanation.whole import explain_run
from evofx.report import contest_blocks, contest_text
from evofx.report.page import Page
from evofx.report.reported import Reported
from evofx.report.saved import Saved, files_of


@dataclass(frozen=True, eq=False, repr=False)
class Result(Reported, Assessment):
    """What `evaluate`, `train` and `judge` return. `command` repeats it."""

    FILES = Reported.FILES | {
        "forecasts.csv": lambda result: result.forecasts,
        "backtest.csv": lambda result: result.backtest,
    }

    command: str = ""

    @classmethod
    def of(
        cls,
        assessment: Assessment,
        request: Request,
        name: str,
        series: object,
        *arguments: object,
        model: object = None,
    ) -> Self:
        command = command_line(name, series_word(series, request.given), *arguments, given=request.given)
        used = files_of(series, model, *arguments[:1], *request.inputs, *(request.rates or ()))
        found = {each.name: getattr(assessment, each.name) for each in fields(assessment)}
        return cls(**found, command=command, files_read=used)

    def explain(self) -> ExplainResult:
        """Why the forecast is what it is, and how far to trust it."""
        if self.run is None or self.forecast is None:
            raise InputError("Forecasts made elsewhere have no model to look inside. Explain a result of evaluate.")
        explanation = explain_run(self.run, self.forecast, self.verdict, self.notices)
        return ExplainResult(**vars(explanation), command=self.command, files_read=self.files_read)

    def __rich__(self) -> RenderableType:
        return contest_text.assessment(self)

    def _page(self) -> Page:
        from evofx.report.contest_page import page

        return page(self, self.explain() if self.run else None, self.command)

    def _summary(self) -> Page:
        return contest_blocks.summary(self)


@dataclass(frozen=True, eq=False, repr=False)
class ScreenResult(Saved, Screening):
    """What `screen` returns."""

    FILES = Saved.FILES | {"screen.csv": lambda result: result.table.drop(columns="notices")}

    def __rich__(self) -> RenderableType:
        return contest_text.screening(self)
