"""Why a model forecasts what it does."""

import os
from dataclasses import dataclass
from typing import Any, Unpack

from rich.console import RenderableType

from evofx.api.repeating import command_line, series_word
from evofx.data import SeriesLike
from evofx.explanation.explanation import Explanation, explain_walk
from evofx.options import Options, given_options
from evofx.report import explanation_text
from evofx.report.page import Page
from evofx.report.reported import Reported
from evofx.verdict.forecast import live_forecast


@dataclass(frozen=True, eq=False, repr=False)
class ExplainResult(Reported, Explanation):
    """What `explain` returns. `command` repeats it."""

    FILES = Reported.FILES | {"contributions.csv": lambda result: result.contributions}
    REPLACES_SCORES = False

    command: str = ""

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"command": self.command}

    def __rich__(self) -> RenderableType:
        return explanation_text.terminal(self)

    def _page(self) -> Page:
        from evofx.report.explanation_page import page

        return page(self, self.command)

    def _summary(self) -> Page:
        from evofx.report.explanation_page import summary

        return summary(self)


def explain(model: str | os.PathLike[str], series: SeriesLike, **options: Unpack[Options]) -> ExplainResult:
    """Why a model saved by `train` forecasts what it does from the series' last price, and how far to trust it.

    It takes the options of `forecast(series, using=model)`: `inputs`, `rates`, `end` and the parts of a SERIES.
    """
    from evofx.api.saved_models import apply_model

    given, (walk, verdict, notices, files) = given_options(options), apply_model(model, series, options)
    explanation = explain_walk(walk, live_forecast(walk, verdict), verdict, notices)
    command = command_line("explain", model, series_word(series, given), given=given)
    return ExplainResult(**vars(explanation), command=command, files_read=files)
