"""A network's final fit with the rows that it has seen, and names for what it looks at."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self, cast

from evofx.arrays import Floats
from evofx.backtest.walk_forward import WalkForward
from evofx.features.feature import Feature
from evofx.models import Evolved, Member
from evofx.targets import Window

DIRECTIONS = ("return", "move", "sign")
"""The forms of input whose sign says which way the series went."""


@dataclass(frozen=True, eq=False)
class FinalFit:
    """`rows` start with the `train` that the fit learnt from, and its forecasts are of those from `start` on.

    `share` is its part in the model's live forecast. The rest is from the other fit: on recent rows, or on all.
    """

    fit: Evolved
    rows: Window
    train: int
    start: int
    share: float = 1.0

    @classmethod
    def of(cls, walk: WalkForward, name: str) -> Self:
        fit, (first, learnt, start, _), share = walk.leading_fit(name)
        return cls(cast(Evolved, fit), walk.with_inputs(first), learnt - first, start - first, share)

    @cached_property
    def x(self) -> Floats:
        """The inputs as the networks get them."""
        return self.fit.scaler.apply(self.rows)

    @cached_property
    def signal(self) -> Floats:
        return self.fit.signal(self.rows)

    @cached_property
    def members(self) -> list[Member]:
        """Those with a say in the live forecast, since none of their inputs has stopped."""
        return [each for each in self.fit.members if self.fit.scaler.heard(self.rows[-1:], each.columns)[0]]

    @property
    def columns(self) -> list[int]:
        """The inputs that they read."""
        return sorted({column for member in self.members for column in member.columns})


class Cause(NamedTuple):
    """One step of one series, however it is coded; or, where `lag` is None, an input that sums up several steps."""

    name: str
    source: str
    lag: int | None

    @classmethod
    def of(cls, feature: Feature, delay: int = 0) -> Self:
        """`delay` is how many steps the network has held the input in its memory."""
        if feature.span > 1 or feature.form not in (*DIRECTIONS, "level"):
            return cls(feature.name, feature.source, None)
        return cls(f"{feature.source}, lag {feature.lag + delay}", feature.source, feature.lag + delay)
