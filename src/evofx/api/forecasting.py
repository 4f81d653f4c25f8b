"""The next forecast, from a fresh training or a saved model."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from rich.console import RenderableType

from evofx.api.options import Options, Request, tidied
from evofx.data import Series, SeriesLike, align, load
from evofx.errors import InputError
from evofx.evaluation.lineup import line_up
from evofx.evaluation.live import carry_forward, staleness
from evofx.evaluation.ranges import DEFAULT_LEVEL, require_measurable, require_range
from evofx.evaluation.record import Record, Source, load_record
from evofx.evaluation.results import Outlook, Verdict
from evofx.evaluation.run import Run, ranked_models, run_course, set_course
from evofx.evaluation.settings import option
from evofx.files import expanded
from evofx.report import contest_text
from evofx.report.saved import Saved, files_of

_FREE_OPTIONS = ("inputs", "rates", "name", "when", "kind", "end", "jobs", "progress")


@dataclass(frozen=True, repr=False)
class ForecastResult(Saved, Outlook):
    """What `forecast` returns."""

    REPLACES_SCORES = False

    def __rich__(self) -> RenderableType:
        return contest_text.outlook(self)


def forecast(
    series: SeriesLike,
    *,
    horizon: int = 1,
    level: float = DEFAULT_LEVEL,
    using: str | os.PathLike[str] | None = None,
    **options: Unpack[Options],
) -> ForecastResult:
    """The rate `horizon` steps ahead, with a range that should hold it with probability `level`.

    With `using`, a model saved by `train` is applied to the prices, and nothing is trained.
    """
    require_range(horizon, level)
    if using is None:
        run, verdict, notices, files = _fresh_run(series, options, horizon)
    else:
        run, verdict, files = saved_run(using, series, tidied(options))
        notices = (*run.panel.notices, *staleness(run))
    return ForecastResult(
        run.panel.name, run.settings.target, run.forecast(horizon, level), verdict, notices, files_read=files
    )


def saved_run(
    model: str | os.PathLike[str], series: SeriesLike, options: Mapping[str, Any]
) -> tuple[Run, Verdict, frozenset[Path]]:
    """The model's run, carried forward over the series, its verdict, and the files read.

    Inputs not given are read where they were.
    """
    record = load_record(expanded(model))
    if record.verdict is None:
        raise InputError(f"{model} is an unfinished training. Finish it with `evofx train --resume`.")
    for key, value in options.items():
        if key not in _FREE_OPTIONS and not _as_trained(key, value, record):
            raise InputError(f"{option(key)} is fixed by the saved model. Leave it out, or train a new model with it.")
    target = load(series, name=options.get("name"), when=options.get("when") or record.series.when)
    inputs = _as_before(options.get("inputs"), record.inputs, "--with")
    rates = _as_before(options.get("rates"), record.rates, "--rates")
    pair, settings = (rates[0], rates[1]) if rates else None, record.settings
    fresh = align(target, inputs, rates=pair, start=settings.start, end=options.get("end"), every=settings.every)
    return carry_forward(record, fresh), record.verdict, files_of(model, target, *inputs, *rates)


def _as_trained(key: str, value: Any, record: Record) -> bool:
    if key == "models":
        lineup = line_up(value, record.settings, has_rates=bool(record.rates))
        return list(lineup) == ranked_models(record.tracks, record.settings)
    return bool(value == getattr(record.settings, key, None))


def _fresh_run(
    series: SeriesLike, options: Options, horizon: int
) -> tuple[Run, Verdict, tuple[str, ...], frozenset[Path]]:
    from evofx.evaluation.assessment import assess_run  # a saved model needs none of its statistics libraries

    request = Request.of(options)
    lineup, panel = request.lineup(), request.panel(request.load(series))
    course = set_course(panel, lineup, request.settings)
    require_measurable(horizon, len(course.table))
    with request.workers() as workers:
        run = run_course(panel, request.settings, course, workers)
        assessment = assess_run(run, lineup, workers)
    return run, assessment.verdict, assessment.notices, files_of(series, *request.inputs, *(request.rates or ()))


def _as_before(given: Sequence[SeriesLike] | None, saved: tuple[Source, ...], flag: str) -> list[Series]:
    """The series that the model needs, timed and entered as in training unless they say otherwise."""
    sources = [source.spec for source in saved if source.spec] if given is None else given
    if len(sources) != len(saved):
        names = ", ".join(source.name for source in saved) or "nothing"
        raise InputError(f"The model was trained with {flag} {names}. Give just the same series, in that order.")
    return [load(source, when=was.when, kind=was.kind) for source, was in zip(sources, saved, strict=True)]
