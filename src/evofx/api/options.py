"""The keywords that the public functions share."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, fields
from datetime import date
from typing import Any, Self, TypedDict, cast

import numpy as np
import pandas as pd

from evofx.compute.workers import Watcher, Workers, open_workers, unwatched
from evofx.data import Panel, Series, SeriesLike, align, load
from evofx.errors import InputError, require_choice, require_count
from evofx.evaluation.lineup import Lineup, line_up
from evofx.evaluation.settings import Settings
from evofx.models import Target
from evofx.search import Search

MOST_INPUTS = 100


class Options(TypedDict, total=False):
    """Each is the command's option of the same name, except as noted. None means the default."""

    inputs: Sequence[SeriesLike] | None
    """`--with`."""
    rates: tuple[SeriesLike, SeriesLike] | None
    models: Sequence[object] | None
    """Names, `Forecaster`s and scikit-learn regressors."""
    name: str | None
    """With `when` and `kind`, the parts of the target's SERIES."""
    when: str | None
    kind: str | None
    target: Target
    train: int | None
    test: int | None
    start: str | date | None
    """`--from`."""
    end: str | date | None
    """`--to`."""
    every: str | None
    hidden: int | None
    lags: int | None
    evaluations: int | None
    search: str | Search | None
    plain: bool
    inherit: bool
    cost_bp: float | None
    cost_pips: float | None
    threshold_bp: float
    reruns: int
    seed: int
    jobs: int | None
    scheduler: str | None
    executor: Any
    """A `concurrent.futures.Executor` or a Dask client."""
    progress: Watcher | None
    """Called with the stage, the tasks done and the tasks in all."""


@dataclass(frozen=True, eq=False)
class Request:
    """The options of one call, checked, with its inputs and rates loaded."""

    given: dict[str, Any]
    settings: Settings
    inputs: tuple[Series, ...]
    rates: tuple[Series, Series] | None

    @classmethod
    def of(cls, options: Options) -> Self:
        given = tidied(options)
        settings = Settings(
            **cast(Any, {each.name: given[each.name] for each in fields(Settings) if each.name in given})
        )
        inputs, rates = given.get("inputs", ()), given.get("rates", ())
        require_count("The number of inputs", len(inputs), 0, MOST_INPUTS)
        if len(rates) not in (0, 2):
            raise InputError("--rates takes two series: the base currency's interest rate, then the quote currency's.")
        pair = (load(rates[0], kind="level"), load(rates[1], kind="level")) if rates else None
        return cls(given, settings, tuple(map(load, inputs)), pair)

    def load(self, series: SeriesLike) -> Series:
        return load(series, **{part: self.given.get(part) for part in ("name", "when", "kind")})

    def panel(self, series: Series) -> Panel:
        settings = self.settings
        return align(
            series, self.inputs, rates=self.rates, start=settings.start, end=settings.end, every=settings.every
        )

    def lineup(self) -> Lineup:
        return line_up(self.given.get("models"), self.settings, has_rates=self.rates is not None)

    def workers(self) -> AbstractContextManager[Workers]:
        chosen = self.given.get
        return open_workers(chosen("jobs"), chosen("scheduler"), chosen("executor"), chosen("progress", unwatched))


def tidied(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were given, as plain Python values and lists."""
    given = {
        key: each.item() if isinstance(each, np.generic) else each for key, each in options.items() if each is not None
    }
    for key in given:
        require_choice("option", key, Options.__annotations__)
    if not callable(given.get("progress", unwatched)):
        raise InputError("progress must be a function of the stage, the tasks done and the tasks in all.")
    given |= {key: str(given[key]) for key in ("start", "end", "name") if key in given}
    return given | {key: listed(given[key]) for key in ("inputs", "rates", "models") if key in given}


def listed(value: Any) -> list[Any]:
    """One series or model given alone counts as a list of one."""
    alone = isinstance(value, str | pd.Series | pd.DataFrame | Mapping) or hasattr(value, "fit")
    return list(value) if isinstance(value, Iterable) and not alone else [value]
