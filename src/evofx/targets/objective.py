"""What a committee is trained to fit, on plain arrays, so that its training is written once."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

from evofx.arrays import Floats


@dataclass(frozen=True, eq=False)
class Objective:
    """Outcomes of about 1 in size, under squared error. A signal is what networks add up to; here, the outcome."""

    outcomes: Floats

    loss: ClassVar[str] = "squared"
    logarithmic: ClassVar[bool] = False
    """Whether a signal is the log of the outcome, so that its parts multiply."""
    pattern_log_odds: ClassVar[float] = -1.0
    """Of there being a pattern at all, before any data is seen."""

    @property
    def unexplained(self) -> Floats:
        """What a signal of zero misses. It is the slope of the loss, so a good signal is correlated with it."""
        return self.outcomes

    @property
    def best_constant(self) -> float:
        return float(self.outcomes.mean())

    def without(self, signal: Floats | float) -> Self:
        """What is left to fit once the signal is taken into account."""
        return replace(self, outcomes=self.outcomes - signal)

    @staticmethod
    def signal_of(outcomes: Floats) -> Floats:
        return outcomes

    @staticmethod
    def outcome_of(signal: Floats, largest: float) -> Floats:
        """`largest` is the most that training could have shown."""
        return signal
