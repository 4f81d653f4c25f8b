"""One call's series and options: checked, loaded, and put through the pipeline."""

import re
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, Self

from evofx.backtest.walk import Checkpoint
from evofx.compute.workers import Workers, open_workers, unwatched
from evofx.data import Panel, Series, SeriesLike, align, load, load_rate
from evofx.errors import InputError, require_count, require_number
from evofx.models import Lineup, line_up
from evofx.options import MOST_INPUTS, Settings, given_options, settings_of
from evofx.report.saved import files_of
from evofx.verdict.evaluation import Evaluation, evaluate_panel


@dataclass(frozen=True, eq=False)
class Request:
    given: dict[str, Any]
    settings: Settings
    inputs: tuple[Series, ...]
    rates: tuple[Series | float, Series | float] | None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        given = given_options(options)
        settings, inputs, rates = settings_of(given), given.get("inputs", ()), given.get("rates", ())
        require_count("The number of inputs", len(inputs), 0, MOST_INPUTS)
        if len(rates) not in (0, 2):
            raise InputError(
                "--rates takes two series or numbers: the base currency's interest rate, then the quote currency's."
            )
        pair = (interest_rate(rates[0]), interest_rate(rates[1])) if rates else None
        return cls(given, settings, tuple(map(load, inputs)), pair)

    def load(self, series: SeriesLike) -> Series:
        return load(series, **{part: self.given.get(part) for part in ("name", "when", "kind")})

    def panel(self, series: SeriesLike, *, midnight_days: bool = False) -> Panel:
        start, end, every = self.settings["start"], self.settings["end"], self.settings["every"]
        return align(
            self.load(series),
            self.inputs,
            rates=self.rates,
            start=start,
            end=end,
            every=every,
            midnight_days=midnight_days,
        )

    def lineup(self) -> Lineup:
        return line_up(self.given.get("models"), self.settings, has_rates=self.rates is not None)

    def workers(self) -> AbstractContextManager[Workers]:
        chosen = self.given.get
        return open_workers(chosen("jobs"), chosen("scheduler"), chosen("executor"), chosen("progress", unwatched))

    def evaluate(self, series: SeriesLike, checkpoint: Checkpoint | None = None) -> Evaluation:
        lineup, panel = self.lineup(), self.panel(series)
        with self.workers() as workers:
            return evaluate_panel(panel, self.settings, lineup, workers, checkpoint)

    def files(self, *others: object) -> frozenset[Path]:
        """Those that the call reads."""
        return files_of(*others, *self.inputs, *(self.rates or ()))


def interest_rate(source: Any, when: str | None = None) -> Series | float:
    """A series, or one number for all time, in percent a year."""
    if isinstance(source, str) and re.fullmatch(r"[+-]?(\d+[.,]?\d*|\.\d+) ?%?", source.strip()):
        source = float(source.replace(",", ".").replace("%", ""))
    if not isinstance(source, Real):
        return load_rate(load(source, when=when, kind="level"))
    require_number("An interest rate in --rates", source, -20, 1000)
    return float(source)
