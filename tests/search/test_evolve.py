import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from evofx import InputError, evolve
from evofx.networks import RBF, BinaryElman, Elman
from evofx.search import SEARCHES, Annealing, Diploid, Genetic, Greedy

NETWORKS = [Elman(4), RBF(4), BinaryElman(4)]
every_search = pytest.mark.parametrize("search", [method() for method in SEARCHES.values()], ids=list(SEARCHES))


def same_run(one, other):
    return all(np.array_equal(a, b) for a, b in zip(one.history, other.history, strict=True))


@every_search
@pytest.mark.parametrize("network", NETWORKS, ids=str)
def test_every_pair_learns_and_reports_a_loss_that_its_champions_reproduce(network, search, series):
    x, y = series
    fit = evolve(network, search, x, y, evaluations=1501)
    binary, genome = isinstance(network, BinaryElman), network.genome(2)
    for champion in fit.champions:
        forecasts = champion.predict(x)
        again = np.mean((forecasts > 0) != (y > 0)) if binary else np.mean((forecasts - y) ** 2)
        assert champion.loss == pytest.approx(again, rel=1e-5)
        assert np.all((genome.low <= champion.genes) & (champion.genes <= genome.high))
    assert fit.evaluations == fit.history.evaluations[-1] == 1501
    assert fit.loss == fit.champions[0].loss == fit.history.loss[-1] < (0.3 if binary else 0.8 * y.var())
    assert np.all(np.diff([champion.loss for champion in fit.champions]) > 0)
    assert np.all(np.diff(fit.history.loss) <= 0)


@every_search
def test_the_champion_is_the_best_of_exactly_the_budget(search, series):
    seen = []

    def loss(forecasts, y):
        seen.append(np.abs(forecasts - y).mean())
        return seen[-1]

    fit = evolve(RBF(4), search, *series, evaluations=150, loss=loss)
    assert len(seen) == 150
    assert [champion.loss for champion in fit.champions] == sorted(set(seen))[:5]


@every_search
def test_resuming_mid_generation_equals_a_straight_run(search, series):
    first = evolve(Elman(4), search, *series, evaluations=301, seed=3)
    resumed = evolve(Elman(4), search, *series, evaluations=399, start=first.state)
    straight = evolve(Elman(4), search, *series, evaluations=700, seed=3)
    assert (resumed.evaluations, resumed.loss) == (700, straight.loss)
    np.testing.assert_array_equal(resumed.genes, straight.genes)


def test_four_generations_then_six_in_a_new_process_equal_ten(series, tmp_path):
    x, y = series
    np.savez(tmp_path / "data", x=x, y=y)
    np.savez(tmp_path / "state", **evolve(RBF(4), Diploid(), x, y, evaluations=80).state)
    script = (
        "import numpy as np, evofx; from evofx.networks import RBF; from evofx.search import Diploid\n"
        "fit = evofx.evolve(RBF(4), Diploid(), **np.load('data.npz'), evaluations=120, start=np.load('state.npz'))\n"
        "np.save('genes', fit.history.genes)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    straight = evolve(RBF(4), Diploid(), x, y, evaluations=200)
    np.testing.assert_array_equal(np.load(tmp_path / "genes.npy"), straight.history.genes)


@every_search
def test_survivors_are_rescored_on_new_data(search, series):
    x, y = series
    old = evolve(RBF(4), search, x, y, evaluations=1000)
    new = evolve(RBF(4), search, x, 5 - y, evaluations=100, start=old.state)
    assert new.evaluations == 100
    assert new.loss == pytest.approx(np.mean((new.predict(x) - 5 + y) ** 2), rel=1e-5)
    assert new.loss > old.loss


@pytest.mark.parametrize("search", [Genetic(), Diploid()], ids=str)
def test_an_inherited_population_starts_with_its_champion(search, series):
    x, y = series
    old = evolve(RBF(4), search, x, y, evaluations=100 * search.population)
    new = evolve(RBF(4), search, x[1:], y[1:], evaluations=1, start=old.state)
    np.testing.assert_array_equal(new.genes, old.genes)


def test_a_changed_loss_function_is_not_mistaken_for_the_old(series):
    old = evolve(RBF(4), Genetic(8), *series, evaluations=80, loss=lambda f, y: (f - y) ** 2)
    new = evolve(RBF(4), Genetic(8), *series, evaluations=8, loss=lambda f, y: 9 + (f - y) ** 2, start=old.state)
    assert (new.evaluations, new.loss) == (8, pytest.approx(9 + old.loss))


def test_a_state_is_refused_if_damaged_or_from_another_search(series):
    state = evolve(RBF(4), Genetic(), *series, evaluations=64).state
    with pytest.raises(InputError, match="cannot continue as Genetic"):
        evolve(RBF(4), Genetic(32), *series, evaluations=1, start=state)
    with pytest.raises(InputError, match="damaged"):
        evolve(RBF(4), Genetic(), *series, evaluations=1, start=state | {"batch.scored": np.array(10**6)})


def test_threads_agree_exactly_and_seeds_differ(series):
    def run(seed):
        return evolve(Elman(4), Genetic(), *series, evaluations=2000, seed=seed)

    with ThreadPoolExecutor(4) as pool:
        threaded = list(pool.map(run, range(8)))
    assert all(same_run(fit, run(seed)) for seed, fit in enumerate(threaded))
    assert len({fit.loss for fit in threaded}) == 8


@pytest.mark.parametrize("search", [Greedy(), Annealing(), Genetic()], ids=str)
def test_the_interpreted_loop_takes_the_same_path_as_the_compiled(search, series):
    options = {"network": BinaryElman(4), "search": search, "x": series[0], "y": series[1], "evaluations": 400}
    own = evolve(**options, loss=lambda forecasts, y: (forecasts > 0) != (y > 0))
    np.testing.assert_array_equal(own.genes, evolve(**options).genes)


def test_the_penalty_is_added_as_documented(series):
    x, y = series
    fit, genome = evolve(RBF(4), Genetic(), x, y, evaluations=640, penalty=0.01), RBF(4).genome(2)
    pull = 0.01 * np.sum(genome.penalty * (fit.genes - genome.origin) ** 2)
    assert fit.loss == pytest.approx(np.mean((fit.predict(x) - y) ** 2) + pull, rel=1e-5)


@pytest.mark.parametrize("network", NETWORKS, ids=str)
def test_a_left_out_target_has_no_influence(network, series):
    x, y = series
    weights = np.arange(200) % 3
    fits = [
        evolve(network, Genetic(), x, np.where(weights, y, gap), evaluations=640, weights=weights)
        for gap in (9, np.nan)
    ]
    assert same_run(*fits)


def test_a_target_stops_the_search_after_its_generation(series):
    fit = evolve(Elman(4), Genetic(50), *series, evaluations=10**6, target=0.1)
    assert fit.evaluations % 50 == 0
    assert fit.loss <= 0.1 < evolve(Elman(4), Genetic(50), *series, evaluations=fit.evaluations - 50).loss


def test_history_stays_small_and_spread_over_a_long_run(series):
    marks = evolve(BinaryElman(4), Greedy(), *series, evaluations=500_000).history.evaluations
    assert 30 <= len(marks) <= 65
    assert np.diff(marks).max() < 50_000


def test_the_genetic_search_gives_an_elman_network_a_memory():
    """Of tomorrow's 5-day mean, today's explains 64%; remembering the last four moves explains 80%."""
    days = np.lib.stride_tricks.sliding_window_view(np.random.default_rng(0).normal(size=1005), 6)
    x, y = np.column_stack([days[:, 4], days[:, :5].mean(1) * 5**0.5]), days[:, 1:].mean(1) * 5**0.5
    assert evolve(Elman(10), Genetic(256), x, y, evaluations=25_600).loss < 0.3 * y.var()
