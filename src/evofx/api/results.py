"""Results that print, display in a notebook and save themselves."""

import os
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

from rich.console import RenderableType

from evofx.api.explaining import ExplainResult
from evofx.api.options import Request
from evofx.api.repeating import command_line, series_word
from evofx.api.sparing import files_of, require_spared
from evofx.errors import InputError
from evofx.evaluation.assessment import Assessment
from evofx.evaluation.screening import Screening
from evofx.explanation.whole import explain_run
from evofx.report import contest_blocks, contest_text
from evofx.report.exports import write_csv, write_json
from evofx.report.page import Page
from evofx.report.reported import Reported
from evofx.report.terminal import Printable


@dataclass(frozen=True, eq=False, repr=False)
class Result(Reported, Assessment):
    """What `evaluate`, `train` and `judge` return. `command` repeats it."""

    command: str = ""
    files_used: frozenset[Path] = frozenset()

    @classmethod
    def of(cls, assessment: Assessment, request: Request, name: str, series: object, *arguments: object) -> Self:
        command = command_line(name, series_word(series, request.given), *arguments, given=request.given)
        used = files_of(series, *arguments[:1], *request.inputs, *(request.rates or ()))
        found = {each.name: getattr(assessment, each.name) for each in fields(assessment)}
        return cls(**found, command=command, files_used=used)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write result.json, report.html, forecasts.csv and, unless the target is volatility, backtest.csv."""
        require_spared(self.files_used, folder := Path(folder))
        write_json(self.to_dict(), folder / "result.json")
        write_csv(self.forecasts, folder / "forecasts.csv")
        if (backtest := self.backtest) is not None:
            write_csv(backtest, folder / "backtest.csv")
        self.report.save(folder / "report.html")

    def explain(self) -> ExplainResult:
        """Why the forecast is what it is, and how far to trust it."""
        if self.run is None or self.forecast is None:
            raise InputError("Forecasts made elsewhere have no model to look inside. Explain a result of evaluate.")
        explanation = explain_run(self.run, self.forecast, self.verdict, self.notices)
        return ExplainResult(**vars(explanation), command=self.command)

    def __rich__(self) -> RenderableType:
        return contest_text.assessment(self)

    def _page(self) -> Page:
        from evofx.report.contest_page import page

        return page(self, self.explain() if self.run else None, self.command)

    def _summary(self) -> Page:
        return contest_blocks.summary(self)


@dataclass(frozen=True, eq=False, repr=False)
class ScreenResult(Printable, Screening):
    """What `screen` returns."""

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write result.json and screen.csv."""
        write_json(self.to_dict(), Path(folder) / "result.json")
        write_csv(self.table.drop(columns="notices"), Path(folder) / "screen.csv")

    def __rich__(self) -> RenderableType:
        return contest_text.screening(self)
