"""What every model is given, and what it must give back."""

from dataclasses import dataclass, fields
from typing import Literal, Protocol, Self, get_args, runtime_checkable

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Floats, Integers
from evofx.features.columns import MEAN_STEPS, Feature

Target = Literal["return", "mean5", "volatility"]
TARGETS: tuple[Target, ...] = get_args(Target)


@dataclass(frozen=True, eq=False)
class History:
    """Consecutive forecast origins, oldest first. Everything in a row was known at that row's time, and none is NaN."""

    target: Target
    features: tuple[Feature, ...]
    """What each column of `inputs` is."""
    inputs: Floats
    """Shape (rows, features)."""
    times: pd.DatetimeIndex
    prices: Floats
    returns: Floats
    """The log return into the row; 0 after a hole."""
    scale: Floats
    """The deviation to expect of the next return."""
    known: Floats
    """The part of the outcome that is already known: the last four returns over five for `mean5`, otherwise 0."""
    rate_gap: Floats
    """The quote currency's interest rate less the base's, as a fraction a year; 0 where unknown."""
    resets: Flags
    """True after a hole, where a model with memory should start afresh."""

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, rows: slice | Integers) -> Self:
        whole = {"target": self.target, "features": self.features}
        cut = {each.name: getattr(self, each.name)[rows] for each in fields(self) if each.name not in whole}
        return type(self)(**whole, **cut)  # type: ignore[arg-type]

    def expecting(self, next_return: Floats | float) -> Floats:
        """A forecast of the next return, in the target's units."""
        return self.known + next_return / self._steps_averaged

    def unknown_part(self, outcomes: Floats) -> Floats:
        """The reverse of `expecting`."""
        return (outcomes - self.known) * self._steps_averaged

    @property
    def _steps_averaged(self) -> int:
        return MEAN_STEPS if self.target == "mean5" else 1


@dataclass(frozen=True, eq=False)
class Window(History):
    """A history with what followed each row. All of it lies before the first forecast that the fit will make."""

    next_returns: Floats

    @property
    def outcomes(self) -> Floats:
        """What to forecast, in the target's units."""
        return self.next_returns**2 if self.target == "volatility" else self.expecting(self.next_returns)

    def without_outcomes(self) -> History:
        return History(**{each.name: getattr(self, each.name) for each in fields(History)})


class Fitted(Protocol):
    def predict(self, history: History) -> Floats:
        """One forecast a row, in the target's units, each from that row and earlier ones.

        `history` starts with the rows of the fit's window, so a model with memory arrives warm.
        """
        ...


@runtime_checkable
class Forecaster(Protocol):
    """A model in the contest. It is named by its `name` attribute, or else by its class."""

    def fit(self, window: Window, rng: np.random.Generator) -> Fitted:
        """Learn from the window, drawing only on `rng`. Windows are fitted at once on threads, so change no state."""
        ...
