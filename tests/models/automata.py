"""Automata run by hand, and a check of the table search against them that needs no pytest."""

import math

import numpy as np

from evofx.models.committee.table_search import TableSearch


def states_by_hand(table, symbols, resets):
    state = table.start
    return np.array(
        [
            state := table.moves[symbol, table.start if reset else state]
            for symbol, reset in zip(symbols, resets, strict=True)
        ]
    )


def searched(seed, rows, alphabet=2, generations=60, grain=2**20):
    rng = np.random.default_rng(seed)
    symbols = rng.integers(alphabet, size=rows).astype(np.uint8)
    outcomes = np.rint(grain * rng.normal(size=rows)) / grain
    resets, counted = rng.random(rows) < 0.02, rng.random(rows) < 0.9
    search = TableSearch.begin(symbols, alphabet, resets, outcomes, counted, 25, rng)
    search.run(generations)
    return search, outcomes, counted


def check_odds(rows, alphabet, grain=4, nats=1e-9):
    """Outcomes a quarter apart are never grouped with different ones, so their odds are exact."""
    search, outcomes, counted = searched(0, rows, alphabet, grain=grain)
    for rank, found in enumerate(search.log_odds):
        path = states_by_hand(search.table(rank), search.tally.symbols, search.tally.resets)
        groups = [outcomes[counted & (path == state)] for state in np.unique(path[counted])]
        evidence = sum(each.sum() ** 2 / (len(each) + 25) - np.log(1 + len(each) / 25) for each in groups) / 2
        automata = len(groups) ** (alphabet * len(groups)) / math.factorial(len(groups) - 1)
        np.testing.assert_allclose(found, evidence - np.log(7 * automata), rtol=0, atol=nats)
    assert (np.diff(search.log_odds) < 0).all()
