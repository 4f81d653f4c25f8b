"""A user's own loss, search and network."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pytest

from evofx import InputError, evolve
from evofx.networks import RBF, BinaryElman, Genome
from evofx.search import SEARCHES, Genetic


class Linear:
    def genome(self, inputs):
        return Genome.of(inputs)

    def predict(self, genes, x, resets=None):
        return genes @ np.asarray(x).T


@dataclass
class Climb:
    best: np.ndarray
    loss: float
    rng: np.random.Generator


class HillClimber:
    def begin(self, genome, rng):
        return Climb(genome.origin, np.inf, rng)

    def ask(self, state, limit):
        return state.best + 0.3 * state.rng.normal(size=(10, len(state.best)))

    def tell(self, state, candidates, losses):
        if losses.min() < state.loss:
            state.best, state.loss = candidates[losses.argmin()], losses.min()


@pytest.mark.parametrize("name", ["genetic", "annealing", "cma", "separable-cma"])
def test_an_own_network_reaches_weighted_least_squares(name, series):
    (x, y), weights = series, np.linspace(0, 1, 200)
    fit = evolve(Linear(), SEARCHES[name](), x, y, evaluations=1500, weights=weights)
    np.testing.assert_allclose(fit.genes, np.linalg.lstsq(x * weights[:, None] ** 0.5, y * weights**0.5)[0], atol=0.02)


def test_an_own_loss_finds_its_own_optimum():
    y = np.random.default_rng(0).exponential(size=201)
    fit = evolve(Linear(), Genetic(16), np.ones(201), y, evaluations=800, loss=lambda f, y: np.abs(f - y))
    assert fit.genes[0] == pytest.approx(np.median(y), abs=0.01)


@pytest.mark.parametrize("order", list(permutations([np.nan, 2, np.inf, 1, -np.inf]))[::7], ids=str)
def test_only_a_finite_loss_can_win(order, series):
    losses = iter(order)
    fit = evolve(Linear(), Genetic(5), *series, evaluations=5, loss=lambda f, y: next(losses))
    assert [champion.loss for champion in fit.champions] == [1, 2]


@pytest.mark.parametrize("name", SEARCHES)
def test_a_search_carries_on_past_nan(name, series):
    def loss(forecasts, y):
        return np.nan if forecasts[1] < -0.1 else np.mean((forecasts - y) ** 2)

    assert evolve(Linear(), SEARCHES[name](), *series, evaluations=400, loss=loss).loss < 0.3


def test_an_own_search_learns_and_resumes(series):
    straight = evolve(RBF(4), HillClimber(), *series, evaluations=1000)
    first = evolve(RBF(4), HillClimber(), *series, evaluations=15)
    resumed = evolve(RBF(4), HillClimber(), *series, evaluations=985, start=first.state)
    assert resumed.loss == straight.loss < first.loss / 2


def test_an_own_search_is_held_to_the_genome(series):
    x, y = series
    fit = evolve(BinaryElman(4), HillClimber(), x, y, evaluations=300)
    assert fit.loss == np.mean((fit.predict(x) > 0) != (y > 0))


def test_a_built_in_search_can_be_extended(series):
    class Watched(Genetic):
        def tell(self, state, candidates, losses):
            bests.append(losses.min())
            return Genetic.tell(state, candidates, losses)

    bests = []
    watched = evolve(RBF(4), Watched(), *series, evaluations=640)
    assert min(bests) == watched.loss == evolve(RBF(4), Genetic(), *series, evaluations=640).loss


@pytest.mark.parametrize(
    ("method", "result", "message"),
    [
        ("ask", np.zeros((3, 7)), r"shape \(n, 20\)"),
        ("ask", np.zeros((0, 20)), r"shape \(n, 20\)"),
        ("ask", np.full((3, 20), np.nan), "NaN"),
        ("ask", None, "HillClimber.ask"),
        ("tell", 0, "count from 1 to 10"),
    ],
)
def test_a_faulty_search_is_named(method, result, message, series):
    search = HillClimber()
    setattr(search, method, lambda *_: result)
    with pytest.raises(InputError, match=message):
        evolve(RBF(4), search, *series, evaluations=100)


def test_a_search_without_forget_cannot_meet_new_data(series):
    x, y = series
    state = evolve(RBF(4), HillClimber(), x, y, evaluations=10).state
    with pytest.raises(InputError, match="forget"):
        evolve(RBF(4), HillClimber(), x, -y, evaluations=10, start=state)
