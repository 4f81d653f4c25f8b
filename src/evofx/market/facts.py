"""The stylised facts: figures on which most floating currencies agree, and a random walk does not."""

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.data import load
from evofx.stats.losses import ratio

FACTS = {
    "deviation": "deviation of a step's return",
    "kurtosis": "kurtosis (3 if normal)",
    "autocorrelation": "autocorrelation of returns, lag 1",
    **{f"clustering_{lag}": f"autocorrelation of absolute returns, lag {lag}" for lag in (1, 20, 100)},
}


def real_returns() -> Floats:
    """The ECB's daily EUR/USD."""
    return np.diff(np.log(load("EURUSD").values))


def autocorrelation(values: Floats, lag: int) -> float:
    if len(values) <= lag + 1:
        return np.nan
    centred = values - values.mean()
    return ratio(float(centred[lag:] @ centred[:-lag]), float(centred @ centred))


def stylised_facts(returns: Floats) -> "pd.Series[float]":
    """By the keys of `FACTS`; NaN where the path is too short or never moves."""
    if len(returns) < 2:
        return pd.Series(np.nan, list(FACTS))
    squares = (returns - returns.mean()) ** 2
    shape = returns.std(ddof=1), ratio(np.mean(squares**2), squares.mean() ** 2), autocorrelation(returns, 1)
    return pd.Series([*shape, *(autocorrelation(np.abs(returns), lag) for lag in (1, 20, 100))], list(FACTS))
