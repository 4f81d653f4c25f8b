"""Random search over binary Elman networks of four units in JAX, with one int8 vector for each weight."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from evofx.arrays import Singles
from evofx.networks import BinaryElman

_HIDDEN, _BATCH, _BATCHES = 4, 4096, 20
EVALUATIONS = _BATCH * _BATCHES


def random_search(x: Singles, y: Singles) -> Callable[[], object]:
    """A compiled search of `EVALUATIONS` candidates."""
    rng, units = np.random.default_rng(0), range(_HIDDEN)
    signs, targets = (np.where(values.ravel() > 0, 1, -1).astype(np.int8) for values in (x, y))

    def draw() -> Any:
        return rng.integers(-1, 2, (_HIDDEN * (_HIDDEN + 2), _BATCH), dtype=np.int8)

    def misses(genes: Any) -> Any:
        rows = [genes[j * (_HIDDEN + 2) : (j + 1) * (_HIDDEN + 2)] for j in units]

        def step(carry: Any, pair: Any) -> Any:
            (state, count), (sign, target) = carry, pair
            sums = [row[0] * sign + sum(row[1 + k] * state[k] for k in units) for row in rows]
            state = [jnp.where(total > 0, jnp.int8(1), jnp.int8(-1)) for total in sums]
            up = sum(rows[j][-1] * state[j] for j in units) > 0
            return (state, count + (up != (target > 0))), None

        return jax.lax.scan(step, ([jnp.int8(1)] * _HIDDEN, jnp.int16(0)), (signs, targets), unroll=8)[0][1]

    run, sample = jax.jit(jax.vmap(misses)), draw()
    np.testing.assert_array_equal(run(list(sample)), (BinaryElman(_HIDDEN).predict(sample.T, x) != targets).sum(1))
    return lambda: [np.asarray(run(list(draw()))).min() for _ in range(_BATCHES)]
