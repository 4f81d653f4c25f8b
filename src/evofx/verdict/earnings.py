"""What models or strategies earned, as a report shows it: who led, each account's path and its worst fall."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.backtest.statements import worst_drawdown
from evofx.backtest.trading import HOLDING
from evofx.stats.backtest import Performance, drawdown, growth

_MOST_SHOWN = 12
_SAME_ACCOUNT = ["total_return", "max_drawdown", "sharpe"]
_LARGEST_PLAIN_GROWTH = np.log(20)


@dataclass(frozen=True, eq=False)
class Earnings:
    """Of those that traded, the best earner first, and of holding, which is last.

    `scores` has a row each, with the times of the `peak` and `trough` of its worst drawdown, and when it `recovered`.
    The other tables have a column each. `returns` are cumulative, and `in_logs` if they would dwarf each other.
    `traded` and `gained` count all the contestants, of which only the leading ones are shown. The `idle` never traded.
    `twins` are groups whose accounts are the same throughout.
    """

    scores: pd.DataFrame
    returns: pd.DataFrame
    drawdowns: pd.DataFrame
    years: pd.DataFrame
    in_logs: bool
    traded: int
    gained: int
    idle: tuple[str, ...]
    twins: list[list[str]]

    @classmethod
    def of(
        cls,
        scores: pd.DataFrame,
        holding: Performance,
        net_of: Callable[[str], Floats],
        times: pd.DatetimeIndex,
        judged: str | None,
    ) -> Self:
        """`net_of` gives each step's log return. `times` are the start, and then the end of each step."""
        idle = (scores.total_return == 0) & (scores.max_drawdown == 0)
        ranked = scores[~idle].sort_values("total_return", ascending=False, kind="stable")
        leading = ranked.index.drop([judged], errors="ignore")[: _MOST_SHOWN - (judged in ranked.index)]
        shown = pd.concat([ranked[ranked.index.isin([*leading, judged])], pd.DataFrame(vars(holding), [HOLDING])])
        wealth, falls = np.empty((2, len(shown), len(times)))
        worst = []
        for row, name in enumerate(shown.index):
            net = np.append(0.0, net_of(name))
            wealth[row], falls[row] = np.cumsum(net), -drawdown(net)
            worst.append(worst_drawdown(net[1:], times))
        year_ends = np.flatnonzero(np.diff(times[1:].year, append=0)) + 1
        years = growth(np.diff(wealth[:, year_ends], prepend=0))
        if not (in_logs := bool(max(wealth.max(), -wealth.min()) > _LARGEST_PLAIN_GROWTH)):
            np.expm1(wealth, out=wealth)
        returns, drawdowns = (pd.DataFrame(each.T, times, shown.index, copy=False) for each in (wealth, falls))
        return cls(
            scores=shown.join(pd.DataFrame(worst, shown.index).drop(columns="depth")),
            returns=returns,
            drawdowns=drawdowns,
            years=pd.DataFrame(years.T, times[year_ends].year, shown.index),
            in_logs=in_logs,
            traded=len(ranked),
            gained=int((ranked.total_return > 0).sum()),
            idle=tuple(scores.index[idle]),
            twins=[list(same.index) for _, same in shown.groupby(_SAME_ACCOUNT, sort=False) if len(same) > 1],
        )

    @property
    def best(self) -> str | None:
        """The one that earned most, or lost least."""
        return str(self.scores.index[0]) if self.traded else None
