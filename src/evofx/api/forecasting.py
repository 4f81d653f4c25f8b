"""The next forecast, from a fresh training or a saved model."""

import os
from dataclasses import dataclass
from typing import Any, Unpack

from rich.console import RenderableType

from evofx.api.request import Request
from evofx.backtest.forecast import Forecast, live_forecast
from evofx.backtest.prediction import DEFAULT_LEVEL
from evofx.data import SeriesLike
from evofx.errors import require_number
from evofx.jsonable import jsonable
from evofx.options import Options, given_options
from evofx.report import contest_text
from evofx.report.saved import Saved
from evofx.verdict.verdict import Verdict


@dataclass(frozen=True, repr=False)
class ForecastResult(Saved):
    """The next forecast, with the verdict on the models that made it."""

    REPLACES_SCORES = False

    series: str
    target: str
    forecast: Forecast
    verdict: Verdict
    notices: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {key: jsonable(value) for key, value in vars(self).items() if key != "files_read"}

    def __rich__(self) -> RenderableType:
        return contest_text.outlook(self.series, self.forecast, self.verdict)


def forecast(
    series: SeriesLike,
    *,
    level: float = DEFAULT_LEVEL,
    using: str | os.PathLike[str] | None = None,
    **options: Unpack[Options],
) -> ForecastResult:
    """The rate `horizon` steps ahead, with a range that should hold it with probability `level`.

    With `using`, a model saved by `train` is applied to the prices, and nothing is trained.
    """
    require_number("--level", level, 0.01, 0.999)
    asked = given_options(options).get("horizon")
    if using is None:
        found = (request := Request.of(options)).evaluate(series)
        walk, verdict, notices, files = found.own_walk(), found.verdict, found.notices, request.files(series)
    else:
        from evofx.api.saved_models import apply_model

        walk, verdict, notices, files = apply_model(using, series, options | {"horizon": None})
    ahead = live_forecast(walk, asked and walk.panel.steps_to(asked), level)
    return ForecastResult(walk.panel.name, walk.target.name, ahead, verdict, notices, files_read=files)
