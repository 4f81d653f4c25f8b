"""Small series and quick settings that many tests share."""

import numpy as np
import pandas as pd

import evofx
from benchmarks.planted import RULES, as_rate, planted
from evofx.data import align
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
