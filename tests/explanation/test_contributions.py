import numpy as np
import pytest

import evofx
from evofx.explanation.attribution import attribute
from evofx.models import NETWORKS
from evofx.networks import BinaryElman, Elman
from tests.rates import QUICK, patterned, random_walk

X = np.random.default_rng(0).normal(size=(700, 2))
NO_RESETS = np.zeros(len(X), bool)
TRAIN = 600


def assert_parts_add_up(result):
    for name, network in result.explain().networks.items():
        total = network.contributions.sum(axis=1).to_numpy()
        made = np.append(result.forecasts[name], network.forecast)[-len(total) :]
        assert len(total) > 50
        if result.target == "volatility":
            assert np.exp(total) == pytest.approx(made, rel=1e-4, abs=0)
        else:
            assert total == pytest.approx(made, abs=1e-5 * np.abs(made).max())
        assert network.parts(2).sum() == pytest.approx(total[-1])


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("target", ["return", "mean5", "volatility"])
def test_contributions_sum_to_each_forecast(target, plain):
    result = evofx.evaluate(patterned(strength=0.5).rate, models=NETWORKS, target=target, plain=plain, **QUICK)
    assert_parts_add_up(result)
    why = result.explain()
    assert any(network.members for network in why.networks.values())
    assert why.ensemble.contribution.sum() == pytest.approx(result.walk.forecasts["ensemble"][-1])


def test_contributions_sum_to_a_variance_that_has_hit_its_limit():
    pegged = random_walk()
    pegged.iloc[280:] = pegged.iloc[280]
    assert_parts_add_up(evofx.evaluate(pegged, models=NETWORKS, target="volatility", **QUICK))


def test_a_nearly_linear_elman_network_is_split_as_its_formula_says():
    small, decay = 0.01, 0.6
    genes = np.array([0, small, -2 * small, decay, 1, 0.3])
    found = attribute(Elman(1), genes, X, NO_RESETS, TRAIN, TRAIN)
    centred = X - X[:TRAIN].mean(axis=0)
    for delay in range(5):
        formula = decay**delay * genes[1:3] * centred[TRAIN - delay : len(X) - delay]
        assert found.shares[:, delay] == pytest.approx(formula, abs=0.1 * small)
    assert np.abs(found.older).max() < 1e-6


def test_an_input_with_no_weight_gets_no_share():
    genes = np.random.default_rng(1).normal(0, 0.6, Elman(3).genome(2).size)
    genes[2:-1:7] = 0
    shares = attribute(Elman(3), genes, X, NO_RESETS, TRAIN, TRAIN).shares
    assert np.abs(shares[..., 1]).max() < 1e-9 < np.abs(shares[..., 0]).mean()


def test_a_delay_line_is_credited_to_its_lag():
    latest, echo = [1, 0, 0, 0], [0, 1, 0, 1]
    shares = attribute(BinaryElman(2), np.array([*latest, *echo]), X[:, :1], NO_RESETS, TRAIN, TRAIN).shares[..., 0]
    assert shares[:, 1] == pytest.approx(np.sign(X[TRAIN - 1 : -1, 0]), abs=0.15)
    assert not shares[:, 2:].any()


def test_nothing_before_a_hole_gets_a_share():
    resets = np.arange(len(X)) == len(X) - 3
    genes = np.array([0, 0.3, 0.3, 0.9, 1, 0])
    shares = attribute(Elman(1), genes, X, resets, TRAIN, TRAIN).shares[-1]
    assert np.abs(shares[3:]).max() < 1e-12 < np.abs(shares[:3]).min()


def test_shares_stay_within_the_outputs_range_in_a_chaotic_network():
    network, x = Elman(8), X[:, :1]
    genes = np.random.default_rng(0).normal(0, 1.5, network.genome(1).size)
    found, outputs = attribute(network, genes, x, NO_RESETS, TRAIN, TRAIN), network.predict(genes, x)
    assert found.older.std() > 0.1 * outputs.std()
    assert max(np.abs(found.shares).max(), np.abs(found.older).max()) < np.ptp(outputs)
