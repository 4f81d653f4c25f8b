import json
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

import evofx
from evofx.verdict.horizons import corrected_together
from tests.rates import as_rate, patterned

MEAN = {"models": ["mean"], "jobs": 1}
NOISE = 0.005 * np.random.default_rng(3).standard_normal(1600)
RATE = as_rate(NOISE)


def text(result):
    return " ".join(str(result).split())


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    evofx.train(RATE, path := tmp_path_factory.mktemp("models") / "rate.evofx", **MEAN)
    return path


def test_steps_tenors_and_dates_each_get_a_forecast_and_a_verdict():
    result = evofx.forecast("EURUSD", end="2024-03-27", horizon=[2, "3m", date(2024, 6, 28), "2"], **MEAN)
    assert [each.time for each in result.forecasts] == ["2024-04-02", "2024-06-27", "2024-06-28", "2024-04-02"]
    assert [each.verdict.horizon for each in result.forecasts] == [2, 63, 64, 2]
    shown = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert (shown["forecast"], shown["verdict"]) == (shown["forecasts"][0], shown["forecasts"][0]["verdict"])


def test_horizons_are_corrected_for_together():
    skilful = evofx.evaluate(patterned().rate, models=["linear"]).verdict
    strong, weak, none = corrected_together([replace(skilful, p_value=each) for each in (0.001, 0.03, 0.04)])
    assert [each.p_value for each in (strong, weak, none)] == pytest.approx([0.003, 0.06, 0.06])
    assert strong.skill
    assert not (weak.skill or weak.tradable)
    assert weak.text.startswith("No evidence of skill")


def test_a_model_file_serves_a_horizon_that_it_did_not_learn_and_says_so(model):
    day, month = evofx.forecast(RATE, using=model, horizon=[1, 21]).forecasts
    assert day == evofx.forecast(RATE, **MEAN).forecast
    assert (month.rate, month.p_up, month.verdict.p_value) == (month.last, 0.5, None)
    assert "Direction was not judged" in month.verdict.text
    assert np.log(month.high / month.low) == pytest.approx(2 * 1.645 * 0.005 * np.sqrt(21), rel=0.15)


def test_an_old_fit_is_named_beside_the_figure(tmp_path):
    evofx.train(RATE[:500], tmp_path / "m", **MEAN)
    assert "last fitted" in evofx.forecast(RATE, using=tmp_path / "m").forecast.warnings[-1]


def test_a_model_trained_for_a_tenor_is_judged_there_whatever_the_calendar(tmp_path):
    evofx.train(RATE[:-20], tmp_path / "m", horizon="1m", **MEAN)
    for end in range(-20, -1, 6):
        assert evofx.forecast(RATE[:end], using=tmp_path / "m", horizon="1m").verdict.p_value is not None


@pytest.mark.parametrize("options", [{"target": "mean5"}, {"train": 60}])
def test_a_horizon_that_cannot_be_learnt_still_gets_a_range(options):
    ahead = evofx.forecast(RATE, horizon=63, **options, **MEAN).forecast
    assert ahead.low < ahead.last < ahead.high
    assert "not judged" in ahead.verdict.text


def test_a_centre_leaves_no_change_only_with_a_record():
    still, drifting = (evofx.forecast(as_rate(NOISE + each), horizon=21, **MEAN).forecast for each in (0, 0.001))
    assert still.rate == still.last
    assert np.log(drifting.rate / drifting.last) == pytest.approx(0.021, rel=0.35)


def test_chances_risk_and_fan_agree_with_the_quantiles(model):
    plain = evofx.forecast(RATE, using=model, horizon=21, level=0.95).forecast
    asked = {"using": model, "horizon": [21, 5], "level": 0.95, "above": plain.high, "below": [plain.low, plain.high]}
    result = evofx.forecast(RATE, **asked, exposure=1e6)
    assert [each.ending for each in result.forecast.chances] == pytest.approx([0.025, 0.025, 0.975])
    assert [each.touching for each in result.forecast.chances] == pytest.approx([0.05, 0.05, 1])
    long, short = result.forecast.exposure, evofx.forecast(RATE, **asked, exposure=-1e6).forecast.exposure
    assert long.expected_shortfall > long.value_at_risk == pytest.approx(1e6 * (plain.last - plain.low))
    assert short.expected_shortfall > short.value_at_risk == pytest.approx(1e6 * (plain.high - plain.last))
    fan = result.fan.set_index("horizon").select_dtypes("number")
    for each in result.forecasts:
        assert fan.loc[each.horizon].tolist() == pytest.approx(list(each.quantiles.values()))
    assert (np.diff(fan) > 0).all()
    assert (np.diff(fan["0.95"]) > 0).all()


@pytest.mark.parametrize("rates", [(2, 5.0), ("2", "5%"), (pd.Series(2.0, RATE.index), "5,0")])
def test_the_forward_follows_from_numbers_or_series_and_leaves_a_saved_forecast_alone(model, rates):
    ahead = evofx.forecast(RATE, using=model, horizon=65, rates=rates).forecast
    assert ahead.forward == pytest.approx(ahead.last * (1 + 0.05 * 91 / 360) / (1 + 0.02 * 91 / 360))
    assert ahead.quantiles == evofx.forecast(RATE, using=model, horizon=65).forecast.quantiles


def test_a_model_file_keeps_rates_that_are_numbers(tmp_path):
    trained = evofx.train(RATE, tmp_path / "m", rates=(-0.5, 2), models=["uip"])
    assert evofx.forecast(RATE, using=tmp_path / "m").forecast == trained.forecast


def test_the_coverage_of_a_few_cases_is_not_quoted(model):
    few = evofx.forecast(RATE, using=model, horizon=300)
    assert (few.forecast.cases, isinstance(few.forecast.coverage, float)) == (1, True)
    assert "held" not in text(few)
    assert "held" in text(evofx.forecast(RATE, using=model))


@pytest.mark.parametrize(("target", "name"), [("return", "mean"), ("volatility", "garch")])
@pytest.mark.parametrize("horizon", [1, 10])
def test_the_level_sets_the_ranges_of_the_backtest(target, name, horizon):
    result = evofx.evaluate("EURUSD", level=0.8, horizon=horizon, target=target, models=[name], test=2000)
    held = result.forecasts.actual.between(result.forecasts.low, result.forecasts.high).mean()
    assert held == pytest.approx(0.8, abs=0.04)
    assert result.to_dict()["ranges"]["coverage"] == pytest.approx(held if target == "return" else 0.8, abs=0.03)


@pytest.mark.parametrize("horizon", [1, 21])
def test_volatility_is_given_for_a_step_and_a_year(horizon):
    ahead = evofx.forecast(RATE, target="volatility", models=["ewma"], horizon=horizon).forecast
    assert ahead.volatility == pytest.approx(0.005, rel=0.2)
    assert ahead.volatility_per_year == pytest.approx(ahead.volatility * np.sqrt(261), rel=0.01)


def test_the_chance_of_a_rise_is_calibrated():
    found = evofx.evaluate(
        patterned("linear", days=8000, strength=0.3).rate, models=["linear"], test=2000
    ).walk.prediction()
    for likely in (found.p_up > 0.6, found.p_up < 0.4):
        assert np.mean(found.actual[likely] > 0) == pytest.approx(found.p_up[likely].mean(), abs=0.03)


def test_a_forecast_says_when_a_bars_price_is_for_and_that_it_is_past():
    close = pd.Series(
        RATE.to_numpy(),
        pd.date_range(pd.Timestamp.now().floor("D") - pd.Timedelta(days=100), periods=len(RATE), freq="h", tz="UTC"),
    )
    result = evofx.forecast(
        pd.DataFrame({"open": close.shift(1), "high": close * 1.01, "low": close / 1.01, "close": close}), **MEAN
    )
    ahead = result.forecast
    assert pd.Timestamp(ahead.due) - pd.Timestamp(ahead.time) == pd.Timedelta(hours=1)
    assert f"Forecast for {ahead.due}" in text(result)
    assert result.fan.due[0] == pd.Timestamp(ahead.due)
    warning = ahead.warnings[0]
    assert text(result).index(warning) < text(result).index("Verdict")
    assert warning in result.fan.warnings[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"above": -1}, "`above`"),
        ({"below": "low"}, "`below`"),
        ({"exposure": float("nan")}, "`exposure`"),
        ({"horizon": 0}, "`horizon`"),
        ({"horizon": 2.5}, "`horizon`"),
        ({"horizon": "soon"}, "as a horizon"),
        ({"horizon": "1990-01-01"}, "not after"),
        ({"horizon": "5y"}, "too long"),
        ({"level": 95}, "`level`"),
        ({"rates": (2, float("inf"))}, "`rates`"),
    ],
)
def test_bad_questions_are_refused(model, options, message):
    with pytest.raises(evofx.InputError, match=message):
        evofx.forecast(RATE, using=model, **options)


def test_the_volatility_recovers_from_a_wild_move_with_the_range():
    wild = as_rate(NOISE / 5 + 0.35 * (np.arange(1600) == 1560))
    ahead = evofx.forecast(wild, target="volatility", models=["ewma"], jobs=1).forecast
    assert ahead.volatility < 3 * 0.001
