"""Daily rates with a known amount of predictability, or none.

`python -m benchmarks.planted RULE SEED > rate.csv` writes one, where RULE names a fixed rule or a family to draw one
from. Returns have GARCH volatility and Student t shocks, and the rule explains 6.25% of their variance. `index` is an
outside series, known with the rate of its row. `oracle` is the true expected log return into its row: for scoring,
never an input.
"""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.stats.smoothing import decayed_sum

Rule = Callable[[Sequence[float], Sequence[float]], float]
"""From the past standardised returns of the rate (z) and the index (x) to a number of mean 0 and variance about 1."""

RULES: dict[str, Rule] = {
    "noise": lambda z, x: 0.0,
    "linear": lambda z, x: z[-1],
    "echo": lambda z, x: -z[-4],
    "size": lambda z, x: (min(abs(z[-1]), 3) - 0.76) / 0.6,
    "parity": lambda z, x: np.sign(z[-1]) * np.sign(z[-2]),
    "product": lambda z, x: np.prod(np.clip(z[-2:], -2, 2)) / 0.85,
    "bump": lambda z, x: (np.exp(-(x[-1] ** 2)) - 0.577) / 0.337,
}
NOISES = ("gaussian", "garch", "jumps", "skew", "zeros")
DAYS, _WARM_UP = 4000, 30


def tanh_network(rng: np.random.Generator) -> Rule:
    """Four units on three of the last five moves of the rate and the index."""
    picks = [divmod(pick, 5) for pick in rng.choice(10, 3, replace=False)]
    into, bias, out = rng.normal(size=(4, 3)), rng.normal(size=4), rng.normal(size=4)
    return lambda z, x: out @ np.tanh(into @ [(z, x)[series][-1 - back] for series, back in picks] + bias)


def wiggly_curve(rng: np.random.Generator) -> Rule:
    """A sum of three sines of one of the last three moves of the rate or the index."""
    series, back = divmod(rng.integers(6), 3)
    size, frequency, phase = rng.normal(size=3), rng.uniform(1, 5, 3), rng.uniform(0, 2 * np.pi, 3)
    return lambda z, x: size @ np.sin(frequency * (z, x)[series][-1 - back] + phase)


def recurrent_network(rng: np.random.Generator) -> Rule:
    """Three units that feed each other, driven by the rate's moves and, in half of the draws, by the index's."""
    into, bias, out = rng.normal(size=(3, 2)) * [1, rng.integers(2)], 0.5 * rng.normal(size=3), rng.normal(size=3)
    feedback = 0.8 * rng.normal(size=(3, 3))
    return _remembering(np.zeros(3), lambda h, z, x: np.tanh(feedback @ h + into @ (z, x) + bias), lambda h: out @ h)


def automaton(rng: np.random.Generator) -> Rule:
    """Three to six states, all within reach of each other. Each rise or fall moves it, and each state has a call."""
    states = int(rng.integers(3, 7))
    while True:
        moves, calls = rng.integers(states, size=(states, 2)), rng.choice([-1.0, 1.0], states)
        steps = np.eye(states) + np.eye(states)[moves].sum(axis=1)
        if np.linalg.matrix_power(steps, states).all() and np.ptp(calls):
            break
    return _remembering(0, lambda state, z, x: moves[state, int(z > 0)], lambda state: calls[state])


def changing(rng: np.random.Generator) -> Rule:
    """One rule of the other families gives way to another, midway through the days that are forecast."""
    before, after = (drawn(rng.choice(LASTING), int(rng.integers(2**32))) for _ in range(2))
    return lambda z, x: (before(z, x), after(z, x))[len(z) - _WARM_UP >= 2500]


FAMILIES = {
    "tanh": tanh_network,
    "wiggly": wiggly_curve,
    "recurrent": recurrent_network,
    "automaton": automaton,
    "changing": changing,
}
LASTING = tuple(FAMILIES)[:-1]


def drawn(family: str, seed: int) -> Rule:
    """A rule drawn at random, scaled to mean 0 and variance 1 on noise. One that hardly varies is drawn again."""
    rng = np.random.default_rng([seed, list(FAMILIES).index(family)])
    z, x = rng.normal(size=(2, DAYS)).tolist()
    while True:
        rule = FAMILIES[family](rng)
        values = np.array([rule(z[:day], x[:day]) for day in range(_WARM_UP, DAYS)])
        if values.std() > 0.2:
            break
    centre, spread = values.mean(), values.std()
    return lambda z, x: (rule(z, x) - centre) / spread


def _remembering(start: Any, advance: Callable[[Any, float, float], Any], read: Callable[[Any], float]) -> Rule:
    """A rule with a state, which must be asked about each day in turn."""
    states = {_WARM_UP - 1: start}

    def rule(z: Sequence[float], x: Sequence[float]) -> float:
        states[len(z)] = advance(states[len(z) - 1], z[-1], x[-1])
        return read(states[len(z)])

    return rule


def planted(rule: Rule, seed: int, days: int = DAYS, strength: float = 0.25) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    outside, shocks = rng.normal(size=days), rng.standard_t(7, days) / np.sqrt(7 / 5)
    z, x, variance, returns, oracle = [0.0] * _WARM_UP, [0.0] * _WARM_UP, 1.0, np.empty(days), np.empty(days)
    for day in range(days):
        mean = strength * rule(z, x)
        z.append(mean + np.sqrt(1 - strength**2) * shocks[day])
        x.append(outside[day])
        returns[day], oracle[day] = 0.006 * np.sqrt(variance) * np.array([z[-1], mean])
        variance = 0.01 + variance * (0.04 * z[-1] ** 2 + 0.95)
    return as_rate(returns).to_frame().assign(index=1000 * np.exp(0.01 * outside.cumsum()), oracle=oracle)


def slow_cause(seed: int, horizon: int, days: int = DAYS, strength: float = 0.15, decay: float = 0.98) -> pd.DataFrame:
    """A rate that drifts with a slowly changing `cause`. Here `oracle` is the expected log return over the horizon."""
    surprises, shocks = np.random.default_rng(seed).normal(size=(2, days))
    cause = decayed_sum(surprises * np.sqrt(1 - decay**2), decay)
    rate = as_rate(0.006 * (strength * np.append(0, cause[:-1]) + shocks))
    return rate.to_frame().assign(cause=cause, oracle=0.006 * strength * cause * np.sum(decay ** np.arange(horizon)))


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
    name, chosen_seed = sys.argv[1], int(sys.argv[2])
    planted(RULES.get(name) or drawn(name, chosen_seed), chosen_seed).to_csv(sys.stdout)
