"""Each kernel's share of the core's peak, which is measured in the same run."""

from collections.abc import Iterator
from functools import partial

import numba
import numpy as np

from benchmarks.speed_tools import STEPS, alternately, noise
from benchmarks.tables import print_table
from evofx.compute.packing import Packed
from evofx.compute.vectors import LANES, aligned, fma, load, store
from evofx.networks import RBF, BinaryElman, Elman
from evofx.networks.problem import Problem
from evofx.search.draws import scattered

_WIDTH, _ROUNDS = 12 * LANES, 100_000
_TANH, _GAUSSIAN = 7, 7  # multiplications and divisions in each


@numba.njit
def _multiply_add(values: np.ndarray) -> None:
    sums, factor = load(values, 0, _WIDTH), values[0]
    for _ in range(_ROUNDS):
        sums = fma(sums, factor, factor)
    store(values, 0, sums)


def peak() -> None:
    headers = ["Kernel", "Million steps/s", "Peak, billion multiply-adds/s", "Weights alone", "With activations"]
    print_table(headers, _rows())


def _rows() -> Iterator[list[str]]:
    for hidden, count in (4, 1024), (10, 256), (100, 8):
        yield _row(f"Elman 2-{hidden}-1", Elman(hidden), 2, count, hidden * (hidden + 3), hidden * _TANH)
    yield _row("RBF 3-5-1", RBF(5), 3, 512, 15, 15 * _GAUSSIAN)
    for hidden in 4, 16:
        yield _row(f"binary 1-{hidden}-1", BinaryElman(hidden), 1, 2048, hidden * (hidden + 2), 0)


def _row(
    title: str, network: Elman | RBF | BinaryElman, inputs: int, count: int, weights: int, others: int
) -> list[str]:
    """`weights` and `others` count the multiplications in one step of one network."""
    problem = Problem.of(*noise(STEPS, inputs), getattr(network, "default_loss", "squared"), None, None)
    score, work, _ = network.scorer(problem._replace(batch=count))
    candidates = scattered(network.genome(inputs), count, np.random.default_rng(0))
    kernel = partial(score, Packed(work), candidates, np.empty(count))
    rate, most = [count * STEPS, _WIDTH * _ROUNDS] / alternately(
        kernel, partial(_multiply_add, aligned(_WIDTH)), repeats=40
    )
    shares = (f"{rate * products / most:.0%}" for products in (weights, weights + others))
    return [title, f"{rate / 1e6:,.{int(rate < 1e8)}f}", f"{most / 1e9:.0f}", *shares]
