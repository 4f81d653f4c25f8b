"""The data that the speed benchmarks share."""

from functools import cache

import numpy as np

import evofx
from evofx.arrays import Floats, Singles

STEPS = 1000


def noise(steps: int, inputs: int) -> tuple[Floats, Floats]:
    rng = np.random.default_rng(0)
    return rng.normal(size=(steps, inputs)), rng.normal(size=steps)


@cache
def euro(kind: str) -> tuple[Singles, Singles]:
    """The latest ECB EUR/USD returns, as the studies fed them to each kind of network."""
    returns = np.diff(np.log(evofx.load("EURUSD").values))
    days = np.lib.stride_tricks.sliding_window_view(returns, 6)[-STEPS:]
    if kind == "rbf":
        return _standardised(days[:, 2:5]), _standardised(days[:, 5])
    return _standardised(np.column_stack([days[:, 4], days[:, :5].mean(1)])), _standardised(days[:, 1:].mean(1))


def _standardised(values: Floats) -> Singles:
    return ((values - values.mean(0)) / values.std(0)).astype(np.float32)
