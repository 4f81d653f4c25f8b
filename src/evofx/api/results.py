"""Results that print, display in a notebook and save themselves."""

import os
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

from rich.console import RenderableType

from evofx.evaluation.assessment import Assessment
from evofx.evaluation.screening import Screening
from evofx.report import contest_text
from evofx.report.exports import write_csv, write_json
from evofx.report.terminal import Printable


@dataclass(frozen=True, eq=False, repr=False)
class Result(Printable, Assessment):
    """What `evaluate`, `train` and `judge` return. `command` repeats it."""

    command: str = ""

    @classmethod
    def of(cls, assessment: Assessment, command: str) -> Self:
        return cls(**{each.name: getattr(assessment, each.name) for each in fields(assessment)}, command=command)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write result.json, report.html, forecasts.csv and, unless the target is volatility, backtest.csv."""
        folder = Path(folder)
        write_json(self.to_dict(), folder / "result.json")
        write_csv(self.forecasts, folder / "forecasts.csv")
        if (backtest := self.backtest) is not None:
            write_csv(backtest, folder / "backtest.csv")

    def __rich__(self) -> RenderableType:
        return contest_text.assessment(self)


@dataclass(frozen=True, eq=False, repr=False)
class ScreenResult(Printable, Screening):
    """What `screen` returns."""

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write result.json and screen.csv."""
        write_json(self.to_dict(), Path(folder) / "result.json")
        write_csv(self.table.drop(columns="notices"), Path(folder) / "screen.csv")

    def __rich__(self) -> RenderableType:
        return contest_text.screening(self)
