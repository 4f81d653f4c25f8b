"""The greedy searches and annealing, against plain loops."""

import ctypes
import platform

import numpy as np
import pytest

from evofx import evolve
from evofx.networks import BinaryElman, Genome
from evofx.search import Annealing, Greedy, Kicked
from tests.networks.references import forecasts_of

MARCH_2015 = np.array([-1, -1, -1, -1, -1, -1, -1, 1, -1, -1, 1, -1, 1, 1])
REPEATED = np.resize(MARCH_2015[:13], 41)


def trace(search, moves, epochs):
    fit = evolve(BinaryElman(4), search, moves[:-1], moves[1:], evaluations=epochs)
    return [(epoch, round(share * (len(moves) - 1))) for epoch, share in fit.trace]


def test_the_published_traces():
    assert trace(Greedy(1), MARCH_2015, 10_000) == [(0, 4), (11, 3), (368, 2), (1721, 1)]
    assert trace(Greedy(1), REPEATED, 100_000) == [(0, 9), (167, 6), (13655, 4), (22337, 3)]
    kicked = trace(Kicked(1), REPEATED, 100_000)
    assert kicked[:7] == [(0, 9), (167, 6), (5000, 17), (5001, 15), (5002, 9), (5054, 6), (6378, 3)]
    assert kicked[-4:] == [(95000, 18), (95001, 9), (95548, 8), (97518, 6)]


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc's own rand()")
@pytest.mark.parametrize(("seed", "period"), [(2, 10**9), (77, 1), (2**31 - 2, 70)])
def test_batches_take_the_path_of_one_trial_at_a_time(seed, period):
    libc, moves = ctypes.CDLL(None), np.random.default_rng(seed).choice([-1, 1], 21)
    libc.srand(seed)
    trial, best, expected = np.zeros((4, 6)), np.inf, []
    for epoch in range(300):
        misses = np.sum(forecasts_of(BinaryElman(4), [trial.ravel()], moves[:-1, None]) != moves[1:])
        if misses < best or epoch % period == 0:
            kept, best = trial, misses
            expected.append((epoch, misses))
        trial = np.array([[1.0 - libc.rand() % 3 for _ in range(6)] for _ in range(4)])
        trial[:, 0] += kept[:, 0]
    assert trace(Kicked(seed, period), moves, 300) == expected


def test_greedy_draws_are_even_and_independent():
    search = Greedy()
    state, trials = search.begin(BinaryElman(4).genome(1), np.random.default_rng(0)), []
    for _ in range(100):
        trials.append(search.ask(state, 128))
        search.tell(state, trials[-1], np.zeros(len(trials[-1])))
    draws = np.concatenate(trials[1:])
    shares = [(draws == value).mean(axis=0) for value in (-1, 0, 1)]
    np.testing.assert_allclose(shares, 1 / 3, atol=0.02)
    np.testing.assert_allclose(np.corrcoef(np.hstack([draws[1:], draws[:-1]]).T), np.eye(48), atol=0.045)


@pytest.mark.parametrize(("tried", "temperature"), [(1000, 0.3), (500, 0.03), (2000, 0.03)])
def test_annealing_accepts_a_rise_at_the_metropolis_rate(tried, temperature):
    search, accepted = Annealing(moves=1, cooling=1000, heat=0.3), 0
    state = search.begin(Genome.of(1), np.random.default_rng(0))
    for _ in range(2000):
        state.tried[0], state.loss[0], state.rise[0] = tried, 5, 1
        search.tell(state, state.moves, np.array([5 + temperature]))
        accepted += state.loss[0] > 5
    assert accepted / 2000 == pytest.approx(np.exp(-1), abs=0.04)


def test_annealing_moves_locally_and_within_bounds():
    search, genome = Annealing(moves=500), BinaryElman(4).genome(1)
    state = search.begin(genome, np.random.default_rng(0))
    search.tell(state, search.ask(state, 1), np.arange(500.0))
    moves = search.ask(state, 1)
    changed = (moves != state.current).sum(axis=1)
    assert 0.95 < np.mean(changed > 0) <= changed.max() <= 4
    assert np.all((genome.low <= moves) & (moves <= genome.high) & (moves % 1 == 0))
