"""Whether forecasts get the sign right. An unchanged price or a forecast of zero is neither hit nor miss."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import scipy

from evofx.arrays import Floats
from evofx.stats.significance import UNDEFINED, Test


@dataclass(frozen=True)
class HitRate:
    """The share of right signs, with its 95% Clopper-Pearson interval."""

    rate: float
    low: float
    high: float
    calls: int


class _Calls(NamedTuple):
    """Counts of the rows on which neither the outcome nor the forecast is zero."""

    made: int
    rose: int
    called_up: int
    right: int

    @classmethod
    def of(cls, actual: Floats, forecast: Floats) -> Self:
        made, rose, called_up = (actual != 0) & (forecast != 0), actual > 0, forecast > 0
        return cls(*(int(np.count_nonzero(made & each)) for each in (made, rose, called_up, rose == called_up)))


def hit_rate(actual: Floats, forecast: Floats, overlap: int = 1) -> HitRate:
    """Where `overlap` consecutive outcomes share steps, they count as one case."""
    calls = _Calls.of(actual, forecast)
    if not calls.made:
        return HitRate(np.nan, np.nan, np.nan, 0)
    hits, misses = calls.right / overlap, (calls.made - calls.right) / overlap
    low = float(scipy.special.betaincinv(hits, misses + 1, 0.025)) if hits else 0.0
    high = float(scipy.special.betaincinv(hits + 1, misses, 0.975)) if misses else 1.0
    return HitRate(calls.right / calls.made, low, high, calls.made)


def pesaran_timmermann(actual: Floats, forecast: Floats, overlap: int = 1) -> Test:
    """The 1992 test that signs agree more often than their frequencies explain; undefined if either never varies."""
    calls = _Calls.of(actual, forecast)
    if (count := calls.made) < 2:
        return UNDEFINED
    up, calls_up = calls.rose / count, calls.called_up / count
    by_chance = up * calls_up + (1 - up) * (1 - calls_up)
    # The paper's difference of two variances, multiplied out.
    variance = 4 * up * (1 - up) * calls_up * (1 - calls_up) * (count - 1) / count**2
    if variance == 0:
        return UNDEFINED
    statistic = float((calls.right / count - by_chance) / np.sqrt(overlap * variance))
    return Test(statistic, float(scipy.special.ndtr(-statistic)))
