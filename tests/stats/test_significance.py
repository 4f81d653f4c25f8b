import numpy as np
import pytest

from evofx import InputError
from evofx.stats.direction import hit_rate, pesaran_timmermann
from evofx.stats.significance import clark_west, diebold_mariano, max_adjusted


def test_one_row_is_too_little_data():
    with pytest.raises(InputError, match="too little data"):
        clark_west(np.ones(1), np.ones(1))


def test_matching_the_benchmark_is_never_significant():
    losses = np.random.default_rng(0).random(100)
    assert diebold_mariano(losses, losses).p_value == 1
    assert clark_west(losses, np.zeros(100)).p_value == 1


def test_independent_models_are_corrected_as_sidak_says():
    gains, p_values = np.random.default_rng(0).normal(size=(20_000, 5)), np.array([0.01, 0.05, 0.3, 1e-9, 1])
    assert max_adjusted(gains, p_values) == pytest.approx(1 - (1 - p_values) ** 5, rel=0.06)


def test_copies_and_idle_models_cost_nothing():
    gain = np.random.default_rng(0).normal(size=500)
    adjusted = max_adjusted(np.column_stack([gain, 1e-9 * gain, 0 * gain]), np.array([0.04, 0.04, 1]))
    assert adjusted == pytest.approx([0.04, 0.04, 1], abs=0.003)


def test_unchanged_prices_are_neither_hits_nor_misses():
    hits = hit_rate(np.array([1.0, 0, 0, -1, 1]), np.array([1.0, 1, -1, 1, 0]))
    assert (hits.rate, hits.calls) == (0.5, 2)


def test_always_calling_one_way_has_no_direction_test():
    assert np.isnan(pesaran_timmermann(np.array([1.0, -1, 1]), np.ones(3)).p_value)
