"""A ledger as a trader reads it: trade by trade, year by year, and its worst drawdown."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.typing import NaTType

from evofx.arrays import Floats
from evofx.backtest.positions import Positions
from evofx.backtest.trading import TradingTerms
from evofx.stats.backtest import Ledger, drawdown, growth, performance

Statement = Callable[[TradingTerms, Ledger], pd.DataFrame]


class Drawdown(NamedTuple):
    """The share of capital lost from a `peak` to a `trough`, and when that was `recovered`. NaT is never."""

    depth: float
    peak: pd.Timestamp | NaTType
    trough: pd.Timestamp | NaTType
    recovered: pd.Timestamp | NaTType = pd.NaT


def stacked(statement: Statement, terms: TradingTerms, positions: Mapping[str, Positions]) -> pd.DataFrame:
    """One table for them all, with each one's name in a first column, `model`."""
    tables = {name: statement(terms, terms.trade(each)) for name, each in positions.items()}
    return pd.concat(tables, names=["model"]).reset_index("model").reset_index(drop=True)


def trades(terms: TradingTerms, ledger: Ledger) -> pd.DataFrame:
    """A trade lasts while the position keeps its side. One that is still open is valued at the last price.

    `opened` and `closed` are the origins of the two orders, and `entry` and `exit` the prices that they were filled at.
    `gross`, `carry` and `costs` are log returns on capital, and `return` is what they come to, as a fraction.
    """
    held, count = ledger.position, len(ledger.position)
    turns = np.flatnonzero(np.diff(np.sign(held), prepend=0.0))
    ends = np.append(turns[1:], count)[: len(turns)]
    # The step of a turn starts the new trade, but its gap and the cost of closing belong to the old one.
    closing = np.zeros(count + 1)
    closing[turns] = np.append(0.0, held)[turns]
    last_gap, last_cost = closing * np.append(terms.gaps, 0), np.abs(closing) * np.append(terms.cost, 0)

    def over_trade(values: Floats, handed_back: Floats) -> Floats:
        totals = np.append(0.0, np.cumsum(values)) + handed_back
        summed: Floats = totals[ends] - totals[turns]
        return summed

    gross, costs = over_trade(ledger.spot, last_gap), over_trade(ledger.costs, last_cost)
    carry = over_trade(ledger.carry, np.zeros(count + 1))
    rows = np.append(terms.steps, terms.steps[-1] + 1)
    fills = terms.panel.prices[rows] * np.exp(np.append(terms.gaps, 0))
    table: dict[str, Any] = {
        "side": np.where(held[turns] > 0, "long", "short"),
        "size": np.maximum.reduceat(np.abs(held), turns),
        "opened": terms.panel.times[rows[turns]],
        "closed": terms.panel.times[rows[ends]].where(ends < count),
        "steps": ends - turns,
        "entry": fills[turns],
        "exit": fills[ends],
        "gross": gross,
        "carry": carry,
        "costs": costs,
        "return": growth(gross + carry - costs),
    }
    return pd.DataFrame({name: values[held[turns] != 0] for name, values in table.items()})


def years(terms: TradingTerms, ledger: Ledger) -> pd.DataFrame:
    """Each step counts in the year in which it ends. `return` is after costs and carry, and is not annualised."""
    calendar, firsts, counts = np.unique(terms.times.year, return_index=True, return_counts=True)
    opened = (np.diff(np.sign(ledger.position), prepend=0.0) != 0) & (ledger.position != 0)
    parts = [slice(first, first + count) for first, count in zip(firsts, counts, strict=True)]
    earned = [performance(ledger[part], terms.steps_per_year) for part in parts]
    return pd.DataFrame(
        {
            "year": calendar,
            "steps": counts,
            "trades": [opened[part].sum() for part in parts],
            "return": [each.total_return for each in earned],
            "sharpe": [each.sharpe for each in earned],
            "max_drawdown": [each.max_drawdown for each in earned],
        }
    )


def worst_drawdown(net: Floats, times: pd.DatetimeIndex) -> Drawdown:
    """`times` are the start, and then the end of each step."""
    lost = np.append(0.0, drawdown(net))
    trough, level = int(lost.argmax()), np.flatnonzero(lost <= 0)
    moments = level[level <= trough][-1], trough, *level[level > trough][:1]
    return Drawdown(float(lost[trough]) + 0.0, *(times[at] if lost[trough] > 0 else pd.NaT for at in moments))
