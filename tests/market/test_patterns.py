"""What the shipped markets look like. benchmarks/market_facts.py measures the default with its forecasters."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.tsa.stattools import acf

import evofx
from evofx.market import read_scenario
from evofx.market.facts import stylised_facts


def without_forecasters(name):
    return read_scenario(name).to_dict() | {"forecasters": []}


def median_facts(scenario):
    runs = [evofx.simulate(scenario, steps=7000, seed=seed) for seed in range(10)]
    return pd.DataFrame([stylised_facts(run.returns) for run in runs]).median()


def test_the_facts_agree_with_scipy_and_statsmodels():
    returns = np.random.default_rng(0).standard_t(5, 500)
    shape = [stats.tstd(returns), stats.kurtosis(returns, fisher=False), acf(returns)[1]]
    assert stylised_facts(returns).tolist() == pytest.approx([*shape, *acf(abs(returns), nlags=100)[[1, 20, 100]]])


def test_the_default_market_looks_like_a_currency():
    facts = median_facts(without_forecasters("default"))
    assert 0.003 < facts["deviation"] < 0.01
    assert abs(facts["autocorrelation"]) < 0.05
    assert 4 < facts["kurtosis"] < 12
    assert facts["clustering_1"] > 0.08
    assert facts["clustering_20"] > 0.03


def test_without_switching_the_same_shocks_give_thin_tails_and_no_clustering():
    facts = median_facts({"rule_followers": {"intensity": 0}})
    assert facts["kurtosis"] == pytest.approx(3, abs=0.1)
    assert facts[["clustering_1", "clustering_20"]].abs().max() < 0.02


def test_the_default_has_every_kind_of_trader_and_all_of_them_trade():
    groups = evofx.simulate(steps=300).groups
    assert set(groups.index) == {"rule followers", "noise traders", "binary-elman", "elman", "rbf", "macd", "mean"}
    assert (groups.volume_share > 0).all()


@pytest.mark.parametrize("seed", range(3))
def test_bubbles_grow_large_and_burst_faster_than_they_grew(seed):
    prices = evofx.simulate(without_forecasters("bubbles"), seed=seed).prices
    gap = np.log(prices.price / prices.fundamental)
    outward = np.sign(gap.shift(10)) * gap.diff(10)
    assert gap.abs().max() > 0.25
    assert -outward.min() > 1.5 * outward.max()


def test_the_crowd_of_networks_wins_on_paper_and_loses_in_the_market():
    networks = evofx.simulate("crowd", steps=2000).groups.loc[["binary-elman", "elman", "rbf"]]
    assert (networks.paper_edge > 3 * networks.edge_error).all()
    assert networks.edge.mean() < 0
