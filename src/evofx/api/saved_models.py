"""Applies a model file to a series, with the inputs that it was trained on."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from evofx.api.request import Request, interest_rate
from evofx.backtest.walk_forward import WalkForward
from evofx.data import Panel, SeriesLike, load
from evofx.errors import InputError
from evofx.files import expanded
from evofx.models import line_up
from evofx.options import flag, given_options
from evofx.store.live import OUTDATED, carry_forward
from evofx.store.model_file import ModelFile, load_model
from evofx.store.schema import StoredSource
from evofx.verdict.verdict import Verdict

_FREE_OPTIONS = ("level", "inputs", "rates", "name", "when", "kind", "end", "jobs", "progress")


class Applied(NamedTuple):
    """The saved walk, carried forward over the series, and the verdict from its training."""

    walk: WalkForward
    verdict: Verdict
    notices: tuple[str, ...]
    files_read: frozenset[Path]


def apply_model(path: str | os.PathLike[str], series: SeriesLike, options: Mapping[str, Any]) -> Applied:
    """Inputs that are not given are read again from where they were."""
    given, model = given_options(options), load_model(expanded(path))
    if model.verdict is None:
        raise InputError(f"{path} is an unfinished training. Finish it with `evofx train --resume`.")
    for key, value in given.items():
        if key not in _FREE_OPTIONS and not _as_trained(key, value, model):
            raise InputError(f"{flag(key)} is fixed by the saved model. Leave it out, or train a new model with it.")
    sources = {key: _as_before(given.get(key), getattr(model.stored, key), key) for key in ("inputs", "rates")}
    request = Request.of({**model.settings, "end": None, "when": model.stored.series.when, **given, **sources})
    panel = request.panel(series, midnight_days=model.stored.data.midnight_days)
    walk = carry_forward(replace(model, settings=model.settings | {"level": request.settings["level"]}), panel)
    verdict = _still_standing(model.verdict, walk.panel)
    return Applied(walk, verdict, (*walk.panel.notices, *walk.staleness), request.files(path, series))


def _still_standing(verdict: Verdict, panel: Panel) -> Verdict:
    """A saved claim is withdrawn if the data that it rests on has since been found faulty."""
    faults = [each for each in panel.findings if each.kind == OUTDATED and verdict.skill]
    faults += panel.artefacts if verdict.tradable else ()
    if not faults:
        return verdict
    text = f"The verdict from training no longer stands, so no skill or profit is claimed. {faults[0]}"
    return Verdict(False, verdict.tradable and False, None, None, text, horizon=verdict.horizon)


def _as_trained(key: str, value: Any, model: ModelFile) -> bool:
    if key == "models":
        return list(line_up(value, model.settings, has_rates=bool(model.stored.rates))) == list(model.folds)
    return bool(value == model.settings.get(key))


def _as_before(given: Sequence[Any] | None, saved: tuple[StoredSource, ...], key: str) -> Sequence[Any]:
    """The series that the model needs, timed and entered as in training unless they say otherwise."""
    sources = [source.spec for source in saved if source.spec] if given is None else given
    if key == "rates" and not saved:
        return sources  # for the forward rate alone
    if len(sources) != len(saved):
        names = ", ".join(source.name for source in saved) or "none"
        raise InputError(f"{flag(key)} must give the series that the model was trained with, in their order: {names}.")
    return [
        interest_rate(source, was.when) if key == "rates" else load(source, when=was.when, kind=was.kind)
        for source, was in zip(sources, saved, strict=True)
    ]
