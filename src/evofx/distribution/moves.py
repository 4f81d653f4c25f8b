"""A history of price moves, and their sizes with the wild ones held in check."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evofx.arrays import Floats
from evofx.compute.compiling import compiled
from evofx.stats.smoothing import running_mean

_WILD = 8.0  # mean moves
_NEVER_WILD = 0.005  # so that a rate which stood still can begin to move
_MEMORY = 256
_UNCONFIRMED = 8.0  # times the step's own return
_BAR_SHARE = 0.85  # the rest is the return itself, which includes the gap before the bar


@dataclass(frozen=True, eq=False)
class Moves:
    """One value a row, known at that row, and NaN where missing.

    `returns` are the log returns into each row. `times` say when each price was observed, on the market's clock, and
    `steps_per_day` is 1 for days and anything longer. `high_low` is the log of a bar's high over its low, and
    `realised` is its realised variance. `fixed_times` are the rows' stamps on a clock that never changes.
    """

    returns: Floats
    times: NDArray[np.datetime64] | None = None
    steps_per_day: int = 1
    high_low: Floats | None = None
    realised: Floats | None = None
    fixed_times: NDArray[np.datetime64] | None = None

    @cached_property
    def limits(self) -> Floats:
        """The largest move into each row that counts in full. One devaluation or bad price says little of the next
        years, but three large moves in five steps are a new regime, and raise the limit."""
        return _limits(np.abs(self.returns), 1 - 1 / _MEMORY)

    @cached_property
    def capped(self) -> Floats:
        """The returns, within their limits."""
        return np.clip(self.returns, -self.limits, self.limits)

    def sizes(self) -> Floats:
        """How much the rate moved in each step, by the best measure that the row has, in units of absolute returns."""
        plain = sizes = np.abs(self.returns)
        for measure in self.high_low, None if self.realised is None else np.sqrt(self.realised):
            if measure is not None:
                rescaled = self._like_returns(np.where((measure > 0) & np.isfinite(measure + plain), measure, np.nan))
                # A wild high or low that the close does not bear out is a bad tick, or over.
                unusable = np.isnan(rescaled) | (rescaled > np.maximum(self.limits, _UNCONFIRMED * plain))
                sizes = np.where(unusable, sizes, _BAR_SHARE * rescaled + (1 - _BAR_SHARE) * plain)
        return sizes

    def _like_returns(self, measure: Floats) -> Floats:
        decay = 1 - 1 / (4 * _MEMORY)
        own = running_mean(np.minimum(measure, _limits(measure, decay)), decay)
        returns = running_mean(np.where(np.isnan(measure), np.nan, np.abs(self.capped)), decay)
        return measure * returns / np.where(own > 0, own, np.nan)


def totals_after(values: Floats, horizon: int) -> Floats:
    """For each row, the sum of the next `horizon` values; NaN if one of them is, or if the rows run out."""
    totals = np.full(len(values), np.nan)
    sums, missing = np.cumsum(np.nan_to_num(values)), np.cumsum(np.isnan(values))
    totals[:-horizon] = np.where(missing[horizon:] == missing[:-horizon], sums[horizon:] - sums[:-horizon], np.nan)
    return totals


def once_complete(values: Floats, horizon: int) -> Floats:
    """Moves what is learnt from each origin's outcome to the row where that outcome became known."""
    known = np.full(len(values), np.nan)
    known[horizon:] = values[:-horizon]
    return known


def _limits(sizes: Floats, decay: float) -> Floats:
    _raise_limits(limits := np.full(len(sizes), _NEVER_WILD), sizes, decay, np.zeros(5))
    return limits


@compiled
def _raise_limits(limits: Floats, sizes: Floats, decay: float, latest: Floats) -> None:
    total = weight = 0.0
    for row, size in enumerate(sizes):
        if np.isnan(size):
            continue
        latest[row % 5] = size
        usual = total / weight if weight else 0.0
        for each in latest:  # the median of the five, if that is larger
            reached = 0
            for other in latest:
                reached += int(other >= each)
            if reached >= 3:
                usual = max(usual, each)
        limits[row] = max(_WILD * usual, _NEVER_WILD)
        total, weight = decay * total + min(size, limits[row]), decay * weight + 1
