"""From forecasts to positions, as a trader who pays for each change would take them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evofx.arrays import Flags, Floats
from evofx.compute.compiling import compiled


@dataclass(frozen=True, eq=False)
class Positions:
    """The signed share of capital `held` from each origin until the next."""

    held: NDArray[np.float64 | np.int8]

    def frozen(self, closed: Flags) -> "Positions":
        """With every change on a `closed` step put off until the next that is not."""
        latest = np.maximum.accumulate(np.where(closed, 0, np.arange(1, len(closed) + 1)))
        return Positions(np.append(0.0, self.held)[latest])


def paying_positions(
    gain: Floats, cost: Floats, risk: Floats, flat: Flags, closed: Flags, horizon: int
) -> NDArray[np.int8]:
    """One unit long, short or flat, changed only when that pays, and then held for the horizon.

    `gain` is what a long position is expected to earn over the horizon, `risk` the variance of that, and `cost` the
    price of a unit of change. A gain of NaN is no new forecast. Nothing is held on a `flat` step, and nothing is
    changed on a `closed` one.

    A side is taken when its gain exceeds the cost. A position that no forecast backs any more still carries risk, so it
    is closed once that risk, with any loss expected of it, has added up to the cost of closing.
    """
    held = np.empty(len(gain), np.int8)
    _decide(held, gain, cost, risk, flat, closed, horizon)
    return held


@compiled
def _decide(
    held: NDArray[np.int8], gain: Floats, cost: Floats, risk: Floats, flat: Flags, closed: Flags, horizon: int
) -> None:
    position, regret, free_from, covered_until = 0.0, 0.0, 0, 0
    for step in range(len(gain)):
        if not np.isnan(gain[step]):
            covered_until = step + horizon
        if step >= free_from and not closed[step]:
            before = position
            if flat[step] or step >= covered_until:
                position = 0.0
            elif abs(gain[step]) > cost[step]:
                position, regret = np.sign(gain[step]), 0.0
            elif not np.isnan(gain[step]):
                regret = max(regret + (risk[step] - position * gain[step]) / horizon, 0.0)
                if regret > cost[step]:
                    position = 0.0
            if position != before and position != 0:
                free_from = step + horizon
        held[step] = position
