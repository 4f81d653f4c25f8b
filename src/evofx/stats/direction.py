"""Whether forecasts get the sign right. An unchanged price or a forecast of zero is neither hit nor miss."""

from dataclasses import dataclass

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


def hit_rate(actual: Floats, forecast: Floats, overlap: int = 1) -> HitRate:
    """Where `overlap` consecutive outcomes share steps, they count as one case."""
    rose, called_up = _calls(actual, forecast)
    if not len(rose):
        return HitRate(np.nan, np.nan, np.nan, 0)
    hits, misses = np.sum(rose == called_up) / overlap, np.sum(rose != called_up) / overlap
    low = float(scipy.special.betaincinv(hits, misses + 1, 0.025)) if hits else 0.0
    high = float(scipy.special.betaincinv(hits + 1, misses, 0.975)) if misses else 1.0
    return HitRate(float(np.mean(rose == called_up)), low, high, len(rose))


def pesaran_timmermann(actual: Floats, forecast: Floats, overlap: int = 1) -> Test:
    """The 1992 test that signs agree more often than their frequencies explain; undefined if either never varies."""
    rose, called_up = _calls(actual, forecast)
    if (count := len(rose)) < 2:
        return UNDEFINED
    up, calls_up = rose.mean(), called_up.mean()
    by_chance = up * calls_up + (1 - up) * (1 - calls_up)
    # The paper's difference of two variances, multiplied out.
    variance = 4 * up * (1 - up) * calls_up * (1 - calls_up) * (count - 1) / count**2
    if variance == 0:
        return UNDEFINED
    statistic = float((np.mean(rose == called_up) - by_chance) / np.sqrt(overlap * variance))
    return Test(statistic, float(scipy.special.ndtr(-statistic)))


def _calls(actual: Floats, forecast: Floats) -> tuple[Floats, Floats]:
    counted = (actual != 0) & (forecast != 0)
    return (actual[counted] > 0).astype(float), (forecast[counted] > 0).astype(float)
