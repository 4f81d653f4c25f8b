"""The clock and the data that the speed benchmarks share."""

import time
from collections.abc import Callable
from functools import cache
from typing import TypeVar

import numpy as np

import evofx
from evofx.arrays import Floats, Singles

STEPS = 1000

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    """The lesser of wall and processor time, so that neither other programs nor idle threads count against anyone."""
    wall, processor = time.perf_counter(), time.process_time()
    result = work()
    return min(time.perf_counter() - wall, time.process_time() - processor), result


def alternately(*works: Callable[[], object], repeats: int) -> Floats:
    """Each one's least time, once compiled. They take turns, so that all meet the same weather."""
    for work in works:
        work()
    return np.min([[timed(work)[0] for work in works] for _ in range(repeats)], axis=0)


def noise(steps: int, inputs: int) -> tuple[Floats, Floats]:
    rng = np.random.default_rng(0)
    return rng.normal(size=(steps, inputs)), rng.normal(size=steps)


@cache
def euro(kind: str) -> tuple[Singles, Singles]:
    """The latest ECB EUR/USD returns, as the studies fed them to each kind of network."""
    returns = np.diff(np.log(evofx.load("EURUSD").values))
    days = np.lib.stride_tricks.sliding_window_view(returns, 6)[-STEPS:]
    if kind == "binary":
        return np.float32(days[:, 4:5]), np.float32(days[:, 5])
    if kind == "rbf":
        return _standardised(days[:, 2:5]), _standardised(days[:, 5])
    return _standardised(np.column_stack([days[:, 4], days[:, :5].mean(1)])), _standardised(days[:, 1:].mean(1))


def _standardised(values: Floats) -> Singles:
    return ((values - values.mean(0)) / values.std(0)).astype(np.float32)
