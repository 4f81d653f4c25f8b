"""One verdict on any number of strategies made elsewhere, corrected for them all."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.data import Panel
from evofx.jsonable import jsonable
from evofx.stats.backtest import Performance, growth, performance
from evofx.stats.strategies import (
    best_set,
    deflated_sharpe,
    luckiest_sharpe,
    overfitting_probability,
    sharpe_ratios,
)
from evofx.verdict.outside.strategies.returns import StrategyReturns
from evofx.verdict.outside.strategies.significance import strategy_tests
from evofx.verdict.outside.strategies.wording import StrategyEvidence
from evofx.verdict.verdict import Verdict

MOST_SHOWN = 10


@dataclass(frozen=True)
class Selection:
    """What it means to have picked the highest Sharpe ratio among `count` strategies.

    `best_set` cannot be told from that one. `luck_sharpe` is the highest to expect if none had an edge, and
    `deflated_sharpe` the confidence that the chosen one is truly above it. `overfitting_probability` is how often the
    best in one half of the history is below the median in the other.
    """

    count: int
    best_set: tuple[str, ...]
    luck_sharpe: float
    deflated_sharpe: float
    overfitting_probability: float


@dataclass(frozen=True, eq=False)
class StrategyEvaluation:
    """`scores` has a row a strategy, highest Sharpe ratio first. `returns` are log returns after costs, with a column a
    strategy in that order, and `market` is the series' own; both are indexed by the `time` at which each step ended,
    and the first step began at `start`. `holding_returns` are those of buying one unit and keeping it.
    """

    panel: Panel
    units: str
    scores: pd.DataFrame
    returns: pd.DataFrame
    market: "pd.Series[float]"
    start: pd.Timestamp
    holding_returns: Floats
    holding: Performance
    selection: Selection
    verdict: Verdict
    notices: tuple[str, ...]

    @property
    def series(self) -> str:
        return self.panel.name

    @property
    def test_steps(self) -> int:
        return len(self.returns)

    @property
    def equity(self) -> pd.DataFrame:
        """What one unit of capital grew to, for the strategies at the top of the table and the one in the verdict."""
        shown = self.returns[self.shown].cumsum()
        return pd.DataFrame(1 + growth(shown.to_numpy()), shown.index, shown.columns)

    @property
    def shown(self) -> list[str]:
        return list(dict.fromkeys([*self.scores.index[:MOST_SHOWN], str(self.verdict.best)]))

    def to_dict(self) -> dict[str, Any]:
        fields = {
            "series": self.series,
            "units": self.units,
            "test_steps": self.test_steps,
            "notices": self.notices,
            "models": self.scores.to_dict("index"),
            "buy_and_hold": self.holding,
            "selection": self.selection,
            "verdict": self.verdict,
        }
        converted: dict[str, Any] = jsonable(fields)
        return converted


def judge_strategies(panel: Panel, given: StrategyReturns, units: str) -> StrategyEvaluation:
    net = np.array([ledger.net for ledger in given.ledgers.values()]).T
    earned = [asdict(performance(ledger, given.steps_per_year)) for ledger in given.ledgers.values()]
    scores = pd.DataFrame(earned, pd.Index(list(given.ledgers), name="strategy"))
    if given.terms is None:
        scores[["turnover", "break_even_bp"]] = np.nan
    hurdle = luckiest_sharpe(sharpe_ratios(net)[net.any(axis=0)])
    tests = strategy_tests(panel, given, net)
    scores = scores.assign(
        p_value=tests.p_value,
        p_adjusted=tests.p_adjusted,
        profit_p_adjusted=tests.profit_p_adjusted,
        deflated_sharpe=[deflated_sharpe(each, hurdle) for each in net.T],
        in_best_set=best_set(net),
    ).sort_values("sharpe", ascending=False, kind="stable")
    selection = Selection(
        count=len(scores),
        best_set=tuple(scores.index[scores.in_best_set]),
        luck_sharpe=hurdle * np.sqrt(given.steps_per_year),
        deflated_sharpe=scores.deflated_sharpe.iloc[0],
        overfitting_probability=overfitting_probability(net),
    )
    verdict = StrategyEvidence(panel, given, scores, tests).verdict()
    times = panel.times[given.ends].rename("time")
    unseen = "Only the strategies given here are allowed for. Any that were tried and dropped make luck likelier."
    return StrategyEvaluation(
        panel=panel,
        units=units,
        scores=scores,
        returns=pd.DataFrame(net, times, list(given.ledgers), copy=False)[scores.index],
        market=pd.Series(given.market, times),
        start=panel.times[given.starts[0]],
        holding_returns=given.holding.net,
        holding=performance(given.holding, given.steps_per_year),
        selection=selection,
        verdict=verdict,
        notices=(*(each for each in panel.notices if each not in panel.warnings), *given.notices, unseen),
    )
