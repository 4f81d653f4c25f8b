import numpy as np
import pytest

from evofx.models import NETWORKS, build_model
from evofx.models.committee.priors import Expect, WithPrior
from evofx.networks import Elman
from evofx.options import settings_of
from tests.rates import patterned, table_of


def fit(name, table, seed=0):
    return build_model(name, settings_of({})).fit(table[:1000], np.random.default_rng(seed))


@pytest.mark.parametrize(
    ("name", "rule"), [("elman", "linear"), ("elman", "product"), ("rbf", "bump"), ("binary-elman", "parity")]
)
def test_a_planted_rule_is_mostly_captured(name, rule):
    data = patterned(rule, days=1600, strength=0.3)
    table = table_of(data)
    forecasts, oracle = fit(name, table).predict(table)[1000:], data.oracle.to_numpy()[1002:]
    assert 1 - np.sum((forecasts - oracle) ** 2) / np.sum(oracle**2) > 0.5


@pytest.mark.parametrize("name", NETWORKS)
def test_noise_is_forecast_near_no_change(name):
    tables = [table_of(patterned("noise", days=1200, seed=seed)) for seed in range(4)]
    harm = [np.mean((fit(name, table).predict(table) / table.scale)[1000:] ** 2) for table in tables]
    assert np.mean(harm) < 0.004


def test_volatility_that_follows_an_input_is_found():
    data = patterned("noise", days=1600)
    lead = np.log(data["index"]).diff().shift().fillna(0) / 0.01
    data["rate"] = np.exp((np.log(data.rate).diff().fillna(0) * np.exp(0.4 * lead)).cumsum())
    table = table_of(data, "volatility")
    relative = np.log(fit("elman", table).predict(table) / table.scale**2)
    assert np.corrcoef(relative[1000:], lead.to_numpy()[1002:])[0, 1] > 0.8


def test_a_prior_reaches_only_the_weights_that_it_names():
    network = Elman(hidden=2)
    genome = WithPrior(network, (Expect("recurrent", 0.25, 7),)).genome(3)
    costs = network.unpack(genome.penalty, 3)
    assert (costs.recurrent == 7).all()
    assert genome.penalty.sum() == 4 * 7
    assert (network.unpack(genome.scale, 3).recurrent == 0.25).all()
