"""The networks and losses as their formulas read, one step at a time in float64 or integers."""

import numpy as np

from evofx.networks import RBF, BinaryElman, Elman, Profit
from evofx.networks.problem import Problem


def sign(a):
    return np.where(a > 0, 1, -1)


def elman(hidden, genes, x, resets):
    units = genes[:-1].reshape(hidden, -1)
    b, u, w, v = units[:, 0], units[:, 1 : -1 - hidden], units[:, -1 - hidden : -1], units[:, -1]
    h = np.zeros(hidden)
    for row, reset in zip(x, resets, strict=True):
        h = np.tanh(u @ row + w @ (0 * h if reset else h) + b)
        yield v @ h + genes[-1]


def rbf(hidden, genes, x, resets):
    width, centre = genes[:-hidden].reshape(-1, hidden, 2).transpose(2, 0, 1)
    for row in x:
        yield genes[-hidden:] @ np.exp(-((row[:, None] - centre) ** 2) / (2 * width**2)).sum(axis=0)


def binary_elman(hidden, genes, x, resets):
    units = genes.astype(int).reshape(hidden, -1)
    q, w, s = units[:, : -1 - hidden], units[:, -1 - hidden : -1], units[:, -1]
    h = start = np.ones(hidden, int)
    for row, reset in zip(x, resets, strict=True):
        h = sign(q @ sign(row) + w @ (start if reset else h))
        yield sign(s @ h)


FORMULAS = {Elman: elman, RBF: rbf, BinaryElman: binary_elman}
LOSSES = {
    "squared": lambda forecasts, y: (forecasts - y) ** 2,
    "misses": lambda forecasts, y: sign(forecasts) != sign(y),
    "qlike": lambda forecasts, y: y / np.exp(forecasts) + forecasts,
}


def trading_losses(outputs, y, costs, resets):
    held = 0
    for output, move, cost, reset in zip(outputs, y, costs, resets, strict=True):
        before, held = 0 if reset else held, min(max(output, -1), 1)
        yield -(held * move - cost * abs(held - before))


def forecasts_of(network, candidates, x, resets=None):
    resets = np.zeros(len(x), bool) if resets is None else resets
    return np.array([list(FORMULAS[type(network)](network.hidden, genes, x, resets)) for genes in candidates], float)


def random_genes(network, inputs, count, rng):
    genome = network.genome(inputs)
    genes = genome.origin + genome.scale * rng.normal(size=(count, genome.size))
    return np.clip(np.where(genome.integer, genes.round(), genes), genome.low, genome.high).astype("f").astype(float)


def kernel_losses(network, candidates, x, y, loss, weights=None, resets=None, batch=64):
    score, work, _ = network.scorer(Problem.of(x, y, loss, weights, resets, batch))
    losses = np.full(len(candidates), np.nan)
    score(work, candidates.astype(np.float32), losses)
    return losses


def check_kernel(network, inputs, steps, count, batch=64):
    """Forecasts, and every loss with and without step weights, on a series with resets."""
    rng = np.random.default_rng([network.hidden, inputs, steps])
    x, resets = rng.normal(size=(steps, inputs)).astype("f").astype(float), rng.random(steps) < 0.02
    candidates = random_genes(network, inputs, count, rng)
    expected, actual = forecasts_of(network, candidates, x, resets), network.predict(candidates, x, resets)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=2e-5)
    uneven = rng.random(steps) * (np.arange(steps) % 4 != 3)
    for name, loss in LOSSES.items():
        y = rng.normal(size=steps) ** (2 if name == "qlike" else 1)
        for weights in None, uneven, uneven > 0:
            # A forecast within rounding of zero may fall on either side, so misses are counted on the kernel's own.
            means = np.average(loss(actual if name == "misses" else expected, y), axis=1, weights=weights)
            losses = kernel_losses(network, candidates, x, y, name, weights, resets, batch)
            np.testing.assert_allclose(losses, means, rtol=2e-5, atol=2e-5, err_msg=name)
    y, costs = rng.normal(size=steps), rng.random(steps)
    traded = [list(trading_losses(outputs, y, costs, resets)) for outputs in expected]
    for weights in None, uneven * (np.arange(steps) % 10 < 7):
        losses = kernel_losses(network, candidates, x, y, Profit(costs), weights, resets, batch)
        np.testing.assert_allclose(losses, np.average(traded, axis=1, weights=weights), rtol=2e-5, atol=2e-5)


def check_extreme_gaussians():
    """Searches may score Gaussians by another formula than forecasts use."""
    widths, centres, weights = np.meshgrid([1e-12, 1e-3, -2, 1e15], [0, 1e15], [0, 1e-38, -3, 1e15])
    genes, x = np.column_stack([widths.flat, centres.flat, weights.flat]), np.linspace(-4, 4, 129)
    expected = ((RBF(1).predict(genes, x) - 1) ** 2).mean(axis=1)
    np.testing.assert_allclose(kernel_losses(RBF(1), genes, x, np.ones(129), "squared"), expected, rtol=2e-5)
