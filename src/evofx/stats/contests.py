"""The two tests that decide a contest: whether forecasts carry information, and whether they are more accurate.

A rare bad step that the test period happened to miss makes any mean look safer than it is. So both tests charge each
model for one more step as bad as its worst on record. For a direction the best is set against it, so that nothing is
charged where rises and falls are alike. Leads in loss are lopsided even then, so they pay in full.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from evofx.arrays import Floats, Integers
from evofx.stats.significance import SIGNIFICANT, adjusted_by, best_by_luck, require_cases
from evofx.stats.smoothing import decayed_sum, running_mean

_VOLATILITY_DECAY, _WARM_UP = 0.96, 20
_CALMEST = 0.25  # of the variance so far: a peg's last quiet weeks must not outweigh the rest of the history
_STAKE_MEMORIES, _SHORTEST_MEMORY = 40, 10
_BLOCKS, _FEWEST_COSINES, _MOST_COSINES, _ROWS_PER_COSINE = 256, 8, 32, 300


@dataclass(frozen=True, eq=False)
class Tests:
    """One-sided tests, an entry a model. `p_adjusted` is the chance that the best of them all looks as good by luck.

    `critical` is the normal statistic that the best must exceed to be significant.
    """

    statistic: Floats
    p_value: Floats
    p_adjusted: Floats
    critical: float

    def and_also(self, statistic: Floats) -> "Tests":
        """The same, for models that must pass a second test too, with these normal statistics."""
        p_value = scipy.special.ndtr(-statistic)
        worse = np.maximum(self.p_value, p_value), np.maximum(self.p_adjusted, p_value)
        return Tests(np.minimum(self.statistic, statistic), *worse, self.critical)


@dataclass(frozen=True, eq=False)
class Bets:
    """What betting on each model's forecasts gained, one step at a time. With no skill each gain has a mean of zero.

    `gains` has the shape (steps, models), and `steps` are the rows at which those steps ended. `worst` is the charge
    for a crash not yet seen: what each model's average stake loses on the history's largest fall and rise together.
    """

    gains: Floats
    steps: Integers
    worst: Floats


def bets_on(returns: Floats, forecasts: Sequence[Floats], origins: Integers, ends: Integers) -> Bets:
    """Clark and West's gains, forecast times outcome, in a form whose sum is close to normal.

    `returns[t]` is the move into row t of the whole history, and NaN where a move does not count. Each model's forecast
    `i` is of the return from row `origins[i]` to row `ends[i]`. Three things differ from the textbook:

    - Overlapping outcomes are rearranged as Hodrick (1992) does: each step's return meets the sum of the forecasts that
      cover it. Those gains are uncorrelated, so there are no lags to estimate.
    - Forecasts and returns are both divided by the volatility known before the step, so calm years count too.
    - Each stake is divided by its own recent size. Otherwise a forecast that pulls toward a past mean stakes less
      whenever it has won, which flatters it, and a model that learns stakes less whenever it has lost.
    """

    def covering(values: Floats | None) -> Floats:
        opened, closed = (np.bincount(rows + 1, values, len(returns) + 1) for rows in (origins, ends))
        return np.cumsum(opened - closed, dtype=float)[:-1]

    volatility = _volatility_before(returns)
    moves = np.divide(returns, volatility, out=np.zeros(len(returns)), where=volatility > 0)
    steps = np.flatnonzero((covering(None) > 0) & ~np.isnan(returns))
    require_cases(len(steps))
    lopsidedness = np.nanmin(moves) + np.nanmax(moves)
    moves, weights = (
        moves[steps],
        np.divide(1, volatility[steps], out=np.zeros(len(steps)), where=volatility[steps] > 0),
    )
    decay = 1 - 1 / max(len(steps) / _STAKE_MEMORIES, _SHORTEST_MEMORY)
    remembered = decayed_sum(np.ones(len(steps)), decay)
    single_steps = np.array_equal(origins + 1, steps) and np.array_equal(ends, steps)

    gains, worst = np.empty((len(forecasts), len(steps))), np.empty(len(forecasts))
    for model, forecast in enumerate(forecasts):
        stakes = (forecast if single_steps else covering(forecast)[steps]) * weights
        size = np.sqrt(decayed_sum(stakes * stakes, decay) / remembered)
        stakes /= np.maximum(size, np.finfo(float).tiny)
        np.multiply(stakes, moves, out=gains[model])
        worst[model] = min(0, stakes.mean() * lopsidedness)
    return Bets(gains.T, steps, worst)


def information_tests(bets: Bets) -> Tests:
    """Whether each model's forecasts were related to what followed."""
    total, steps = bets.gains.sum(axis=0), len(bets.steps)
    spread = np.einsum("sm,sm->m", bets.gains, bets.gains) - total**2 / steps
    statistic = _quotient(total + bets.worst, spread * steps / (steps - 1) + bets.worst**2)
    return _corrected(bets.gains, statistic, scipy.special.stdtr(steps - 1, -statistic))


def accuracy_tests(rival_loss: Floats, losses: Iterable[Floats], overlap: int = 1) -> Tests:
    """Diebold-Mariano tests that each model loses less than the rival, when a lead can last for months by luck.

    `overlap` is how many consecutive rows share part of an outcome. The error of the total lead comes from its slowest
    swings, as in the equal-weighted cosine estimator, with as many degrees of freedom as there are cosines. A few
    cosines can come out small by chance, so the ordinary test must agree.
    """
    require_cases(rows := len(rival_loss))
    leads = np.array([rival_loss - loss for loss in losses])
    total, span = leads.sum(axis=1), min(2 * overlap - 1, rows)
    worst = np.array([_worst_lead(lead, span) for lead in leads])
    leads -= (total / rows)[:, None]
    cosines = min(int(np.clip(rows // _ROWS_PER_COSINE, _FEWEST_COSINES, _MOST_COSINES)), max(rows // (2 * overlap), 1))
    blocks = np.add.reduceat(leads, np.linspace(0, rows, min(_BLOCKS, rows), endpoint=False, dtype=int), axis=1)
    swings = scipy.fft.dct(blocks, norm="ortho")[:, 1 : cosines + 1]
    lasting = _quotient(total + worst, blocks.shape[1] * np.mean(swings**2, axis=1) + worst**2)
    ordinary = _quotient(total + worst, np.einsum("ms,ms->m", leads, leads) + worst**2)
    slow, plain = scipy.special.stdtr(cosines, -lasting), scipy.special.stdtr(rows - 1, -ordinary)
    less_sure = (slow > plain) == (ordinary > 0)
    statistic, p_value = np.where(less_sure, lasting, ordinary), np.where(less_sure, slow, plain)
    return _corrected(leads.T, statistic, p_value)


def _volatility_before(returns: Floats) -> Floats:
    """The deviation to expect of each return, from earlier ones. The first few, with too little to go on, share one."""
    squares = returns * returns
    variance = np.maximum(running_mean(squares, _VOLATILITY_DECAY), _CALMEST * running_mean(squares, 1.0))
    variance[:_WARM_UP] = variance[:_WARM_UP][-1]
    before: Floats = np.sqrt(np.concatenate([variance[:1], variance[:-1]]))
    return before


def _worst_lead(leads: Floats, span: int) -> float:
    """A shock reaches every row whose outcome overlaps the one that it hit most, so it is their sum that counts."""
    if span > 1:
        totals = np.concatenate([[0], np.cumsum(leads)])
        leads = totals[span:] - totals[:-span]
    return min(0.0, float(leads.min()))


def _quotient(total: Floats, variance: Floats) -> Floats:
    """A total over its error. With no error, a gain is certain and anything else is no evidence."""
    certain = np.where(total > 0, np.inf, 0.0)
    quotient: Floats = np.divide(total, np.sqrt(np.maximum(variance, 0)), out=certain, where=variance > 0)
    return quotient


def _corrected(gains: Floats, statistic: Floats, p_value: Floats) -> Tests:
    p_value = np.where(statistic == 0, 1.0, p_value)  # a model that only matches its rival
    best, tried = best_by_luck(gains)
    return Tests(statistic, p_value, adjusted_by(best, tried, p_value), float(best[int((1 - SIGNIFICANT) * len(best))]))
