"""Small series and quick settings that many tests share."""

import numpy as np
import pandas as pd

import evofx
from benchmarks.planted import RULES, as_rate, planted
from evofx.data import align
from evofx.stats.smoothing import decayed_sum
from evofx.targets import tabulate, target_named

QUICK = {"train": 200, "test": 100, "evaluations": 300}
NOON = "12:00,UTC"


def random_walk(days=500, seed=0):
    return as_rate(0.006 * np.random.default_rng(seed).normal(size=days))


def patterned(rule="linear", days=500, seed=0, strength=0.4):
    return planted(RULES[rule], seed, days, strength)


def table_of(data, target="return", **options):
    """A planted rate's rows with its index as an input, less the live row."""
    panel = align(evofx.load(data.rate, when=NOON), [evofx.load(data["index"], when=NOON)])
    return tabulate(panel, target_named(target), **options)[:-1]


def constant(value, like):
    return pd.Series(value, index=like.index, name="constant")


def bars_of(days, seed=0):
    """Daily bars of a random walk in 24 moves a day, whose volatility wanders."""
    rng = np.random.default_rng(seed)
    volatility = 0.001 * np.exp(decayed_sum(0.1 * rng.normal(size=days), 0.95))
    paths = 1.2 * np.exp(np.cumsum(volatility[:, None] * rng.normal(size=(days, 24)))).reshape(days, 24)
    parts = {"open": paths[:, 0], "high": paths.max(axis=1), "low": paths.min(axis=1), "close": paths[:, -1]}
    return pd.DataFrame(parts, random_walk(days).index)
