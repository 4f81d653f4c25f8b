"""The article's target: the next 5-step mean return, of which four steps are already known."""

from dataclasses import dataclass

import numpy as np

from evofx.arrays import Floats
from evofx.errors import InputError
from evofx.features.moves import recent_sum
from evofx.features.published import MEAN_STEPS
from evofx.stats.direction import hit_rate
from evofx.stats.losses import r_squared
from evofx.targets.returns import Return
from evofx.targets.rows import Window


@dataclass(frozen=True)
class Mean5(Return):
    name = "mean5"
    words = Return.words._replace(outcome="next 5-step mean return", subject="the 5-step mean return after {}")
    steps_averaged = MEAN_STEPS

    def __post_init__(self) -> None:
        if self.horizon != 1:
            raise InputError("--target mean5 looks one step ahead. For a longer --horizon, use --target return.")

    def known(self, returns: Floats) -> Floats:
        return recent_sum(returns, MEAN_STEPS - 1) / MEAN_STEPS

    def caveat(self, rows: Window) -> str:
        signs, explained = hit_rate(rows.outcomes, rows.known).rate, r_squared(rows.outcomes, rows.known)
        if np.isnan(signs):
            return ""
        return (
            f"Four of the five steps in the mean are already known, so no model is needed to get {signs:.1%} of its "
            f"signs right (R² {explained:.2f}); only the fifth is judged."
        )
