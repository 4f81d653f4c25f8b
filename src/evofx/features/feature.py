"""A feature is one input column. Fits and model files find their columns by these definitions, never by position."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from evofx.arrays import Floats
from evofx.data import Input

Form = Literal["return", "move", "sign", "size", "run", "level", "volatility", "calendar"]


@dataclass(frozen=True)
class Feature:
    """One input column: of which series, in what form, how far back (1 is the latest) and over how many steps.

    A `return` is a log return, a `move` is one divided by the volatility known before it, a `size` is the mean absolute
    move, a `run` is the signed length of a streak, a `level` is a figure less its first known value, and a `volatility`
    is the log of a recent variance over the usual one. Saved models rely on these meanings, so a new meaning takes a
    new form.
    """

    source: str
    form: Form
    lag: int = 1
    span: int = 1

    @property
    def name(self) -> str:
        if self.form == "calendar":
            return self.source
        return f"{self.source} {self.form}, " + (f"last {self.span}" if self.span > 1 else f"lag {self.lag}")


Columns = Iterator[tuple[Feature, Floats]]


@dataclass(frozen=True, eq=False)
class Sources:
    """What features are made from: the target's log returns, the other inputs, and how far back they may reach."""

    times: pd.DatetimeIndex
    own: Input
    others: tuple[Input, ...] = ()
    lags: int | None = None

    @property
    def series(self) -> tuple[Input, ...]:
        return (self.own, *self.others)
