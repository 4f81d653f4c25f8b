import cmaes
import numpy as np

from evofx.networks import Genome
from evofx.search import SeparableCMA

STEEPNESS = np.logspace(0, 4, 20)


def ellipsoid(points):
    return (np.asarray(points, float) - 1) ** 2 @ STEEPNESS


def generations(limit):
    search = SeparableCMA()
    state = search.begin(Genome.of(20), np.random.default_rng(0))
    for _ in range(limit):
        candidates = search.ask(state, 1)
        search.tell(state, candidates, ellipsoid(candidates))
        yield ellipsoid(candidates).min()


def test_it_learns_a_steep_ellipsoid_as_fast_as_the_library():
    library, best = cmaes.SepCMA(np.zeros(20), 0.5, population_size=32, seed=0), np.inf
    while best > 1e-6:
        points = [library.ask() for _ in range(32)]
        library.tell(list(zip(points, ellipsoid(points), strict=True)))
        best = ellipsoid(points).min()
    assert min(generations(int(1.2 * library.generation))) <= 1e-6


def test_it_restarts_once_it_has_converged():
    losses = np.array(list(generations(400)))
    assert losses[np.argmax(losses < 1e-6) :].max() > 100
