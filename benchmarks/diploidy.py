"""The thesis's claims: does diploidy help a small population to follow a changing world, and does the coding matter?

A 3-5-1 RBF network meets one window of fresh data after another, with a small budget for each. The rule behind the
data stays fixed, or two rules take turns, or each turn brings a new one.
"""

import argparse
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

import evofx
from benchmarks.tables import print_table
from evofx.networks import RBF
from evofx.search import Diploid, Haploid

WINDOWS, TURN, ROWS, EVALUATIONS = 24, 2, 500, 1000
REGIMES: dict[str, Callable[[int], int]] = {
    "fixed": lambda window: 0,
    "recurring": lambda window: window // TURN % 2,
    "ever new": lambda window: window // TURN,
}
POPULATIONS = {"diploid": (Diploid, True), "haploid": (Haploid, True), "diploid, restarted": (Diploid, False)}


def signal(x: np.ndarray, seed: int, rule: int) -> np.ndarray:
    """A bump on each input, of a random sign and place, scaled to a mean square of 1."""
    rng = np.random.default_rng([seed, rule])
    bumps = np.exp(-((x - rng.uniform(-1.5, 1.5, 3)) ** 2)) @ rng.choice([-1, 1], 3)
    return bumps / np.sqrt(np.mean(bumps**2))


def follow(search: Haploid, inherit: bool, regime: str, seed: int) -> tuple[float, float]:
    """The share of the signal that champions capture on new rows, and the diversity, once every rule has been met."""
    rng, state, scores = np.random.default_rng(seed), None, []
    for window in range(WINDOWS):
        x = rng.normal(size=(2 * ROWS, 3))
        truth = signal(x, seed, REGIMES[regime](window))
        y = truth[:ROWS] + rng.normal(size=ROWS)
        fit = evofx.evolve(RBF(5), search, x[:ROWS], y, evaluations=EVALUATIONS, seed=rng, start=state)
        state = fit.state if inherit else None
        scores.append((1 - np.mean((fit.predict(x[ROWS:]) - truth[ROWS:]) ** 2), fit.history.diversity[-1]))
    return tuple(np.median(scores[2 * TURN :], axis=0))


def rows(seeds: range) -> Iterator[list[str]]:
    for coding, regime in product(("gray", "ieee"), REGIMES):
        runs = {
            name: np.array([follow(search(coding=coding), inherit, regime, seed) for seed in seeds])
            for name, (search, inherit) in POPULATIONS.items()
        }
        captured = pd.DataFrame({name: each[:, 0] for name, each in runs.items()})
        lead = captured.diploid - captured.haploid
        yield [
            *(coding, regime, *captured.mean().map("{:.0%}".format)),
            f"{100 * lead.mean():+.1f} ± {100 * stats.t.ppf(0.975, len(lead) - 1) * lead.sem():.1f}",
            " and ".join(f"{np.median(runs[name][:, 1]):.2f}" for name in ("diploid", "haploid")),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=40)
    headers = ["coding", "rule", *POPULATIONS, "diploid less haploid, points", "their diversity"]
    print_table(headers, rows(range(parser.parse_args().seeds)))


if __name__ == "__main__":
    main()
