"""Daily rates with a known amount of predictability, or none.

`python -m benchmarks.planted RULE SEED > rate.csv` writes one. Returns have GARCH volatility and Student t shocks,
and the rule explains 6.25% of their variance. `index` is an outside series, known with the rate of its row. `oracle`
is the true expected log return into its row: for scoring, never an input.
"""

import sys
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np
import pandas as pd

from evofx.arrays import Floats

Rule = Callable[[Sequence[float], Sequence[float]], float]
"""From the past standardised returns of the rate (z) and the index (x) to a number of mean 0 and variance about 1."""

TUNING_RULES: dict[str, Rule] = {
    "linear": lambda z, x: z[-1],
    "size": lambda z, x: (min(abs(z[-1]), 3) - 0.76) / 0.6,
    "parity": lambda z, x: np.sign(z[-1]) * np.sign(z[-2]),
    "bump": lambda z, x: (np.exp(-(x[-1] ** 2)) - 0.577) / 0.337,
}
# Defaults were also tuned on these, and on a few more of the same kinds.
HARDER_RULES: dict[str, Rule] = {
    "product": lambda z, x: np.prod(np.clip(z[-2:], -2, 2)) / 0.85,
    "threshold": lambda z, x: -z[-1] * (abs(z[-1]) > 1) / 0.88,
    "streak": lambda z, x: -2 * np.sign(z[-1]) * (abs(sum(np.sign(z[-3:]))) == 3),
    "hysteresis": lambda z, x: reduce(lambda state, move: np.tanh(1.8 * state + move), z[-25:], 0.0) / 0.85,
}
# No default was chosen by its score on these.
FRESH_RULES: dict[str, Rule] = {
    "echo": lambda z, x: -z[-4],
    "vote": lambda z, x: np.sign(sum(np.sign(z[-5:]))),
    "far-parity": lambda z, x: np.sign(z[-2]) * np.sign(z[-5]),
    "gate": lambda z, x: np.sign(x[-1]) * z[-1],
    "wave": lambda z, x: np.sin(2 * x[-2]) / 0.707,
    "two-causes": lambda z, x: (x[-1] - z[-3]) / 1.414,
    "latch": lambda z, x: next((np.sign(past) for past in reversed(z[-30:]) if abs(past) > 1), 0.0),
}
RULES: dict[str, Rule] = {"noise": lambda z, x: 0.0} | TUNING_RULES | HARDER_RULES | FRESH_RULES
NOISES = ("gaussian", "garch", "jumps", "skew", "zeros")


def planted(rule: Rule, seed: int, days: int = 4000, strength: float = 0.25) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    outside, shocks = rng.normal(size=days), rng.standard_t(7, days) / np.sqrt(7 / 5)
    z, x, variance, returns, oracle = [0.0] * 30, [0.0] * 30, 1.0, np.empty(days), np.empty(days)
    for day in range(days):
        mean = strength * rule(z, x)
        z.append(mean + np.sqrt(1 - strength**2) * shocks[day])
        x.append(outside[day])
        returns[day], oracle[day] = 0.006 * np.sqrt(variance) * np.array([z[-1], mean])
        variance = 0.01 + variance * (0.04 * z[-1] ** 2 + 0.95)
    return as_rate(returns).to_frame().assign(index=1000 * np.exp(0.01 * outside.cumsum()), oracle=oracle)


def skill_free(kind: str, seed: int, days: int) -> pd.Series:
    """A rate whose log returns have a mean of zero whatever came before."""
    rng = np.random.default_rng([seed, NOISES.index(kind)])
    if kind == "garch":
        return planted(RULES["noise"], int(rng.integers(2**32)), days).rate
    shocks = rng.normal(size=days)
    if kind == "jumps":
        shocks += 8 * rng.normal(size=days) * (rng.random(days) < 0.01)
    elif kind == "skew":
        shocks = (4 - rng.gamma(4, size=days)) / 2
    elif kind == "zeros":
        shocks *= rng.random(days) < 0.4
    return as_rate(0.006 * shocks)


def as_rate(returns: Floats) -> pd.Series:
    dates = pd.bdate_range("2005-01-03", periods=len(returns), name="date")
    return pd.Series(1.2 * np.exp(returns.cumsum()), index=dates, name="rate")


if __name__ == "__main__":
    planted(RULES[sys.argv[1]], int(sys.argv[2])).to_csv(sys.stdout)
