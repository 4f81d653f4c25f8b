"""From a file's positions, returns or account values to what each strategy earned in each step."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from evofx.arrays import Floats, Integers
from evofx.backtest.positions import Positions
from evofx.backtest.splits import FEWEST_TEST_STEPS
from evofx.backtest.trading import TradingTerms
from evofx.data import Panel
from evofx.data.steps import measure_step, steps_per_year
from evofx.errors import InputError
from evofx.options import Settings, flag
from evofx.stats.backtest import Ledger, trade
from evofx.verdict.outside.dates import is_coarser, locate, matching_notices, require_no_finer, too_little_data
from evofx.verdict.outside.layout import OutsideTable
from evofx.verdict.outside.strategies.columns import strategy_columns

STRATEGY_UNITS = ("positions", "pnl", "equity")
_MOST_LEVERAGE = 50
_MOST_VOLATILITY = 1.5  # a year; returns in percent come out a hundred times too large
_RUIN = 1e-6  # the share of an account that is left when it has lost everything, so that its log is finite


@dataclass(frozen=True, eq=False)
class StrategyReturns:
    """Each strategy's ledger, over steps that run from the panel's rows `starts` to its rows `ends`.

    `market` is the series' log return in each step. `terms` is None unless the strategies came as positions: returns
    and account values are taken as they are, and their ledgers hold one unit of the account at no cost.
    """

    ledgers: dict[str, Ledger]
    holding: Ledger
    starts: Integers
    ends: Integers
    market: Floats
    steps_per_year: float
    terms: TradingTerms | None
    notices: tuple[str, ...]


def strategy_returns(panel: Panel, given: OutsideTable, settings: Settings, units: str) -> StrategyReturns:
    if units == "positions":
        return _from_positions(panel, given, settings)
    if costs := [key for key in ("cost_bp", "cost_pips") if settings.get(key)] + ["rates"] * (panel.rates is not None):
        raise InputError(
            f"{flag(costs[0])} needs --as positions, since {units} does not show what was traded. Charge costs and "
            "interest in the backtester, or judge the positions."
        )
    return _from_results(panel, given, units)


def _from_positions(panel: Panel, given: OutsideTable, settings: Settings) -> StrategyReturns:
    stamps, until = _position_dates(panel, given), given.stamps("time")
    taken, exact = locate(panel, stamps)
    values, notices = strategy_columns(panel, given, "position", taken)
    if len(too_large := values.columns[values.abs().max() > _MOST_LEVERAGE]):
        raise InputError(
            f"{too_large[0]} has a position of {values[too_large[0]].abs().max():,.6g}. A position is a signed share "
            "of the capital, such as 1, -0.5 or 0, not a percentage or an amount. For account values, use --as equity."
        )
    starts = np.flatnonzero(~np.isnan(panel.returns[1:]))
    closed = np.append(np.full(len(taken) - 1, len(panel.times)), taken[-1] + 1)
    closed = closed if until is None else locate(panel, until)[0]
    steps = np.flatnonzero((starts >= taken[0]) & (starts < closed[-1]))
    _require_enough(panel, given, len(steps))
    starts, latest = starts[steps], np.searchsorted(taken, starts[steps], side="right") - 1
    held = values.ffill().fillna(0).to_numpy(float)[latest].T * (starts < closed[latest])
    terms = TradingTerms.of(panel, starts, settings)
    ledgers = {
        name: terms.trade(Positions(each))
        for name, each in zip(values.columns, np.ascontiguousarray(held), strict=True)
    }
    if carried := np.count_nonzero(taken[latest] != starts) + _gaps(values):
        notices.append(f"Where a date or a cell is missing ({carried:,} times), the position before it is kept.")
    if delayed := np.count_nonzero(~exact & (taken > 0) & (taken < len(panel.times))):
        notices.append(f"Positions dated when {panel.name} has no price ({delayed:,}) are taken at its next price.")
    notices += [terms.notice, *matching_notices(panel, stamps, "positions")]
    market = panel.returns[starts + 1]
    return StrategyReturns(ledgers, terms.hold(), starts, starts + 1, market, panel.steps_per_year, terms, (*notices,))


def _position_dates(panel: Panel, given: OutsideTable) -> pd.DatetimeIndex:
    """When each position was taken. Dates that might be earlier than what the position knew are refused."""
    if (stamps := given.stamps("origin")) is None:
        raise InputError(
            f"The dates of {given.title} are headed `time`, which would let each position earn the move up to its own "
            "date. Head them `origin` if each position was taken at that row's price. If it was held up to that price, "
            "also move the positions one row earlier."
        )
    require_no_finer(panel, stamps, "positions")
    if "time" not in given.dates and is_coarser(panel, stamps):
        raise InputError(
            f"The positions are {measure_step(stamps)} apart, and a step of {panel.name} is {panel.spacing}. One that "
            "is dated by the start of a longer bar would know how that bar ends. Sample the prices to match, as "
            "--every does, or give a position for every step."
        )
    return stamps


def _from_results(panel: Panel, given: OutsideTable, units: str) -> StrategyReturns:
    """Rows between two prices are compounded into the step that ends at the later one, so no loss is dropped."""
    dated_by = "time" if "time" in given.dates else "origin"
    ends, exact = locate(panel, stamps := pd.DatetimeIndex(given.dates[dated_by]))
    values, notices = strategy_columns(panel, given, units, ends)
    gap = max(1, int(np.median(np.diff(ends)))) if len(ends) > 1 else 1
    if units == "pnl" and dated_by == "origin":
        ends = np.append(ends[1:], ends[-1] + gap)
    gains = _account_growth(values) if units == "equity" else _log_returns(values, stamps)
    begun = np.logical_or.accumulate(~np.isnan(gains).all(axis=1))
    inside = (exact | (ends > 0)) & (ends < len(panel.times))
    ends, firsts = np.unique(ends[begun & inside], return_index=True)
    _require_enough(panel, given, len(ends))
    gains = np.add.reduceat(np.nan_to_num(gains[begun & inside]), firsts)
    starts = np.append(max(ends[0] - gap, 0), ends[:-1])
    path, times = np.cumsum(np.nan_to_num(panel.returns)), panel.times[ends]
    market, unit = path[ends] - path[starts], np.ones(len(ends))
    ledgers = {
        name: trade(unit, each, 0.0) for name, each in zip(values.columns, np.ascontiguousarray(gains.T), strict=True)
    }
    if outside := np.count_nonzero(~inside):
        notices.append(f"Rows left out, for lying outside the period of {panel.name}: {outside:,}.")
    if gaps := _gaps(values):
        notices.append(f"Where a cell is empty ({gaps:,} times), the account is taken to stand still.")
    notices.append(
        "The results are taken as given: evofx cannot see whether they include costs, interest and open trades."
    )
    frequency = steps_per_year(times, measure_step(times))
    return StrategyReturns(ledgers, trade(unit, market, 0.0), starts, ends, market, frequency, None, (*notices,))


def _account_growth(equity: pd.DataFrame) -> Floats:
    """Log returns. An account that reaches zero is ruined, and one that comes back from there was no account."""
    values, opening = equity.ffill().to_numpy(float), equity.bfill().to_numpy(float)[0]
    ruined = np.logical_or.accumulate(values <= 0)
    if (odd := (ruined & (values > 0)).any(axis=0) | (opening <= 0)).any():
        raise InputError(
            f"{equity.columns[odd][0]} starts at or returns from zero or less, so it is no account value. If it is a "
            "running profit, add the starting capital to it. If it holds each step's return, use --as pnl."
        )
    return np.diff(np.log(np.where(ruined, _RUIN * opening, values)), axis=0, prepend=np.nan)


def _log_returns(pnl: pd.DataFrame, stamps: pd.DatetimeIndex) -> Floats:
    """Percentages and amounts of money show by being far too large, and running totals by hardly changing."""
    values = pnl.to_numpy(float)
    bounded = np.nan_to_num(values).clip(-1, 1)
    volatility = np.sqrt(np.mean(bounded**2, axis=0) * steps_per_year(stamps, measure_step(stamps)))
    running = np.diff(bounded, axis=0, prepend=bounded[:1]).var(axis=0) < 0.1 * bounded.var(axis=0) - 1e-12
    if (odd := (volatility > _MOST_VOLATILITY) | ((values < -1).sum(axis=0) > 1) | running).mean() >= 0.25:
        name = pnl.columns[odd][0]
        raise InputError(
            f"{name} reaches {pnl[name].abs().max():,.4g}, and does not look like each step's return as a fraction of "
            "the capital, such as 0.002 for 0.2%. Divide percentages by 100 and amounts by the capital. For a running "
            "total, give the account's value with --as equity."
        )
    return np.asarray(np.log(np.maximum(1 + values, _RUIN)))


def _gaps(values: pd.DataFrame) -> int:
    """Empty cells, other than those before a strategy begins."""
    empty = values.isna().to_numpy()
    return int((empty & np.logical_or.accumulate(~empty)).sum())


def _require_enough(panel: Panel, given: OutsideTable, steps: int) -> None:
    if steps < FEWEST_TEST_STEPS:
        raise too_little_data(panel, f"the {len(given):,} rows cover {steps:,} steps of the series")
