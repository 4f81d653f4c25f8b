"""glibc's rand(), with which the published traces were made: r[i] = r[i - 31] + r[i - 3], less its lowest bit."""

import numpy as np

from evofx.arrays import Integers
from evofx.compute.compiling import inlined

_DEGREE = 31


def seeded(seed: int) -> Integers:
    """The state after srand(seed): the last 31 words in a ring, then the place of the oldest."""
    words = [seed]
    for _ in range(_DEGREE - 1):
        words.append(16807 * words[-1] % (2**31 - 1))
    words += words[:3]
    for _ in range(10 * _DEGREE):
        words.append((words[-_DEGREE] + words[-3]) % 2**32)
    return np.array([*words[-_DEGREE:], 0], np.int64)


@inlined
def rand(state: Integers) -> int:
    oldest = state[_DEGREE]
    word: int = (state[oldest] + state[(oldest + _DEGREE - 3) % _DEGREE]) & 0xFFFFFFFF
    state[oldest], state[_DEGREE] = word, (oldest + 1) % _DEGREE
    return word >> 1
