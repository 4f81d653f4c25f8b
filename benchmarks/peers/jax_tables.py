"""Annealing of automata's tables in JAX, packed four bits a state as evofx packs them.

Of four layouts of the sums, and loops unrolled one to eight times, this was the fastest.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from evofx.arrays import Floats
from evofx.models.committee.state_table import STATES, Table

PRIOR_ROWS = 25
_HEAT, _COUNT_BITS, _GRAIN = 2, 10, 256


def annealing(symbols: np.ndarray, outcomes: Floats, lineages: int, generations: int) -> Callable[[], object]:
    """A compiled search of up to 1,023 rows. It mutates one move of each child, and keeps no list of the best."""
    alphabet, shifts = int(symbols.max()) + 1, 4 * np.arange(STATES, dtype=np.int32)
    rows = (np.rint(_GRAIN * outcomes).astype(np.int32) << _COUNT_BITS) + 1

    def evidence(tables: Any) -> Any:
        def step(carry: Any, given: Any) -> Any:
            (shift, totals), (symbol, row) = carry, given
            shift = (tables[symbol] >> shift & 7) << 2
            return (shift, totals + jnp.where(shift == shifts[:, None], row, 0)), None

        start = jnp.zeros(lineages, jnp.int32), jnp.zeros((STATES, lineages), jnp.int32)
        totals = jax.lax.scan(step, start, (symbols.astype(np.int32), rows), unroll=4 if lineages < 256 else 2)[0][1]
        sums, counts = (totals >> _COUNT_BITS) / _GRAIN, totals & 2**_COUNT_BITS - 1
        return (sums**2 / (counts + PRIOR_ROWS) - jnp.log1p(counts / PRIOR_ROWS)).sum(axis=0) / 2

    def generation(carry: Any, drawn: Any) -> Any:
        (parents, fitness), (symbol, change, setback) = carry, drawn
        children = parents ^ jnp.where(symbol == jnp.arange(alphabet)[:, None], change, 0)
        lives = (found := evidence(children)) - fitness > setback
        return (jnp.where(lives, children, parents), jnp.where(lives, found, fitness)), None

    rng, shape = np.random.default_rng(0), (generations, lineages)
    moves = rng.integers(STATES, size=(alphabet, lineages, STATES), dtype=np.int32)
    founders = (moves << shifts).sum(axis=2, dtype=np.int32)
    path = Table(0, np.zeros(STATES), moves[:, 0].astype(np.int64)).path(symbols, np.zeros(len(rows), bool))
    sums, counts = np.bincount(path, outcomes), np.bincount(path)
    expected = (sums**2 / (counts + PRIOR_ROWS) - np.log1p(counts / PRIOR_ROWS)).sum() / 2
    np.testing.assert_allclose(evidence(jnp.asarray(founders))[0], expected, atol=0.02)

    changes = rng.integers(1, STATES, shape, np.int32) << rng.choice(shifts, shape)
    drawn = rng.integers(alphabet, size=shape), changes, _HEAT * np.log(rng.random(shape))
    run = jax.jit(lambda tables: jax.lax.scan(generation, (tables, jnp.full(lineages, -jnp.inf)), drawn)[0][1])
    return lambda: np.asarray(run(founders)).max()
