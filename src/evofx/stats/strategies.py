"""Whether the best of many strategies is more than luck. `returns` has a row a step and a column a strategy."""

import numpy as np
from scipy import special

from evofx.arrays import Flags, Floats, Singles
from evofx.stats.backtest import sharpe_per_step
from evofx.stats.losses import ratio
from evofx.stats.significance import SIGNIFICANT, best_by_luck

_BATCHES, _DRAWS_AT_ONCE = 5, 1_000  # with their mirror images, a simulation error of 0.002 at p = 0.05
_MOST_BLOCKS = 1_000
_MOST_CANDIDATES = 50
_PERIODS = 16  # of the overfitting test, which gives 12,870 ways to halve the history


def profit_statistics(returns: Floats, market: Floats) -> Floats:
    """Each strategy's evidence of a mean above zero, which is about standard normal where the mean is zero.

    A t-statistic flatters a strategy that gains a little often and loses a lot rarely, and the best of many is the one
    that happened to miss the crashes. So this is the signed root of the empirical likelihood ratio (Owen, 2001), after
    one more crash is charged to each, at its own size. The crash is as large as the extremes are lopsided, in the
    `market`'s returns or among the strategies, so fat tails on both sides cost little.
    """
    active = np.count_nonzero(returns, axis=0)
    if not active.any():
        return np.full(len(active), -np.inf)
    size = np.abs(returns).sum(axis=0) / np.maximum(active, 1)
    lopsided = -(returns.min(axis=0) + returns.max(axis=0))[active > 0] / size[active > 0]
    of_market = abs(market.min() + market.max()) / np.abs(market[market != 0]).mean() if market.any() else 0.0
    # The less of the time a strategy is in the market, the less likely it is to meet the market's crash.
    crashes = np.maximum(max(np.quantile(lopsided, 0.75), 1), of_market * active / len(returns))
    statistics = np.full(len(active), -np.inf)
    for column in np.flatnonzero(active):
        each = returns[:, column] / size[column]
        statistics[column] = _likelihood_root(each, crashes[column]) / np.sqrt(_persistence(each))
    return statistics


def _likelihood_root(returns: Floats, crash: float) -> float:
    """The log likelihood ratio is the most log growth that any leverage gives. Newton's method finds the leverage."""
    if returns.sum() <= crash:
        return float(min(returns.sum(), 0) / np.sqrt(returns @ returns))
    returns = np.append(returns, -crash)
    low, high, leverage = 0.0, -1 / returns.min(), 0.0
    for _ in range(50):
        slopes = returns / (1 + leverage * returns)
        slope, curvature = slopes.sum(), slopes @ slopes
        if slope**2 < 1e-10 * curvature:
            break
        low, high = (leverage, high) if slope > 0 else (low, leverage)
        leverage += slope / curvature
        if not low < leverage < high:
            leverage = (low + high) / 2
    return float(np.sqrt(max(2 * np.log1p(leverage * returns).sum(), 0)))


def _persistence(returns: Floats) -> float:
    """How many times the variance of a long sum exceeds that of independent steps, as smoothed returns make it do."""
    centred, length = returns - returns.mean(), 2 * round(len(returns) ** (1 / 3))
    totals = np.cumsum(centred)
    sums = totals[length:] - totals[:-length]
    excess = ratio(sums @ sums / len(sums) / length, centred @ centred / len(centred))
    # It counts only beyond its own sampling error, or the noise in it would cost power.
    return excess if excess > 1 + 2 * np.sqrt(4 / 3 * length / len(returns)) else 1.0


def luckiest_statistics(returns: Floats) -> tuple[Floats, int]:
    """As `significance.best_by_luck`, in a time and memory that grow only in step with the number of strategies.

    This is White's reality check on standardised returns. Near-copies of a strategy count as little more than one.
    """
    blocks = _block_sums(returns)
    lengths = np.linalg.norm(blocks, axis=0)
    if np.count_nonzero(lengths) < 2:
        return best_by_luck(returns[:, :1])
    blocks, rng = blocks[:, lengths > 0] / lengths[lengths > 0], np.random.default_rng(0)
    draws = (_draws(blocks, rng) for _ in range(_BATCHES))
    # Each draw's mirror image is as likely, and costs nothing.
    best = [side for each in draws for side in (each.max(axis=1), -each.min(axis=1))]
    return np.sort(np.concatenate(best, dtype=float)), blocks.shape[1]


def best_set(returns: Floats) -> Flags:
    """The strategies whose Sharpe ratio cannot be told from the highest. The truly best is among them 95% of the time.

    These are Hsu's multiple comparisons with the best. Each strategy has a critical value of its own, and they differ
    little, so the largest among some evenly spread strategies serves for all.
    """
    sharpes = sharpe_ratios(returns)
    deviations = returns.std(axis=0, ddof=1)
    blocks = _block_sums(returns, round(len(returns) ** (1 / 3)))
    blocks *= np.divide(1 / len(returns), deviations, out=np.zeros_like(deviations), where=deviations > 0)
    draws, rounding = _draws(blocks, np.random.default_rng(0)), 1e-4 / len(returns) ** 0.5

    def errors(candidate: int) -> Singles:
        return np.asarray(np.maximum(np.linalg.norm(blocks - blocks[:, [candidate]], axis=0), rounding))

    def critical(candidate: int) -> float:
        leads = (draws - draws[:, [candidate]]) / errors(candidate)
        return float(np.quantile(leads.max(axis=1), 1 - SIGNIFICANT))

    candidates = np.argsort(-sharpes)[:: -(-len(sharpes) // _MOST_CANDIDATES)]
    return np.asarray(sharpes.max() - sharpes <= max(map(critical, candidates)) * errors(candidates[0]))


def sharpe_ratios(returns: Floats) -> Floats:
    """A step's mean over its deviation, and zero for a strategy whose return never varies."""
    varies = np.ptp(returns, axis=0) > 0
    means, deviations = returns.mean(axis=0), returns.std(axis=0, ddof=1)
    return np.asarray(np.divide(means, deviations, out=np.zeros(len(varies)), where=varies))


def luckiest_sharpe(sharpes: Floats) -> float:
    """The highest Sharpe ratio to expect of this many trials, as spread out as these, if each is truly zero."""
    if (trials := len(sharpes)) < 2:
        return 0.0
    near, far = special.ndtri([1 - 1 / trials, 1 - 1 / (trials * np.exp(1))])
    return float(sharpes.std(ddof=1) * ((1 - np.euler_gamma) * near + np.euler_gamma * far))


def deflated_sharpe(returns: Floats, hurdle: float) -> float:
    """The confidence that one strategy's true Sharpe ratio is above the hurdle (Bailey and López de Prado, 2014)."""
    sharpe, error = sharpe_per_step(returns)
    return float(special.ndtr((sharpe - hurdle) / error)) if error > 0 else np.nan


def overfitting_probability(returns: Floats) -> float:
    """How often the best strategy in one half of the history is below the median in the other half.

    The halves are every choice of 8 among 16 periods (Bailey, Borwein, López de Prado and Zhu, 2017).
    """
    steps, count = returns.shape
    if count < 2 or steps < 2 * _PERIODS:
        return np.nan
    starts = np.arange(_PERIODS) * steps // _PERIODS
    sums, squares = np.add.reduceat(returns, starts), np.add.reduceat(returns**2, starts)
    subsets = (np.arange(2**_PERIODS)[:, None] >> np.arange(_PERIODS)) % 2 == 1
    halves = subsets[subsets.sum(axis=1) == _PERIODS // 2]

    def merit(periods: Flags) -> Floats:
        """Ranks strategies as the Sharpe ratio does, since their steps are equally many."""
        return np.asarray(periods @ sums / np.sqrt(periods @ squares + 1e-300))

    below = 0.0
    for training in np.array_split(halves, len(halves) // 200):
        later = merit(~training)
        chosen = np.take_along_axis(later, merit(training).argmax(axis=1, keepdims=True), axis=1)
        lead = np.count_nonzero(later < chosen, axis=1) - np.count_nonzero(later > chosen, axis=1)
        below += np.heaviside(-lead, 0.5).sum()
    return float(below / len(halves))


def _block_sums(returns: Floats, least_length: int = 1) -> Singles:
    """Sums of the centred returns over runs of steps. They vary together as the strategies' totals do."""
    count = min(len(returns) // least_length, _MOST_BLOCKS)
    starts = np.arange(count) * len(returns) // count
    sums = np.add.reduceat(returns, starts) - np.outer(np.diff(starts, append=len(returns)), returns.mean(axis=0))
    return np.asarray(sums, np.float32)


def _draws(blocks: Singles, rng: np.random.Generator) -> Singles:
    """Totals that luck could give, a row a draw: the blocks with random normal weights."""
    return rng.standard_normal((_DRAWS_AT_ONCE, len(blocks)), np.float32) @ blocks
