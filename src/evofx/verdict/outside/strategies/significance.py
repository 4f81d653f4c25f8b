"""Whether any strategy shows skill or a profit that luck, a drift or a look-ahead does not explain."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from evofx.arrays import Flags, Floats
from evofx.data import Panel
from evofx.stats.significance import SIGNIFICANT, adjusted_by
from evofx.stats.strategies import luckiest_statistics, profit_statistics
from evofx.verdict.outside.strategies.returns import StrategyReturns

_POWER = 0.8
_SURE, _BEYOND_SKILL = 0.9, 0.75  # shares of next moves that are called right


@dataclass(frozen=True, eq=False)
class StrategyTests:
    """The p-values, an entry a strategy, are of skill (a gain before costs), alone and corrected, and of profit.

    `beats_drift` says that some skill goes beyond what its average position earned. `detectable_sharpe` is the
    true ratio that would be found four times in five. `foresight` is a strategy whose positions know their own return,
    with the share of moves that it called right.
    """

    p_value: Floats
    p_adjusted: Floats
    profit_p_adjusted: Floats
    beats_drift: bool
    detectable_sharpe: float
    foresight: tuple[str, float] | None


def strategy_tests(panel: Panel, given: StrategyReturns, net: Floats) -> StrategyTests:
    """Without interest rates, what a steady position earned may be interest that a real trader would have paid, so
    profit must also show in the timing. Moves into and out of the rollover, where nobody can deal, earn nothing.
    """

    def p_values(gains: Floats) -> Floats:
        return np.asarray(special.ndtr(-profit_statistics(gains, given.market)))

    dealable = ~(panel.rollover[given.starts] | panel.rollover[given.ends]) | (given.ends - given.starts > 1)
    costs = np.array([ledger.costs for ledger in given.ledgers.values()]).T
    gross = (net + costs) * dealable[:, None]
    luck, alone = luckiest_statistics(gross), p_values(gross)
    skill = adjusted_by(*luck, alone)
    timing, timing_luck = gross, luck
    if not (given.terms and given.terms.has_carry):
        timing = gross - _from_drift(given, gross, dealable)
        timing_luck = luckiest_statistics(timing)
    profit = np.maximum(skill, adjusted_by(*timing_luck, p_values(timing - costs)))
    if given.terms:
        profit = np.maximum(profit, adjusted_by(*luck, p_values(net)))
    beats_drift = skill.min() < SIGNIFICANT and adjusted_by(*timing_luck, p_values(timing)).min() < SIGNIFICANT
    needed = np.quantile(luck[0], 1 - SIGNIFICANT) + special.ndtri(_POWER)
    detectable = float(needed * np.sqrt(given.steps_per_year / len(net)))
    return StrategyTests(alone, skill, profit, bool(beats_drift), detectable, _foresight(given))


def _from_drift(given: StrategyReturns, gross: Floats, dealable: Flags) -> Floats:
    """What each strategy's average position earned in each step.

    Returns alone do not state that position, so it is estimated. Their clock may differ from the series', so the steps
    before and after count too, and each step weighs by the size of its move, since by squares one crash would rule.
    """
    if given.terms is not None:
        return np.outer(given.market * dealable, [ledger.position.mean() for ledger in given.ledgers.values()])
    moves = np.column_stack([np.roll(given.market * dealable, lag) for lag in (-1, 0, 1)])
    signs = np.sign(moves - np.median(given.market))
    signs -= signs.mean(axis=0)
    return np.asarray(moves @ np.linalg.lstsq(signs.T @ moves, signs.T @ gross, rcond=None)[0])


def _foresight(given: StrategyReturns) -> tuple[str, float] | None:
    """A strategy that is nearly always right about the next move, in its trades or in its positions, and how often."""
    rises, falls = np.count_nonzero(given.market > 0), np.count_nonzero(given.market < 0)
    possible = max(_BEYOND_SKILL, max(rises, falls) / max(rises + falls, 1))  # a crawling peg is easy to call
    for name, ledger in given.ledgers.items() if given.terms else ():
        for calls in (np.diff(ledger.position, prepend=0.0) * given.market, ledger.position * given.market):
            right, made = np.count_nonzero(calls > 0), np.count_nonzero(calls)
            if right > _SURE * made and special.bdtrc(right - 1, made, possible) * len(given.ledgers) < SIGNIFICANT:
                return name, right / made
    return None
