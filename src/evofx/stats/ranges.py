"""How well ranges held: misses in each tail, whether they cluster, and the pinball loss.

Arrays hold one value for each of a run of consecutive origins. At a horizon of H steps, neighbouring outcomes share
most of their steps, so H of them count as one case.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from evofx.arrays import Flags, Floats, Integers

_ROUNDING = 1e-12  # an outcome this near the end of its range is inside it, as on a rate that never moves


@dataclass(frozen=True)
class RangeRecord:
    """The record of ranges that were meant to leave (1 - level) / 2 of the outcomes in each tail.

    `coverage`, `below` and `above` are shares of all outcomes, of which `cases` do not overlap. `pinball` is the mean
    loss of the two ends, in the outcomes' units. `p_below` and `p_above` are Kupiec's p-values for each tail's count,
    and `p_clustered` is Christoffersen's: a small one says that the ranges were wrong. Undefined figures are NaN.
    """

    level: float
    coverage: float
    below: float
    above: float
    cases: int
    pinball: float
    p_below: float
    p_above: float
    p_clustered: float

    @property
    def is_evidence(self) -> bool:
        """Whether the cases are enough to expect two misses. With fewer, even a narrow range may hold them all."""
        return self.cases >= max(10, round(2 / (1 - self.level)))


def score_ranges(actual: Floats, low: Floats, high: Floats, level: float, horizon: int = 1) -> RangeRecord:
    """Origins that lack an outcome or a range (NaN) are left out."""
    scored = ~(np.isnan(actual) | np.isnan(low) | np.isnan(high))
    if not scored.any():
        return RangeRecord(level, np.nan, np.nan, np.nan, 0, np.nan, np.nan, np.nan, np.nan)
    actual, low, high, tail = actual[scored], low[scored], high[scored], (1 - level) / 2
    below, above = actual < low - _ROUNDING, actual > high + _ROUNDING
    return RangeRecord(
        level=level,
        coverage=float(np.mean(~(below | above))),
        below=float(below.mean()),
        above=float(above.mean()),
        cases=independent_cases(len(actual), horizon),
        pinball=float(np.mean(pinball(actual, low, tail) + pinball(actual, high, 1 - tail)) / 2),
        p_below=kupiec(below, tail, horizon),
        p_above=kupiec(above, tail, horizon),
        p_clustered=christoffersen(below | above, horizon),
    )


def independent_cases(origins: int, horizon: int = 1) -> int:
    """How many outcomes of so many consecutive origins can be chosen that share no step."""
    return -(-origins // horizon)


def pinball(actual: Floats, quantile: Floats, probability: Floats | float) -> Floats:
    """The loss of each forecast of a quantile. On average the true quantile has the least."""
    error = actual - quantile
    loss: Floats = error * (probability - (error < 0))
    return loss


def kupiec(misses: Flags, probability: float, horizon: int = 1) -> float:
    """The two-sided p-value that misses come with this probability (Kupiec 1995)."""
    counts = np.array([misses.sum(), (~misses).sum()])
    return _likelihood_ratio_test(counts, len(misses) * np.array([probability, 1 - probability]), horizon)


def christoffersen(misses: Flags, horizon: int = 1) -> float:
    """The p-value that a miss says nothing of the next outcome that does not overlap it (Christoffersen 1998)."""
    pairs = np.bincount(2 * misses[:-horizon] + misses[horizon:], minlength=4).reshape(2, 2)
    if not (pairs.sum(axis=0).all() and pairs.sum(axis=1).all()):
        return np.nan
    return _likelihood_ratio_test(pairs, np.outer(pairs.sum(axis=1), pairs.sum(axis=0)) / pairs.sum(), horizon)


def _likelihood_ratio_test(counts: Integers, expected: Floats, horizon: int) -> float:
    """Overlap multiplies the variance of a count by the horizon at most, so dividing by it errs toward silence."""
    statistic = 2 * special.rel_entr(counts, expected).sum() / horizon
    return float(special.chdtrc(1, max(statistic, 0)))
