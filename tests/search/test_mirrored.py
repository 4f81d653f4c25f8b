import numpy as np
import pytest

from evofx.networks import Genome
from evofx.search import MirroredES


def generations(genome, loss, limit, population=16):
    search = MirroredES(population)
    state = search.begin(genome, np.random.default_rng(0))
    for _ in range(limit):
        candidates = search.ask(state, 1)
        search.tell(state, candidates, loss(candidates.astype(float)))
        yield candidates


def test_each_pair_lies_either_side_of_one_centre():
    for candidates in generations(Genome.of(5, low=-99, high=99), lambda genes: (genes - 3) ** 2 @ np.ones(5), 10):
        centres = candidates.reshape(8, 2, 5).mean(axis=1)
        np.testing.assert_allclose(centres - centres[0], 0, atol=1e-5)


@pytest.mark.parametrize(("size", "population"), [(1, 16), (8, 200), (20, 12), (20, 16), (200, 16)])
def test_it_descends_a_steep_ellipsoid_of_any_size(size, population):
    def ellipsoid(genes):
        return (genes - 1) ** 2 @ np.logspace(0, 4, size)

    run = generations(Genome.of(size), ellipsoid, 300 + 20 * size, population)
    assert any(ellipsoid(candidates).min() < 1e-4 for candidates in run)


def test_restarts_leave_local_optima_one_gene_at_a_time():
    """Each gene has its better optimum on the positive side, so one start in 256 gets all eight right."""

    def wells(genes):
        return 1 + ((np.abs(genes) - 1) ** 2 + 0.01 * (genes < 0) * (np.abs(genes) > 0.8)).sum(axis=1)

    losses = [wells(candidates).min() for candidates in generations(Genome.of(8), wells, 2000)]
    assert min(losses[:50]) > 1.005 > min(losses)


def test_it_finds_an_optimum_on_a_bound_and_among_whole_numbers():
    genome = Genome.of(4, low=-2, high=2, integer=[True, True, False, False])
    *_, last = generations(genome, lambda genes: (genes - [1.2, -9, 9, 0.5]) ** 2 @ np.ones(4), 40)
    np.testing.assert_allclose(np.median(last, axis=0), [1, -2, 2, 0.5], atol=0.05)


def test_a_flat_loss_leaves_it_finite():
    *_, last = generations(Genome.of(3), lambda genes: np.full(len(genes), np.inf), 2000)
    assert np.abs(last).max() <= 10
