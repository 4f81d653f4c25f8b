"""What the networks are trained to fit, for returns and for volatility, so that training is written once."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from evofx.arrays import Floats
from evofx.models.signals import directions


@dataclass(frozen=True, eq=False)
class Objective:
    """Outcomes in `Units`: returns under squared error or, for `variance`, squared returns under QLIKE."""

    outcomes: Floats
    variance: bool

    @property
    def unexplained(self) -> Floats:
        """What a signal of zero misses. It is the slope of either loss, so a good signal is correlated with it."""
        return self.outcomes - 1 if self.variance else self.outcomes

    @property
    def best_constant(self) -> float:
        mean = float(self.outcomes.mean())
        return float(np.log(max(mean, 1e-4))) if self.variance else mean

    def without(self, signal: Floats | float) -> Self:
        """What is left to fit once the signal is taken into account."""
        return replace(self, outcomes=self.outcomes * np.exp(-signal) if self.variance else self.outcomes - signal)

    def task(self, weights: Floats, *, signs_only: bool) -> dict[str, Any]:
        """The arguments of `evolve` that say what to fit."""
        if signs_only:
            # Misses weighted by size: for an output of +1 or -1, the same ranking as squared error.
            return {"y": directions(self.unexplained), "loss": "misses", "weights": weights * np.abs(self.unexplained)}
        return {"y": self.outcomes, "loss": "qlike" if self.variance else "squared", "weights": weights}
