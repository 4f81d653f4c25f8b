"""How often `judge` finds a tradable strategy among 200 that have no skill, and how often it finds one that has."""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import signal, stats

import evofx
from benchmarks.planted import as_rate
from benchmarks.tables import print_table
from evofx.arrays import Floats
from evofx.data import align
from evofx.options import settings_of
from evofx.verdict.outside.layout import OutsideTable
from evofx.verdict.outside.strategies.returns import strategy_returns
from evofx.verdict.outside.strategies.significance import strategy_tests

KINDS = {
    "gaussian": "Gaussian returns",
    "fat": "Fat tails and changing volatility",
    "crashes": "One-sided crashes; strategies are long or flat",
    "persistent": "Positions that last for months",
    "drift": "A steady drift; strategies are long or flat",
    "changing drift": "A drift that changes each year; moving-average rules",
    "averages": "Moving-average rules and their opposites",
    "own crashes": "Returns, each with one-sided crashes of its own",
    "closed trades": "Closed trades, with a near target and a far stop",
    "smoothed": "Returns smoothed over five days, with a drift",
}


def skill_free(kind: str, seed: int, days: int = 520, count: int = 200) -> tuple[pd.Series, pd.DataFrame, str]:
    """A rate, correlated strategies that know nothing of its next move, and the units that they come in."""
    rng = np.random.default_rng([seed, list(KINDS).index(kind)])
    moves = rng.normal(size=days)
    if kind == "fat":
        moves = rng.standard_t(4, days) / 2**0.5 * np.exp(signal.lfilter([0.06], [1, -0.98], moves))
    elif kind == "crashes":
        moves = moves / 2 - 10 * ((rng.random(days) < 0.01) - 0.01)
    elif kind in ("drift", "smoothed"):
        moves += 0.15
    elif kind == "changing drift":
        moves += np.repeat(rng.uniform(0, 0.4, days // 261 + 1), 261)[:days]
    rate = 20 * as_rate(0.006 * moves)
    memory = 0.8 if kind in ("gaussian", "fat") else 0.99
    shocks = rng.normal(size=(days, count)) + rng.normal(size=(days, 5)) @ rng.normal(size=(5, count)) / 5**0.5
    signals = signal.lfilter([1], [1, -memory], shocks, axis=0)
    if kind in ("averages", "changing drift"):
        gaps = [rate - rate.ewm(span=span).mean() for span in np.geomspace(2, 400, count // 2)]
        signals = np.column_stack([*gaps, *(-gap for gap in gaps)])
    positions = (signals > 0) * 1.0 if kind in ("crashes", "drift", "smoothed") else np.sign(signals)
    table = pd.DataFrame(positions, rate.index.rename("origin")).add_prefix("s")
    if kind == "own crashes":
        returns = 0.002 * shocks - 0.06 * ((rng.random((days, count)) < 0.01) - 0.01)
    elif kind == "closed trades":
        closed = np.abs(shocks) > 2.3
        returns = closed * np.where(rng.random((days, count)) < 0.05, -0.019, 0.001)
    elif kind == "smoothed":
        returns = signal.lfilter(np.ones(5) / 5, 1, earned(table, rate), axis=0)
    else:
        return rate, table, "positions"
    return rate, pd.DataFrame(np.expm1(returns), rate.index, table.columns), "pnl"


def earned(positions: pd.DataFrame, rate: pd.Series) -> Floats:
    """The log return of each step, before costs."""
    return positions.shift().mul(np.log(rate).diff(), axis="index").fillna(0).to_numpy()


def with_edge(rate: pd.Series, sharpe: float, seed: int) -> pd.Series:
    """Long or short, on the right side just often enough for that yearly Sharpe ratio before costs."""
    moves = np.log(rate).diff().shift(-1).fillna(0)
    right = (
        np.random.default_rng(seed).random(len(rate)) < (1 + sharpe / 261**0.5 * moves.std() / moves.abs().mean()) / 2
    )
    return np.sign(moves) * np.where(right, 1, -1)


def false_alarms(kind: str, sets: int) -> tuple[str, int, int, int]:
    """Of `judge`'s work, this does only the tests, which decide `tradable`."""
    alarms = fooled = 0
    for seed in range(sets):
        rate, table, units = skill_free(kind, seed)
        panel = align(evofx.load(rate))
        dates = pd.DataFrame({"origin" if units == "positions" else "time": table.index})
        given = strategy_returns(panel, OutsideTable(kind, dates, table), settings_of({"cost_bp": 0}), units)
        net = np.array([ledger.net for ledger in given.ledgers.values()]).T
        alarms += strategy_tests(panel, given, net).profit_p_adjusted.min() < 0.05
        fooled += np.nanmin(stats.ttest_1samp(net, 0, alternative="greater").pvalue) < 0.05 / table.shape[1]
    return KINDS[kind], sets, alarms, fooled


def discoveries(sets: int) -> Iterator[tuple[str, float, int, int]]:
    for kind, sharpe in (("gaussian", 1.0), ("gaussian", 1.5), ("gaussian", 2.0), ("fat", 2.0)):
        found = 0
        for seed in range(sets):
            rate, table, units = skill_free(kind, seed, days=2600)
            verdict = evofx.judge(rate, table.assign(s0=with_edge(rate, sharpe, seed)), units=units, cost_bp=0).verdict
            found += bool(verdict.tradable and verdict.best == "s0")
        yield KINDS[kind], sharpe, sets, found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=400, help="of each kind")
    sets = parser.parse_args().sets
    print_table(["no skill", "sets", "tradable", "by a t-test"], (false_alarms(kind, sets) for kind in KINDS))
    print_table(["one has skill", "its true Sharpe ratio", "sets", "found"], discoveries(max(sets // 10, 1)))


if __name__ == "__main__":
    main()
