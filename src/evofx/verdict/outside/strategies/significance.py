"""Whether any strategy shows skill or a profit that luck, a drift or a look-ahead does not explain."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import special

from evofx.arrays import Floats
from evofx.data import Panel
from evofx.stats.significance import SIGNIFICANT, adjusted_by, mean_test
from evofx.stats.strategies import luckiest_statistics, profit_statistics
from evofx.verdict.outside.strategies.returns import StrategyReturns

_POWER = 0.8
_CLEAR_DRIFT = 2  # standard errors
_MARGIN = 1.1  # or the crumbs that rounding and compounding leave of a steady position could pass for timing
_DELAYS = (5, 20, 60, 250)  # steps
_SHORTEST_YEAR = 50  # steps, to take an average position over
_SURE, _BEYOND_SKILL = 0.9, 0.75  # shares of next moves that are called right


@dataclass(frozen=True, eq=False)
class StrategyTests:
    """The p-values, an entry a strategy, are of skill (a gain before costs), alone and corrected, and of profit.

    `drift` says that there is skill, but no more than the series' steady drift gives. `at_rollover` is the log return
    of each strategy that did not count. `detectable_sharpe` is the true ratio that would be found four times in five.
    `foresight` is a strategy whose positions know their own return, with the share of moves that it called right.
    """

    p_value: Floats
    p_adjusted: Floats
    profit_p_adjusted: Floats
    drift: bool
    at_rollover: Floats
    detectable_sharpe: float
    foresight: tuple[str, float] | None


def strategy_tests(panel: Panel, given: StrategyReturns, net: Floats) -> StrategyTests:
    """Without interest rates, what a steady position earned may be interest that a real trader would have paid, so
    profit must also show in the timing. Moves into and out of the rollover, where nobody can deal, earn nothing.
    """

    def corrected(gains: Floats, luck: tuple[Floats, int]) -> Floats:
        return adjusted_by(*luck, special.ndtr(-profit_statistics(gains, given.market)))

    dealable = ~(panel.rollover[given.starts] | panel.rollover[given.ends]) | (given.ends - given.starts > 1)
    held, gross = None, net
    if given.terms:
        held = np.array([ledger.position for ledger in given.ledgers.values()]).T
        gross = held * (given.market + given.terms.long_carry)[:, None]
    costs, at_rollover = gross - net, gross[~dealable].sum(axis=0)
    gross, market = gross * dealable[:, None], given.market * dealable
    luck, alone = luckiest_statistics(gross), special.ndtr(-profit_statistics(gross, given.market))
    skill = timing = adjusted_by(*luck, alone)
    profit = np.maximum(skill, corrected(net, luck)) if given.terms else skill
    drifts = abs(mean_test(market).statistic) > _CLEAR_DRIFT
    if given.terms and given.terms.has_carry:
        profit = np.maximum(profit, corrected(gross - costs, luck))
    else:
        for earned in _from_drift(given, gross, held, market, drifts):
            beyond = gross - _MARGIN * earned
            beyond_luck = luckiest_statistics(beyond)
            profit = np.maximum(profit, corrected(beyond - costs, beyond_luck))
            timing = np.maximum(timing, corrected(beyond, beyond_luck)) if drifts else timing
    needed = np.quantile(luck[0], 1 - SIGNIFICANT) + special.ndtri(_POWER)
    return StrategyTests(
        p_value=alone,
        p_adjusted=skill,
        profit_p_adjusted=profit,
        drift=bool(skill.min() < SIGNIFICANT <= min(timing.min(), profit.min())),
        at_rollover=at_rollover,
        detectable_sharpe=float(needed * np.sqrt(given.steps_per_year / len(net))),
        foresight=_foresight(given, market),
    )


def _from_drift(
    given: StrategyReturns, gross: Floats, held: Floats | None, market: Floats, drifts: bool
) -> Iterator[Floats]:
    """Each way to reckon what the strategies earned by merely being in the market. A clear drift calls for more."""
    yield _from_average_position(gross, held, market, 1)
    if drifts and (years := round(len(market) / max(given.steps_per_year, _SHORTEST_YEAR))) > 1:
        yield _from_average_position(gross, held, market, years)  # interest rates change, and with them the drift
    if drifts and held is None:
        # Smoothed returns and closed trades book a move long after it came, so the largest estimate is taken.
        moves = market - market.mean()
        delays = [delay for delay in _DELAYS if delay <= max(len(market) / 8, _DELAYS[0])]
        recent = np.array([np.convolve(moves, np.ones(delay + 2))[1 : len(moves) + 1] for delay in delays])
        positions = recent @ (gross - gross.mean(axis=0)) / (moves @ moves)
        yield (positions * market.mean()).max(axis=0)


def _from_average_position(gross: Floats, held: Floats | None, market: Floats, periods: int) -> Floats:
    """What each strategy's average position, in each of so many periods, earned in each step.

    Returns alone do not state that position, so it is estimated. Their clock may differ from the series', so the steps
    before and after count too, and each step weighs by the size of its move, since by squares one crash would rule.
    """
    earned, moves = np.empty_like(gross), np.column_stack([np.roll(market, lag) for lag in (-1, 0, 1)])
    for start, end in pairwise(np.arange(periods + 1) * len(market) // periods):
        rows = slice(start, end)
        if held is None:
            signs = np.sign(moves[rows] - np.median(market[rows]))
            signs -= signs.mean(axis=0)
            earned[rows] = moves[rows] @ np.linalg.lstsq(signs.T @ moves[rows], signs.T @ gross[rows], rcond=None)[0]
        else:
            earned[rows] = np.outer(market[rows], held[rows].mean(axis=0))
    return earned


def _foresight(given: StrategyReturns, market: Floats) -> tuple[str, float] | None:
    """A strategy that is nearly always right about the next move, in its trades or in its positions, and how often."""
    rises, falls = int(np.sum(market > 0)), int(np.sum(market < 0))
    possible = max(_BEYOND_SKILL, max(rises, falls) / max(rises + falls, 1))  # a crawling peg is easy to call
    for name, ledger in given.ledgers.items() if given.terms else ():
        for calls in (np.diff(ledger.position, prepend=0.0) * market, ledger.position * market):
            right, made = np.count_nonzero(calls > 0), np.count_nonzero(calls)
            if right > _SURE * made and special.bdtrc(right - 1, made, possible) * len(given.ledgers) < SIGNIFICANT:
                return name, right / made
    return None
