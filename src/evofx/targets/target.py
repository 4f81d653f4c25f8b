"""All that differs from one target to another."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from evofx.arrays import Flags, Floats
from evofx.features.feature import Columns, Sources
from evofx.targets.objective import Objective
from evofx.targets.rows import Window


class Words(NamedTuple):
    """How text and charts speak of a target. A measure is its name and its number format."""

    outcome: str
    units: str
    benchmark: str
    benchmarks: str
    calls: tuple[str, str]
    """For a call of -1, and of +1."""
    swing: str
    """What a signal of size {} shifts."""
    fit: tuple[str, str]
    saved: tuple[str, str]
    scores: dict[str, tuple[str, str]]
    """The scores to show, by their headings."""
    subject: str
    """What is forecast over the period {}."""
    forecast: str
    """A forecast whose parts come to {}."""
    amount: Callable[[float], str]
    """One of those parts."""
    part: tuple[str, float]
    """The unit of a network's parts, and how many of it make 1."""
    signal: str
    """The unit of a network's output."""
    luck: str
    """Why the band of luck lies where it does."""
    strength: tuple[str, str, str]
    """How bold a forecast is, what is measured of those alike, and what sound ones would show."""
    alike: str
    """What came of a group of forecasts."""


@dataclass(frozen=True)
class Target(ABC):
    """Something to forecast, `horizon` steps ahead. Only a `directional` one can be traded or rerun on noise."""

    horizon: int = 1

    name: ClassVar[str]
    words: ClassVar[Words]
    directional: ClassVar[bool]
    benchmarks: ClassVar[tuple[str, ...]]
    """The models to beat, which always run. Ratios are to the last."""
    trusted: ClassVar[tuple[str, ...]]
    """The baselines that start level with the committees in the ensemble."""
    temper: ClassVar[float]
    """How much a lead in `ensemble_losses` counts."""
    objective: ClassVar[type[Objective]]
    power: ClassVar[int]
    """An outcome is about as large as the usual move to this power."""
    largest: ClassVar[float]
    """In those units, the largest outcome that a model learns from."""
    steps_averaged: ClassVar[int] = 1

    def known(self, returns: Floats) -> Floats:
        """The part of each row's outcome that is already known, given the returns into the rows."""
        return np.zeros(len(returns))

    def measured(self, sources: Sources, rows: Flags, actual: Floats) -> Floats:
        """A measure of `actual` on those rows with less noise, where the sources offer one."""
        return actual

    def caveat(self, rows: Window) -> str:
        """A sentence that the verdict owes the reader about this target."""
        return ""

    @abstractmethod
    def features(self, sources: Sources) -> Columns: ...

    @abstractmethod
    def actual(self, step_returns: Floats) -> Floats:
        """The unknown part of each row's outcome, from the returns out of that row and later ones."""

    @abstractmethod
    def loss(self, actual: Floats, expected: Floats) -> Floats: ...

    @abstractmethod
    def gains(self, actual: Floats, benchmark: Floats, expected: Floats) -> Floats:
        """Each row's gain on a benchmark, whose mean is zero without skill."""

    @abstractmethod
    def scores(self, actual: Floats, expected: Floats, overlap: int) -> dict[str, float]:
        """The scores that only this target has. `overlap` consecutive outcomes share steps."""

    @abstractmethod
    def goodness(self, actual: Floats, expected: Floats, training: Floats) -> float:
        """How well forecasts fit, where 0 is no better than knowing nothing. `training` is the window's `actual`."""

    @abstractmethod
    def ensemble_losses(self, rows: Window, forecasts: list[Floats]) -> Floats:
        """Shape (models, rows), on a scale that no one row can dominate."""

    @abstractmethod
    def strength(self, rows: Window, forecasts: Floats) -> Floats:
        """How bold each forecast is."""

    @abstractmethod
    def benchmark_forecasts(self, table: Window) -> dict[str, Floats]:
        """The benchmarks' forecasts of every row, with no walk, to set beside forecasts made elsewhere."""

    @abstractmethod
    def bounds(self, rows: Window, low: Floats, high: Floats, level: float) -> tuple[Floats, Floats]:
        """A range of the outcome, from that of the next return at the same level."""


def sums_ahead(values: Floats, steps: int) -> Floats:
    """Each row's value plus the next `steps - 1`, or NaN where those run out."""
    if steps == 1:
        return values
    totals = np.concatenate([[0], np.cumsum(values)])
    return np.append(totals[steps:] - totals[:-steps], np.full(steps, np.nan))[: len(values)]
