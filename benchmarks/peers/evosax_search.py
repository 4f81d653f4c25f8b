"""The Elman and RBF searches in evosax, with the whole generation loop in one jit."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from evosax import algorithms

from evofx.arrays import Singles
from evofx.networks import RBF, Elman

METHODS = ("CMA_ES", 32), ("Sep_CMA_ES", 16), ("Sep_CMA_ES", 32)
STEP = 0.1


class ElmanProblem:
    """Two inputs. Genes: input weights, biases, output weights, recurrent weights, and the output's bias."""

    def __init__(self, hidden: int, x: Singles, y: Singles) -> None:
        self.network, self.x, self.y = Elman(hidden), x, y
        self.size, self.spread = hidden * hidden + 4 * hidden + 1, hidden**-0.5 / 3

    def fitness(self, population: Any) -> Any:
        hidden = self.network.hidden
        if hidden > 16:  # small blocks keep the weights in the cache
            return jax.lax.map(lambda genes: self._loss(self._split(genes), jnp.matmul), population, batch_size=8)
        weights = [jnp.moveaxis(part, 0, -1) for part in self._split(population)]  # candidates on the lanes
        return self._loss(weights, lambda state, matrix: sum(state[i] * matrix[i] for i in range(hidden)))

    def evofx_genes(self, genes: Singles) -> Singles:
        inward, bias, recurrent, outward, output_bias = self._split(genes)
        return np.append(np.column_stack([bias, inward.T, recurrent.T, outward]), output_bias)

    def _split(self, genes: Any) -> tuple[Any, ...]:
        h, lead = self.network.hidden, genes.shape[:-1]
        inward, recurrent = genes[..., : 2 * h].reshape(*lead, 2, h), genes[..., 4 * h : -1].reshape(*lead, h, h)
        return inward, genes[..., 2 * h : 3 * h], recurrent, genes[..., 3 * h : 4 * h], genes[..., -1]

    def _loss(self, weights: Any, product: Callable[[Any, Any], Any]) -> Any:
        inward, bias, recurrent, outward, output_bias = weights

        def step(carry: Any, row: Any) -> Any:
            (state, total), (x, y) = carry, row
            state = jnp.tanh(product(state, recurrent) + x[0] * inward[0] + x[1] * inward[1] + bias)
            return (state, total + (product(state, outward) + output_bias - y) ** 2), None

        return jax.lax.scan(step, (0 * bias, 0 * output_bias), (self.x, self.y), unroll=4)[0][1] / len(self.y)


class RBFProblem:
    """Three inputs and five units. Genes: 15 centres, 15 widths, 5 output weights."""

    network, size, spread = RBF(5), 35, 1.0

    def __init__(self, x: Singles, y: Singles) -> None:
        self.x, self.y = x, y

    def fitness(self, population: Any) -> Any:
        return jax.vmap(self._errors)(population) @ jnp.full(len(self.y), 1 / len(self.y))  # faster than mean() in XLA

    def evofx_genes(self, genes: Singles) -> Singles:
        return np.append(np.column_stack([np.sqrt(genes[15:30] ** 2 + 1e-6), genes[:15]]), genes[30:])

    def _errors(self, genes: Any) -> Any:
        factors = -0.5 / (genes[15:30] ** 2 + 1e-6)
        bells = (jnp.exp(factors[n] * (self.x[:, n // 5] - genes[n]) ** 2) for n in range(15))
        return (sum(genes[30 + n % 5] * bell for n, bell in enumerate(bells)) - self.y) ** 2


class Evosax:
    """`advance(state, key)` runs so many generations, and is compiled before it is timed."""

    def __init__(self, problem: ElmanProblem | RBFProblem, method: str, population: int, generations: int) -> None:
        self.problem, self.method, self.population = problem, method, population
        self.evaluations, origin = population * generations, jnp.zeros(problem.size)
        if method == "SimpleGA":
            self.search = algorithms.SimpleGA(population, origin, optax.exponential_decay(STEP, 200, 0.5))
            self.search.elite_ratio = 0.1
            self.settings = self.search.default_params.replace(crossover_rate=0.5)
        else:
            self.search = getattr(algorithms, method)(population, origin)
            self.settings = self.search.default_params.replace(std_init=jnp.asarray(STEP))

        def generation(state: Any, key: Any) -> Any:
            candidates, state = self.search.ask(key, state, self.settings)
            return self.search.tell(key, candidates, problem.fitness(candidates), state, self.settings)[0], None

        run = jax.jit(lambda state, key: jax.lax.scan(generation, state, jax.random.split(key, generations))[0])
        self.advance = lambda state, key: jax.block_until_ready(run(state, key))
        # With its types made definite, the first state needs no compilation of its own.
        self.start = jax.jit(
            lambda seed: jax.tree.map(lambda part: jnp.array(part, jnp.result_type(part)), self._start(seed))
        )
        self._check(self.advance(self.start(0), key(0)))
        self.advance(self.advance(self.start(0), key(0)), key(1))

    def _start(self, seed: int) -> Any:
        if self.method != "SimpleGA":
            return self.search.init(key(seed), jnp.zeros(self.problem.size), self.settings)
        founders = self.problem.spread * jax.random.normal(key(seed), (self.population, self.problem.size))
        return self.search.init(key(seed), founders, jnp.full(self.population, jnp.inf), self.settings)

    def _check(self, state: Any) -> None:
        """Both sides must be doing the same sums."""
        problem = self.problem
        forecasts = problem.network.predict(problem.evofx_genes(np.asarray(state.best_solution)), problem.x)
        np.testing.assert_allclose(np.mean((forecasts - problem.y) ** 2), state.best_fitness, rtol=1e-3)


key = jax.random.key
