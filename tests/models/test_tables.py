import numpy as np
import pytest

from benchmarks.planted import drawn, planted
from evofx.models import build_model
from evofx.models.committee.state_table import StateTable, Table
from evofx.models.committee.table_search import TableSearch
from evofx.options import settings_of
from tests.models.automata import check_odds, searched, states_by_hand
from tests.rates import table_of


@pytest.mark.parametrize(("rows", "alphabet"), [(300, 2), (2500, 4), (1023, 8)])
def test_the_odds_of_each_table_are_those_of_the_formula(rows, alphabet):
    check_odds(rows, alphabet)
    check_odds(rows, alphabet, grain=2**20, nats=0.3)


def test_every_lineage_is_tallied_exactly_in_all_of_its_states():
    """The best tables are small ones, so the check of their odds seldom reaches the last states."""
    search, outcomes, counted = searched(1, 2500, alphabet=4, generations=0, grain=4)
    founders = search.children.copy()
    search.run(1)
    for lineage, (*words, start) in enumerate(founders.T):
        table = Table(start, np.zeros(8), np.array(words)[:, None] >> 4 * np.arange(8) & 7)
        path = states_by_hand(table, search.tally.symbols, search.tally.resets)[counted]
        np.testing.assert_array_equal(search.tally.sums[:, lineage], np.bincount(path, outcomes[counted], 8))
        np.testing.assert_array_equal(search.tally.counts[:, lineage], np.bincount(path, minlength=8))
    assert search.tally.counts[7].any()


def test_a_rate_that_seldom_moves_shows_no_pattern_from_rounding():
    """Most outcomes are the same small number, and any error in it would add up over the rows."""
    rng, rows = np.random.default_rng(0), 100_000
    moves = rng.normal(0.2, 1, rows) * (rng.random(rows) < 0.1)
    outcomes, every = (moves - moves.mean()) / moves.std(), np.ones(rows, bool)
    search = TableSearch.begin(rng.integers(2, size=rows).astype(np.uint8), 2, ~every, outcomes, every, 1000, rng)
    search.run(30)
    assert search.log_odds[0] < 0


def test_a_deep_search_of_noise_is_seldom_believed():
    believed = [np.logaddexp.reduce(searched(seed, 500, generations=200)[0].log_odds) > 1 for seed in range(60)]
    assert np.mean(believed) <= 0.05


def test_a_table_forecasts_the_output_of_its_state():
    rng = np.random.default_rng(0)
    table, x = Table(3, rng.normal(size=8), rng.integers(8, size=(4, 8))), rng.normal(size=(200, 2))
    resets = rng.random(200) < 0.1
    expected = table.outputs[states_by_hand(table, (x > 0) @ [1, 2], resets)]
    np.testing.assert_array_equal(StateTable().predict(table.genes, x, resets), expected)


def test_automata_drawn_at_random_are_found_where_the_screen_is_blind():
    captured = {"binary-elman": [], "shapes": []}
    for seed in range(4):
        data = planted(drawn("automaton", seed), seed, days=2500)
        table, oracle = table_of(data), data.oracle.to_numpy()[1502:]
        for name, shares in captured.items():
            fit = build_model(name, settings_of({})).fit(table[:1500], np.random.default_rng(0))
            shares.append(1 - np.sum((fit.predict(table)[1500:] - oracle) ** 2) / np.sum(oracle**2))
    assert np.mean(captured["binary-elman"]) > max(0.7, np.mean(captured["shapes"]) + 0.3)
