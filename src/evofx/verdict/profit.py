"""What following each model would have earned, and whether to believe it."""

from dataclasses import asdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from evofx.backtest.trading import TradingTerms
from evofx.stats.backtest import Ledger, performance
from evofx.stats.contests import Bets, information_tests
from evofx.stats.significance import SIGNIFICANT
from evofx.verdict.contest import Contest
from evofx.verdict.verdict import p_text

PROFIT_COLUMNS = (
    *("sharpe", "sharpe_low", "sharpe_high", "total_return", "annual_return", "max_drawdown", "turnover"),
    *("break_even_bp", "profit_p_adjusted"),
)


_FEWEST_YEARS = 3  # with fewer, some year is bound to make most of the profit


class Profit(NamedTuple):
    """`trader` is the model whose profit was judged: the one that luck explains least."""

    tradable: bool
    trader: str
    text: str


def profit_scores(contest: Contest, terms: TradingTerms) -> pd.DataFrame:
    """One row a model. A profit must be above luck twice: in all, and in the part that the forecasts can claim.

    Without interest rates that is what timing added, since a steady position's gain may be interest left unpaid. With
    them it is what was earned on the forecast's own side, since carry alone needs no forecast.
    """
    names, earned, positions = contest.contenders, {}, {}
    gains = np.empty((len(names), len(terms.steps)))
    for name, expected in contest.expected.items():
        positions[name] = terms.positions(name, expected)
        earned[name] = asdict(performance(ledger := terms.trade(positions[name]), terms.steps_per_year))
        if name in names:
            gains[names.index(name)] = ledger.net
    leaning = np.array([positions[name].held.mean() for name in names])
    unseen_crash = np.minimum(0, leaning * (terms.returns.min() + terms.returns.max()))
    in_all = information_tests(Bets(gains.T, terms.steps, unseen_crash)).p_adjusted
    for net, name, lean in zip(gains, names, leaning, strict=True):
        if terms.has_carry:
            net[positions[name].held * terms.on_steps(contest.expected[name]) <= 0] = 0
        else:
            net -= lean * terms.returns
    p_values = np.maximum(in_all, information_tests(Bets(gains.T, terms.steps, 0 * leaning)).p_adjusted)
    scores = pd.DataFrame.from_dict(earned, orient="index")
    return scores.assign(profit_p_adjusted=pd.Series(p_values, contest.contenders))


def judge_profit(contest: Contest, scores: pd.DataFrame, terms: TradingTerms, *, skill: bool, drift: bool) -> Profit:
    """`drift` says that the skill is no more than the past mean's."""
    ranked, costs = scores.loc[contest.ranked], f"costs of {terms.cost_text}"
    best = ranked.sort_values(["profit_p_adjusted", "total_return"], ascending=[True, False], kind="stable").iloc[0]
    trader = str(best.name)
    if contest.panel.artefacts:
        return Profit(False, trader, "No profit on such prices counts as tradable.")
    if drift and not terms.has_carry:
        return Profit(
            False, trader, "It is not tradable as shown: give both interest rates to see what is left after them."
        )
    if skill and best.profit_p_adjusted < SIGNIFICANT:
        text = (
            f"It survives {costs}: {trader} earned {best.annual_return:.1%} a year (Sharpe {best.sharpe:.2f}), "
            f"and its trades would break even at {best.break_even_bp:.1f} bp."
        )
        return Profit(True, trader, text + on_best_year(terms, terms.follow(trader, contest.expected[trader])))
    caller = ranked.sort_values("direction_p_value").iloc[0]
    if not (skill and caller.direction_p_value * len(ranked) < SIGNIFICANT):
        return Profit(False, trader, f"Nothing is shown to be tradable after {costs}.")
    if best.total_return > 0:
        outcome = f"the {best.annual_return:.1%} a year that {trader} earned after {costs} could be luck"
    else:
        outcome = f"{costs} eat it"
    signs = f"{caller.name} got {caller.hit_rate:.1%} of signs right, {p_text(caller.direction_p_value)}"
    return Profit(False, trader, f"Direction is predictable ({signs}), but {outcome}.")


def on_best_year(terms: TradingTerms, ledger: Ledger) -> str:
    earned = pd.Series(ledger.net).groupby(terms.times.year.to_numpy()).sum()
    if len(terms.steps) < _FEWEST_YEARS * terms.steps_per_year or earned.max() <= earned.sum() / 2:
        return ""
    share = "all" if earned.max() >= earned.sum() else f"{earned.max() / earned.sum():.0%}"
    return f" But {share} of that profit was made in one year, {earned.idxmax()}."
