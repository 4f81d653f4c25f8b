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


def random_search(x: Singles, y: Singles, weights: Singles | None) -> Callable[[], object]:
    """A compiled search of `EVALUATIONS` candidates, for the fewest misses or their least weight."""
    rng, units, inputs = np.random.default_rng(0), range(_HIDDEN), x.shape[1]
    signs, length = np.where(x > 0, 1, -1).astype(np.int8), inputs + _HIDDEN + 1

    def draw() -> Any:
        return rng.integers(-1, 2, (_HIDDEN * length, _BATCH), dtype=np.int8)

    def misses(genes: Any) -> Any:
        rows = [genes[j * length : (j + 1) * length] for j in units]

        def step(carry: Any, given: Any) -> Any:
            (state, total), (sign, rose, weight) = carry, given
            sources = [*(sign[i] for i in range(inputs)), *state]
            sums = [sum(row[k] * source for k, source in enumerate(sources)) for row in rows]
            state = [jnp.where(each > 0, jnp.int8(1), jnp.int8(-1)) for each in sums]
            missed = (sum(rows[j][-1] * state[j] for j in units) > 0) != rose
            return (state, total + (missed if weight is None else jnp.where(missed, weight, 0))), None

        start = [jnp.int8(1)] * _HIDDEN, jnp.int16(0) if weights is None else jnp.float32(0)
        return jax.lax.scan(step, start, (signs, y > 0, weights), unroll=8)[0][1]

    run, sample = jax.jit(jax.vmap(misses)), draw()
    missed = (BinaryElman(_HIDDEN).predict(sample.T, x) > 0) != (y > 0)
    np.testing.assert_allclose(run(list(sample)), missed.sum(1) if weights is None else missed @ weights, rtol=1e-5)
    return lambda: [np.asarray(run(list(draw()))).min() for _ in range(_BATCHES)]
