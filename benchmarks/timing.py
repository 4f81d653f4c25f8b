"""The benchmarks' one timer."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from evofx.arrays import Floats


class Timing(NamedTuple):
    wall: float
    processor: float
    """Of this process, on all its threads."""
    result: Any

    @property
    def seconds(self) -> float:
        """For work on one core: the lesser, so that neither other programs nor idle threads count against it."""
        return min(self.wall, self.processor)


def timed(work: Callable[[], object]) -> Timing:
    wall, processor = time.perf_counter(), time.process_time()
    result = work()
    return Timing(time.perf_counter() - wall, time.process_time() - processor, result)


def alternately(*works: Callable[[], object], repeats: int) -> Floats:
    """Each one's least time, once compiled. They take turns, so that a busy spell slows them all alike."""
    for work in works:
        work()
    return np.min([[timed(work).seconds for work in works] for _ in range(repeats)], axis=0)
