"""The functions that train and compare."""

import os
from collections.abc import Iterable, Iterator
from typing import Unpack

import pandas as pd

from evofx.api.request import Request
from evofx.api.results import Result, ScreenResult
from evofx.data import Panel, SeriesLike, ecb_currencies
from evofx.errors import InputError
from evofx.files import expanded
from evofx.models import MODELS
from evofx.options import Options, listed
from evofx.verdict.screen import Unreadable, screen_panels


def evaluate(series: SeriesLike, **options: Unpack[Options]) -> Result:
    """Walk forward through the series, compare the models, judge them, and forecast the next step.

    `series` is a pair such as "EURUSD", a file or a pandas object. The commonest options are `inputs`, `models`,
    `target`, `train`, `test`, `cost_bp` and `seed`; `evofx.Options` lists them all.
    """
    request = Request.of(options)
    return Result.of(request.evaluate(series), request, "evaluate", series)


def train(
    series: SeriesLike, save: str | os.PathLike[str], *, resume: bool = False, **options: Unpack[Options]
) -> Result:
    """As `evaluate`, and save the final fit with its record. With `resume`, go on from where a stopped run got to."""
    from evofx.store.checkpoints import Checkpoints
    from evofx.store.model_file import Provenance

    request = Request.of(options)
    if any(name not in MODELS for name in request.lineup()) or not isinstance(request.settings["search"], str | None):
        raise InputError("Model files hold no code, so only built-in models and searches, by name, can be saved.")
    target = request.load(series)
    checkpoints = Checkpoints(expanded(save), Provenance(target, request.inputs, request.rates or ()), resume)
    found = request.evaluate(target, checkpoints)
    checkpoints.finish(found.own_walk(), found.verdict)
    return Result.of(found, request, "evaluate", series, model=save)


def screen(series: Iterable[SeriesLike] | pd.DataFrame | None = None, **options: Unpack[Options]) -> ScreenResult:
    """Evaluate many series, by default every live ECB currency, with one verdict corrected across them all."""
    request = Request.of(options)
    if request.settings["reruns"]:
        raise InputError("screen takes no --reruns. Rerun the series that it picks out with `evofx evaluate`.")
    if isinstance(series, pd.DataFrame) and "name" not in request.given and series.index.dtype.kind == "M":
        series = [column for _, column in series.items()]
    sources = [f"EUR{currency}" for currency in ecb_currencies()] if series is None else listed(series)
    if not sources:
        raise InputError("There is no series to screen. Give some, or leave them out for every live ECB currency.")
    lineup = request.lineup()
    with request.workers() as workers:
        screening = screen_panels(list(_panels(sources, request)), lineup, request.settings, workers)
    return ScreenResult(**vars(screening), files_read=request.files(*sources))


def _panels(sources: list[SeriesLike], request: Request) -> Iterator[Panel | Unreadable]:
    for number, source in enumerate(sources, start=1):
        try:
            yield request.panel(source)
        except InputError as error:
            yield Unreadable(str(source) if isinstance(source, str | os.PathLike) else f"series {number}", str(error))
