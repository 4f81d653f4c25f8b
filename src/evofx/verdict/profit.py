"""What following each model would have earned, and whether to believe it."""

from dataclasses import asdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.backtest.trading import TradingTerms
from evofx.stats.backtest import Ledger, performance
from evofx.stats.significance import SIGNIFICANT, max_adjusted, mean_test
from evofx.verdict.contest import Contest
from evofx.verdict.verdict import p_text

PROFIT_COLUMNS = (
    *("sharpe", "sharpe_low", "sharpe_high", "total_return", "annual_return", "max_drawdown", "turnover"),
    *("break_even_bp", "profit_p_adjusted"),
)


class Profit(NamedTuple):
    tradable: bool
    text: str


def profit_scores(contest: Contest, terms: TradingTerms) -> pd.DataFrame:
    """One row a model."""
    ledgers = {name: terms.follow(expected) for name, expected in contest.expected.items()}
    earned = {name: asdict(performance(ledger, terms.steps_per_year)) for name, ledger in ledgers.items()}
    p_values = _profit_p_values([ledgers[name] for name in contest.contenders], terms)
    scores = pd.DataFrame.from_dict(earned, orient="index")
    return scores.assign(profit_p_adjusted=pd.Series(p_values, contest.contenders))


def judge_profit(contest: Contest, scores: pd.DataFrame, terms: TradingTerms, *, skill: bool, drift: bool) -> Profit:
    """`drift` says that the skill is no more than the past mean's."""
    ranked, costs = scores.loc[contest.ranked], f"costs of {terms.cost_text}"
    if contest.panel.artefacts:
        return Profit(False, "No profit on such prices counts as tradable.")
    if drift and not terms.has_carry:
        return Profit(False, "It is not tradable as shown: add --rates to see what is left after interest.")
    if skill and ranked.profit_p_adjusted.min() < SIGNIFICANT:
        trader = ranked.sort_values(["profit_p_adjusted", "sharpe"], ascending=[True, False]).iloc[0]
        return Profit(
            True,
            f"It survives {costs}: {trader.name} earned {trader.annual_return:.1%} a year (Sharpe "
            f"{trader.sharpe:.2f}), and would break even at {trader.break_even_bp:.1f} bp.",
        )
    caller = ranked.sort_values("direction_p_value").iloc[0]
    if caller.direction_p_value * len(ranked) < SIGNIFICANT:
        outcome = f"{costs} eat it" if caller.total_return <= 0 else f"its profit after {costs} is no proof"
        return Profit(
            False,
            f"Direction is predictable ({caller.name} got {caller.hit_rate:.1%} of signs right, "
            f"{p_text(caller.direction_p_value)}), but {outcome}: it breaks even at {caller.break_even_bp:.2f} bp.",
        )
    return Profit(False, f"Nothing is shown to be tradable after {costs}.")


def _profit_p_values(ledgers: list[Ledger], terms: TradingTerms) -> Floats:
    """Without interest rates a steady position's gain may be pure carry, so only what timing adds is believed."""
    p_values = _positive([ledger.net for ledger in ledgers])
    if terms.has_carry:
        return p_values
    return np.maximum(p_values, _positive([ledger.net - ledger.position.mean() * terms.returns for ledger in ledgers]))


def _positive(gains: list[Floats]) -> Floats:
    return max_adjusted(np.array(gains).T, np.array([mean_test(each).p_value for each in gains]))
