"""What a run hands back: own models, blow-ups, files and the command."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Ridge
from typer.testing import CliRunner

import evofx
from evofx.cli import app
from evofx.market.scenario import MOST_STEPS, TRADED_MODELS

CHASERS = {"rule_followers": {"intensity": 0, "bias": 0}, "chartists": {"strength": 80, "memory": 0}}
RUNAWAY = {"market_maker": {"impact": 5}, "rule_followers": {"bias": -20}, "chartists": {"strength": 40}}


class Steady:
    def __init__(self, forecast):
        self.forecast = forecast

    def fit(self, window, rng):
        return self

    def predict(self, history):
        return np.full(len(history), self.forecast)


def test_a_regressor_finds_a_planted_edge():
    fared = evofx.simulate(CHASERS, steps=800, forecasters=[Ridge()]).groups.loc["Ridge"]
    assert fared.edge > 3 * fared.edge_error


def test_a_buyer_who_holds_earns_the_rise_less_half_a_spread():
    scenario = {"market_maker": {"impact": 0, "spread_bp": 100}, "fundamental": {"start": 2}}
    market = evofx.simulate(scenario, steps=300, forecasters=[Steady(1e-3)])
    closes, fared = market.prices.price.to_numpy()[199:], market.groups.loc["Steady"]
    on_paper = np.mean(closes[1:] / closes[:-1] - 1)
    assert (fared.paper_edge, fared.edge) == pytest.approx((on_paper, on_paper - 0.005 / 100))
    assert fared.total_return == pytest.approx(1e4 * (closes[-1] - 1.005 * closes[0]) / (2e4 * 2))


def test_forecasters_under_their_threshold_are_reported_idle():
    groups = [{"model": Steady(1e-3), "threshold_bp": bp, "name": f"at {bp}"} for bp in (9, 11)]
    (notice,) = evofx.simulate({}, steps=210, forecasters=groups).notices
    assert notice.startswith("These never traded: at 11.")


def test_separate_fits_get_their_own_random_streams():
    class Guesser(Steady):
        def fit(self, window, rng):
            return Steady(rng.normal())

    market = evofx.simulate({}, steps=210, forecasters=[{"model": Guesser(0), "count": 20, "fits": 10}])
    sides = np.sign(market.traders.position.to_numpy()[-20:])
    assert set(sides) == {-1, 1}
    assert_array_equal(sides[:10], sides[10:])


def test_a_broken_model_is_named():
    with pytest.raises(evofx.InputError, match="Steady returned NaN"):
        evofx.simulate({}, steps=210, forecasters=[Steady(np.nan)])


@pytest.mark.parametrize("plain", [True, False])
def test_every_model_copes_with_a_price_that_never_moves(plain):
    groups = [{"model": name, "plain": plain, "start": 95, "evaluations": 100} for name in TRADED_MODELS]
    still = {"fundamental": {"volatility": 0}, "market_maker": {"impact": 0}}
    market = evofx.simulate(still, steps=100, forecasters=groups)
    assert (market.prices.price == 1).all()
    assert np.isfinite(market.wealth).all(axis=None)
    assert market.to_dict()["facts"]["market"]["kurtosis"] is None


@pytest.mark.parametrize(
    ("scenario", "cause"),
    [
        (RUNAWAY, "by rule followers (100% of them chartists)"),
        ({"market_maker": {"impact": 5}, "forecasters": [{"model": Steady(-1), "limit": 1e9}]}, "selling by Steady"),
        ({"market_maker": {"news": 0, "impact": 0}, "fundamental": {"drift": 0.01}}, "Raise market_maker.news"),
        ({"fundamental": {"drift": -0.1}}, "fundamental.drift"),
        ({"market_maker": {"impact": 1e6}}, "Lower market_maker.impact"),
    ],
)
def test_a_blow_up_gives_its_step_and_cause_and_keeps_the_path(tmp_path, scenario, cause):
    market = evofx.simulate(scenario)
    assert cause in market.blow_up.cause
    assert len(market.prices) == market.blow_up.step - 1
    assert (market.prices.price / market.prices.fundamental).between(0.1, 10).all()
    market.save(tmp_path)
    assert len(pd.read_csv(tmp_path / "prices.csv")) == market.blow_up.step - 1
    assert json.loads((tmp_path / "result.json").read_text())["blow_up"]["step"] == market.blow_up.step
    assert f"blew up at step {market.blow_up.step:,}" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_books_at_a_blow_up_are_those_of_the_step_before():
    scenario = {"fundamental": {"drift": 0.1}}
    blown = evofx.simulate(scenario)
    sound = evofx.simulate(scenario, steps=blown.blow_up.step - 1)
    assert sound.blow_up is None
    pd.testing.assert_frame_equal(blown.traders, sound.traders, check_exact=True)
    assert_array_equal(blown.prices, sound.prices)


def test_the_command_writes_prices_that_evaluate_reads(tmp_path):
    (tmp_path / "mine.toml").write_text("[chartists]\nstrength = 2\n")
    words = ["simulate", str(tmp_path / "mine.toml"), "--steps", "400", "--seed", "2", "--json", "--out", str(tmp_path)]
    printed = CliRunner().invoke(app, words, catch_exceptions=False).stdout
    market = evofx.simulate(tmp_path / "mine.toml", steps=400, seed=2)
    assert json.loads(printed) == json.loads((tmp_path / "result.json").read_text()) == market.to_dict()
    assert list(pd.read_csv(tmp_path / "prices.csv")) == ["date", "price", "fundamental"]
    found = evofx.evaluate(tmp_path / "prices.csv", models=["mean"]).forecasts
    assert_allclose(found.actual, market.returns[-len(found) :], atol=1e-14)


@pytest.mark.parametrize("steps", [50_000, MOST_STEPS])
def test_the_longest_runs_have_dates_that_can_be_read(tmp_path, steps):
    market = evofx.simulate({"rule_followers": {"count": 10}, "noise_traders": {"count": 0}}, steps=steps)
    market.save(tmp_path)
    assert_allclose(evofx.load(tmp_path / "prices.csv").values, market.prices.price, rtol=1e-14)


def test_the_report_has_its_charts_and_shows_names_as_text():
    name = "<script>alert(1)</script>\x1b[2J"
    market = evofx.simulate({"name": name}, steps=210, forecasters=[{"model": "mean", "name": name}])
    assert {"Price and fundamental", "Strategy shares", "Wealth by kind of trader", "Tails"} <= set(market.figures)
    for page in (market.report.html(), market._repr_html_()):
        assert "<script>alert" not in page
        assert "&lt;script&gt;alert" in page
    assert "\x1b" not in repr(market)
