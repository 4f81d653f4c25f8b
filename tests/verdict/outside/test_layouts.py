"""Small tables in the layouts that statsforecast, neuralforecast and Prophet write."""

import numpy as np
import pandas as pd
import pytest

import evofx
from tests.rates import patterned, random_walk

RATE = random_walk(160).rename("EURUSD")
GUESS = pd.Series(np.random.default_rng(2).normal(0, 0.002, len(RATE)), RATE.index)


def cross_validation(rate=RATE, steps=3, stride=1):
    """`mine` expects the same return in each step from a cutoff."""
    first, ahead = np.repeat(np.arange(30, len(rate) - steps, stride), steps), np.arange(1, steps + 1)
    ahead = np.resize(ahead, len(first))
    prices = rate.to_numpy()
    columns = {"unique_id": rate.name, "ds": rate.index[first + ahead], "cutoff": rate.index[first]}
    return pd.DataFrame(
        columns | {"y": prices[first + ahead], "mine": prices[first] * np.exp(ahead * GUESS.to_numpy()[first])}
    )


def assert_forecasts(result, horizon, model="mine"):
    table = result.forecasts
    np.testing.assert_allclose(table[model], horizon * GUESS[table.origin], atol=1e-9)
    np.testing.assert_allclose(table.actual, np.log(RATE.shift(-horizon) / RATE)[table.origin])


@pytest.mark.parametrize(("asked", "horizon"), [(None, 1), (3, 3)])
@pytest.mark.parametrize("names", [("EURUSD", "GBPUSD"), (2, 1)])
def test_one_series_and_one_horizon_are_picked_from_a_file(tmp_path, asked, horizon, names):
    series = (RATE.rename(names[0]), random_walk(160, seed=1).rename(names[1]))
    pd.concat(map(cross_validation, series[::-1])).to_csv(tmp_path / "cv.csv")
    result = evofx.judge(RATE, tmp_path / "cv.csv", horizon=asked)
    assert (list(result.scores.index), result.test_steps) == (["no-change", "mine"], 127)
    assert_forecasts(result, horizon)
    assert f"only {names[0]} is judged" in (notices := " ".join(result.notices))
    assert "looks 1 to 3 steps ahead" in notices


def test_a_horizon_that_the_file_lacks_and_another_series_are_refused():
    with pytest.raises(evofx.InputError, match="its horizons are 1 to 3"):
        evofx.judge(RATE, cross_validation(), horizon=5)
    with pytest.raises(evofx.InputError, match="`y` column"):
        evofx.judge(random_walk(160, seed=1), cross_validation())


def test_models_fitted_on_log_prices_or_on_returns():
    table = cross_validation(stride=3)
    assert_forecasts(evofx.judge(RATE, table.assign(y=np.log(table.y), mine=np.log(table.mine)), horizon=2), 2)
    returns = table.assign(y=100 * np.log(RATE).diff()[table.ds].to_numpy(), mine=100 * GUESS[table.cutoff].to_numpy())
    assert_forecasts(evofx.judge(RATE, returns, horizon=3), 3)


def test_several_steps_as_columns_or_by_a_column_of_horizons():
    wide = pd.DataFrame({"origin": RATE.index} | {f"mine_h{h}": h * GUESS.to_numpy() for h in (1, 2, 5)})
    assert_forecasts(evofx.judge(RATE, wide), 1)
    assert_forecasts(evofx.judge(RATE, wide, horizon=5), 5)
    assert_forecasts(evofx.judge(RATE, (5 * GUESS).rename("mine t+5").rename_axis("origin")), 5)
    long = pd.DataFrame({"origin": RATE.index, "horizon": "1w", "mine": 5 * GUESS.to_numpy()})
    assert_forecasts(evofx.judge(RATE, long), 5)
    by_time = pd.DataFrame({"time": RATE.index[2:], "mine": 2 * GUESS.to_numpy()[:-2]})
    assert_forecasts(evofx.judge(RATE, by_time, horizon=2), 2)


def test_models_named_in_a_column():
    one = pd.DataFrame({"origin": RATE.index, "model": "mine", "forecast": GUESS.to_numpy()})
    result = evofx.judge(RATE, pd.concat([one, one.assign(model="other", forecast=0.001)]))
    assert list(result.scores.index) == ["no-change", "mine", "other"]
    assert_forecasts(result, 1)
    with pytest.raises(evofx.InputError, match="the same origin twice"):
        evofx.judge(RATE, pd.concat([one, one]))


def test_prophet_s_weekend_cutoffs_start_from_friday():
    table = cross_validation().drop(columns="unique_id").rename(columns={"mine": "yhat"})
    table = table[table.cutoff.dt.day_of_week == 4]
    table = table.assign(cutoff=table.cutoff + pd.Timedelta("36h"), yhat_lower=table.yhat - 0.01, yhat_upper=2.0)
    result = evofx.judge(RATE, table)
    assert_forecasts(result, 1, "yhat")
    assert set(result.range_scores.level) == {0.8}


@pytest.mark.parametrize(
    ("low", "centre", "high", "model"),
    [
        ("M-lo-90", "M", "M-hi-90", "M"),
        ("M-lo-90.0", "M-median", "M-hi-90.0", "M"),
        ("M_ql0.05", "M_ql0.5", "M_ql0.95", "M"),
        ("M-q-5", "M", "M-q-95", "M"),
        ("0.05", "mean", "0.95", "mean"),
        ("q05", "q50", "q95", "forecast"),
        ("lower", "M", "upper", "M"),
        ("M_p5", None, "M_p95", "M"),
    ],
)
def test_intervals_and_quantiles_are_scored_as_ranges(low, centre, high, model):
    table = cross_validation()
    ends = {low: table.mine * np.exp(-0.01), high: table.mine * np.exp(0.01)} | ({centre: table.mine} if centre else {})
    result = evofx.judge(RATE, table.drop(columns="mine").assign(**ends), horizon=2)
    assert list(result.scores.index) == ["no-change", model]
    errors = result.forecasts.actual - 2 * GUESS[result.forecasts.origin].to_numpy()
    record = result.range_scores.set_index("model").loc[model]
    assert record[["level", "cases"]].tolist() == [0.9, 64]
    assert (record.below, record.above) == pytest.approx(((errors < -0.01).mean(), (errors > 0.01).mean()))


def test_numbers_in_names_are_not_taken_for_quantiles():
    columns = {
        "ridge 0.1": GUESS,
        "ridge 0.9": GUESS / 2,
        "lstm_h32": -GUESS,
        "lstm_h64": -GUESS / 2,
        "vol high": GUESS,
    }
    result = evofx.judge(RATE, pd.DataFrame(columns).rename_axis("origin"))
    assert (list(result.scores.index[1:]), result.range_scores) == (list(columns), None)


def test_our_own_forecasts_at_a_horizon_get_the_same_scores(tmp_path):
    rate = patterned().rate
    ours = evofx.evaluate(rate, models=["linear"], horizon=5, level=0.8)
    ours.save(tmp_path)
    judged = evofx.judge(rate, tmp_path / "forecasts.csv")
    pd.testing.assert_frame_equal(judged.scores, ours.scores.drop(columns="train_fit"))
    assert vars(judged.ranges) == pytest.approx(vars(ours.ranges), nan_ok=True)
