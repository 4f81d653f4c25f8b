import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evofx
from benchmarks.planted import as_rate
from tests.rates import QUICK, patterned, random_walk

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name: runpy.run_path(str(EXAMPLES / f"{name}.py"))


@pytest.mark.parametrize(("rate", "pays"), [(patterned("echo", days=700).rate, True), (random_walk(700), False)])
def test_the_trader_learns_whether_it_would_have_paid(example, rate, pays):
    bars = pd.DataFrame({"<OPEN>": rate.shift().bfill(), "<HIGH>": rate * 1.02, "<LOW>": rate / 1.02, "<CLOSE>": rate})
    bars.round(5).assign(**{"<TICKVOL>": 900, "<VOL>": 0, "<SPREAD>": 8}).to_csv(
        "EURUSD_Daily.csv", sep="\t", index_label="<DATE>", date_format="%Y.%m.%d", encoding="utf-16"
    )
    assert example("trader")["would_it_have_paid"]("EURUSD_Daily.csv", **QUICK) is pays
    assert Path("results/trades.csv").exists()
    assert abs(example("trader")["position_now"]("EURUSD_Daily.csv")) == pays


def test_the_analyst_gets_a_range_though_offline_and_trains_once(example, monkeypatch, capsys):
    def offline():
        raise evofx.InputError("The ECB cannot be reached.")

    monkeypatch.setattr(evofx, "update_ecb", offline)
    job = example("analyst")["print_ranges"]
    job(start="2021", evaluations=100)
    trained = Path("eurgbp.evofx").stat().st_mtime_ns
    job()
    lines = capsys.readouterr().out.splitlines()
    assert lines[:3] == lines[3:]
    assert Path("eurgbp.evofx").stat().st_mtime_ns == trained
    last, low, high, _, at_risk, shortfall = map(float, lines[0].split(",")[2:])
    assert 0.95 * last < low < last < high < 1.05 * last
    assert shortfall > at_risk == pytest.approx(2e6 * (high - last), rel=0.02)


def test_the_researcher_s_forecaster_and_search_find_what_is_there(example):
    notebook = example("researcher")
    assert "Reversal" in notebook["result"].scores.index
    shocks = 0.006 * np.random.default_rng(0).normal(size=701)
    options = {"models": ["elman", notebook["Reversal"]()], "search": notebook["CrossEntropy"](), "evaluations": 1500}
    scores = evofx.evaluate(as_rate(shocks[1:] - 0.6 * shocks[:-1]), **options, train=400, test=300).scores
    assert (scores.rmse_ratio[["elman", "Reversal"]] < 0.95).all()


def test_the_taylor_rule_finds_inflation_s_effect_only_once_it_is_published(example):
    rng, months = np.random.default_rng(0), pd.date_range("2000-01-01", periods=260, freq="MS")
    prices = [pd.Series(100 * np.exp(rng.normal(0.002, 0.003, 260).cumsum()), months, name=each) for each in "ab"]
    levels = [pd.Series(5 + rng.normal(0, 0.1, 260).cumsum(), months, name=each) for each in "cdef"]

    def scores(news):
        moves = news.fillna(0) + rng.normal(0, 0.01, 260)
        pair = pd.Series(np.exp(moves.cumsum()).to_numpy(), months + pd.offsets.MonthEnd(), name="pair")
        return example("taylor_rule")["contest"]([*prices, *levels], pair, test=30).scores

    inflation = np.log(prices[0]).diff(12) - 0.024
    assert (scores(inflation.shift(3)).rmse_ratio[["taylor-rule", "elman"]] < 0.95).all()
    assert scores(3 * (np.log(prices[0]).diff().shift() - 0.002)).rmse_ratio["taylor-rule"] > 0.98


def test_the_taylor_rule_runs_on_real_fundamentals(example, shared):
    names = ("us_cpi", "ea_hicp", "us_unemployment", "ea_unemployment_oecd")
    files = [*(f"{name}_monthly" for name in names), "us_fed_funds_daily", "ea_deposit_rate_daily"]
    result = example("taylor_rule")["contest"]([shared / "data" / f"{each}.csv" for each in files], test=12, end="2022")
    assert result.scores.rmse_ratio[["taylor-rule", "elman", "uip"]].between(0.95, 1.25).all()


def test_purchasing_power_is_found_where_the_real_rate_reverts(example):
    rng, months = np.random.default_rng(0), pd.date_range("1960-01-01", periods=700, freq="MS")
    us, euro = (pd.Series(np.exp(rng.normal(drift, 0.002, 700).cumsum()), months) for drift in (0.003, 0.002))
    real = pd.Series(rng.normal(0, 0.2, 700), months).ewm(alpha=0.2).mean()
    pair = (us / euro * np.exp(real)).set_axis(months + pd.offsets.MonthEnd())
    result = example("taylor_rule")["parity_contest"]([us, euro], pair, test=60, evaluations=200)
    assert result.scores.rmse_ratio["purchasing-power"] < 0.9
    assert (result.verdict.skill, result.verdict.horizon) == (True, 12)
