import numpy as np
import pytest

from evofx import evolve
from evofx.networks import RBF, BinaryElman, Elman, Genome, Profit
from evofx.search import Annealing, Genetic


class Copier:
    """It has no kernel, and its output is its input."""

    def genome(self, inputs):
        return Genome.of(1)

    def predict(self, genes, x, resets=None):
        return np.tile(x[:, 0], (len(genes), 1))


def test_by_hand():
    """Positions 0.5, 1, -1 and, from flat after the reset, -1. The second step is held but not counted."""
    options = {"weights": [1, 0, 2, 1], "resets": [0, 0, 0, 1], "loss": Profit([0.1, np.nan, 0.2, 0.3])}
    fit = evolve(Copier(), Genetic(2), [0.5, 7, -1, -3], [2, np.nan, 1, -4], evaluations=1, **options)
    assert fit.loss == pytest.approx(-((1 - 0.05) + 2 * (-1 - 0.4) + (4 - 0.3)) / 4)


@pytest.mark.parametrize("network", [Elman(4), RBF(4), BinaryElman(4)], ids=str)
def test_a_network_trades_an_edge_only_while_it_pays(network):
    x = np.random.default_rng(0).normal(size=500)
    free, dear = (
        evolve(network, Annealing(), x, np.sign(x), evaluations=2000, loss=loss) for loss in ("profit", Profit(5))
    )
    free_turnover, dear_turnover = (np.abs(np.diff(Profit.positions(fit.predict(x)))).mean() for fit in (free, dear))
    assert free.loss < -0.9
    assert free_turnover > 0.9 > 0.05 > dear_turnover


def test_a_changed_cost_is_new_data(series):
    """The champion never trades at the last step, so only the costs themselves can tell."""
    old = evolve(BinaryElman(4), Annealing(), *series, evaluations=640, loss=Profit(50))
    costs = np.append(np.full(199, 50), 51)
    assert (
        evolve(BinaryElman(4), Annealing(), *series, evaluations=1, loss=Profit(50), start=old.state).evaluations == 641
    )
    assert (
        evolve(BinaryElman(4), Annealing(), *series, evaluations=1, loss=Profit(costs), start=old.state).evaluations
        == 1
    )
