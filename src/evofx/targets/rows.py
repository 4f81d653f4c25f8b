"""The rows that every model is given: one for each origin of a forecast."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Self

import pandas as pd

from evofx.arrays import Flags, Floats, Integers
from evofx.features.feature import Feature

if TYPE_CHECKING:
    from evofx.targets.target import Target


@dataclass(frozen=True, eq=False)
class History:
    """Consecutive forecast origins, oldest first. Everything in a row was known at that row's time, and none is NaN.

    "The next return" is the log return over the target's horizon, which is one step by default.
    """

    target: "Target"
    features: tuple[Feature, ...]
    """What each column of `inputs` is."""
    inputs: Floats
    """Shape (rows, features)."""
    stopped: Flags
    """Shape (rows, features): True where an input's series has stopped, so that its value says nothing."""
    times: pd.DatetimeIndex
    prices: Floats
    returns: Floats
    """The log return of the one step into the row; 0 after a hole."""
    scale: Floats
    """The deviation to expect of the next return."""
    known: Floats
    """The part of the outcome that is already known, which is 0 for most targets."""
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
        return self.known + next_return / self.target.steps_averaged

    def unknown_part(self, outcomes: Floats) -> Floats:
        """The reverse of `expecting`."""
        whole = self.target.steps_averaged == 1  # then nothing is known, and a long history is spared a copy
        return outcomes if whole else (outcomes - self.known) * self.target.steps_averaged


@dataclass(frozen=True, eq=False)
class Window(History):
    """A history with what followed each row, or NaN where that is still to come.

    In the window of a fit, all of it was known by the first forecast that the fit will make.
    """

    step_returns: Floats
    """The log return of the one step out of the row."""
    next_returns: Floats
    actual: Floats
    """The part of the outcome that was not known at the origin, on which skill is judged."""
    measured: Floats
    """The same with less noise, to learn from: for a variance, as the bars show it."""
    counted: Flags
    """False where the outcome is a move into or out of the rollover's wide spread, which is no change of price."""
    costs: Floats
    """Of trading one unit at the origin, as a fraction of it."""

    @property
    def outcomes(self) -> Floats:
        """What to forecast, in the target's units."""
        return self.expecting(self.actual)

    def without_outcomes(self) -> History:
        return History(**{each.name: getattr(self, each.name) for each in fields(History)})
