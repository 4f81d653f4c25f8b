"""The functions that train, compare and judge."""

import os
from collections.abc import Iterable, Iterator
from typing import Unpack

import pandas as pd

from evofx.api.options import Options, Request, listed
from evofx.api.results import Result, ScreenResult
from evofx.data import Panel, SeriesLike, ecb_currencies, read_columns
from evofx.errors import InputError
from evofx.evaluation.assessment import assess_run
from evofx.evaluation.checkpoints import Checkpoints
from evofx.evaluation.judging import judge_forecasts
from evofx.evaluation.record import Data, Record, Source
from evofx.evaluation.run import run_course, set_course
from evofx.evaluation.screening import Unreadable, screen_panels
from evofx.files import expanded
from evofx.models import MODELS
from evofx.report.saved import files_of

_JUDGE_OPTIONS = (
    *("rates", "name", "when", "kind", "target", "start", "end", "every"),
    *("cost_bp", "cost_pips", "threshold_bp"),
)


def evaluate(series: SeriesLike, **options: Unpack[Options]) -> Result:
    """Walk forward through the series, compare the models, judge them, and forecast the next step.

    `series` is a pair such as "EURUSD", a file or a pandas object. The commonest options are `inputs`, `models`,
    `target`, `train`, `test`, `cost_bp` and `seed`; `evofx.Options` lists them all.
    """
    request = Request.of(options)
    lineup, panel = request.lineup(), request.panel(request.load(series))
    course = set_course(panel, lineup, request.settings)
    with request.workers() as workers:
        assessment = assess_run(run_course(panel, request.settings, course, workers), lineup, workers)
    return Result.of(assessment, request, "evaluate", series)


def train(
    series: SeriesLike, save: str | os.PathLike[str], *, resume: bool = False, **options: Unpack[Options]
) -> Result:
    """As `evaluate`, and save the final fit with its record. With `resume`, go on from where a stopped run got to."""
    request = Request.of(options)
    lineup, target, settings = request.lineup(), request.load(series), request.settings
    if any(name not in MODELS for name in lineup) or not isinstance(settings.search, str | None):
        raise InputError("Model files hold no code, so only built-in models and searches, by name, can be saved.")
    panel = request.panel(target)
    course = set_course(panel, lineup, settings)
    record = Record(
        settings=settings,
        schedule=course.schedule,
        series=Source.of(target),
        inputs=tuple(map(Source.of, request.inputs)),
        rates=tuple(map(Source.of, request.rates or ())),
        data=Data.of(panel),
        tracks={name: [] for name in course.lineup},
    )
    checkpoints = Checkpoints(expanded(save), record)
    done = checkpoints.resume() if resume else None
    with request.workers() as workers:
        run = run_course(panel, settings, course, workers, done, checkpoints.note)
        assessment = assess_run(run, lineup, workers)
    checkpoints.finish(run.tracks, assessment.verdict)
    return Result.of(assessment, request, "evaluate", series, model=save)


def judge(
    series: SeriesLike,
    forecasts: str | os.PathLike[str] | pd.DataFrame,
    *,
    units: str | None = None,
    **options: Unpack[Options],
) -> Result:
    """The same verdict on one-step forecasts made elsewhere.

    `forecasts` has a column headed `origin` (when made) or `time` (what for), and a column for each model.
    `units` is "prices", "returns" or "percent", needed only where the values do not show which.
    """
    request = Request.of(options)
    if unused := [key for key in request.given if key not in _JUDGE_OPTIONS]:
        raise InputError(f"judge trains nothing, so it takes no {unused[0]}. Its options: {', '.join(_JUDGE_OPTIONS)}.")
    assessment = judge_forecasts(request.panel(request.load(series)), read_columns(forecasts), request.settings, units)
    return Result.of(assessment, request, "judge", series, forecasts, *(("--as", units) if units else ()))


def screen(series: Iterable[SeriesLike] | pd.DataFrame | None = None, **options: Unpack[Options]) -> ScreenResult:
    """Evaluate many series, by default every live ECB currency, with one verdict corrected across them all."""
    request = Request.of(options)
    if request.settings.reruns:
        raise InputError("screen takes no --reruns. Rerun the series that it picks out with `evofx evaluate`.")
    if isinstance(series, pd.DataFrame) and "name" not in request.given and series.index.dtype.kind == "M":
        series = [column for _, column in series.items()]
    sources = [f"EUR{currency}" for currency in ecb_currencies()] if series is None else listed(series)
    if not sources:
        raise InputError("There is no series to screen. Give some, or leave them out for every live ECB currency.")
    lineup = request.lineup()
    with request.workers() as workers:
        screening = screen_panels(list(_panels(sources, request)), lineup, request.settings, workers)
    return ScreenResult(**vars(screening), files_read=files_of(*sources, *request.inputs, *(request.rates or ())))


def _panels(sources: list[SeriesLike], request: Request) -> Iterator[Panel | Unreadable]:
    for number, source in enumerate(sources, start=1):
        try:
            yield request.panel(request.load(source))
        except InputError as error:
            yield Unreadable(str(source) if isinstance(source, str | os.PathLike) else f"series {number}", str(error))
