"""How far the rate is likely to move: averages of the sizes of past moves, at several speeds."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from evofx.arrays import Floats
from evofx.distribution.moves import Moves, once_complete, totals_after
from evofx.distribution.seasons import Seasons
from evofx.stats.smoothing import decayed_sum, running_mean

_MEMORIES = np.array([4, 16, 64, 256, 2048])  # in steps
_WEIGHTS = np.array([0.25, 0.26, 0.2, 0.1, 0.19])  # for the next step
_FADING = 0.6  # an average has lost half its weight at a horizon of its memory over this
_LEEWAY = np.array([8, 8, 1, 1, 1])  # times the limit on a move: the quick averages feel a crash, and soon forget it
_LATELY, _LEVERAGE_MEMORY, _LEVERAGE_PRIOR = 8, 3000, 1500  # steps
_RECORD = 0.999  # the decay of an outside forecast's record
_DOUBT, _TEMPER = 2.0, 0.3  # its log odds are _TEMPER times its gain in log likelihood, less _DOUBT


@dataclass(frozen=True, eq=False)
class Scale:
    """`averages` (speeds, rows) are of the sizes of moves, with the time of day and week taken out.

    `leverage` is the share by which the latest moves' direction raises the next step's size.
    """

    moves: Moves
    seasons: Seasons
    averages: Floats
    leverage: Floats

    @classmethod
    def of(cls, moves: Moves) -> "Scale":
        sizes = moves.sizes()
        seasons = Seasons.of(moves, np.minimum(sizes, moves.limits))
        usual, averages = seasons.behind, np.empty((len(_MEMORIES), len(sizes)))
        for average, memory, leeway in zip(averages, _MEMORIES, _LEEWAY, strict=True):
            # A ratio of sums, since a move in a quiet hour says less about the day than one in a busy hour.
            counted = np.minimum(sizes, leeway * moves.limits)
            expected = decayed_sum(np.where(np.isnan(sizes), 0, usual), 1 - 1 / memory)
            average[:] = decayed_sum(np.nan_to_num(counted), 1 - 1 / memory) / np.where(expected > 0, expected, 1)
        unit = _weighted(averages, 1) * seasons.ahead
        return cls(
            moves, seasons, averages, _leverage(moves.capped / once_complete(np.where(unit > 0, unit, np.nan), 1))
        )

    def over(self, horizon: int, variance: Floats | None = None) -> Floats:
        """About the mean absolute return over the horizon, from each row.

        `variance` is another forecast of that return's variance, NaN where there is none. It counts for as much as
        its record has earned.
        """
        lasting = _LATELY / (_LATELY + _FADING * (horizon - 1))
        own: Floats = _weighted(self.averages, horizon) * self.seasons.over(horizon) * np.exp(lasting * self.leverage)
        return own if variance is None else self._blend(own, variance, horizon)

    def _blend(self, own: Floats, variance: Floats, horizon: int) -> Floats:
        usable = (own > 0) & (variance > 0) & np.isfinite(variance)
        gap = np.log(np.where(usable, variance, np.nan) / np.where(usable, own, 1) ** 2) / 2
        gap = np.clip(gap - running_mean(gap, _RECORD), -1, 1)  # only its ups and downs: the shape sets the level
        size = np.minimum(np.abs(totals_after(self.moves.capped, horizon)) / np.where(usable, own, 1), 5)
        gain = size * (1 - np.exp(-gap)) - gap  # in Laplace's log likelihood
        record = decayed_sum(np.nan_to_num(once_complete(gain, horizon)), _RECORD ** (1 / horizon)) / horizon
        blended: Floats = own * np.exp(special.expit(_TEMPER * record - _DOUBT) * np.nan_to_num(gap))
        return blended


def _weighted(averages: Floats, horizon: int) -> Floats:
    """The further ahead, the less the quick averages count."""
    weights = _WEIGHTS * _MEMORIES / (_MEMORIES + _FADING * (horizon - 1))
    return np.asarray(sum(weight * each for weight, each in zip(weights / weights.sum(), averages, strict=True)))


def _leverage(surprises: Floats) -> Floats:
    """Many currencies grow restless as they fall. Which way that is, if any, is learnt from the returns in scales."""
    surprises, decay = np.clip(surprises, -6, 6), 1 - 1 / _LEVERAGE_MEMORY
    lately, excess = running_mean(surprises, 1 - 1 / _LATELY), np.abs(surprises) - 1
    product = decayed_sum(np.nan_to_num(excess * once_complete(lately, 1)), decay)
    square = decayed_sum(lately**2, decay) + _LEVERAGE_PRIOR / _LATELY
    return np.clip(product / square * lately, -0.5, 0.5)
