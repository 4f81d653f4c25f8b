import numpy as np
import pandas as pd
import pytest

import evofx
from tests.rates import patterned, random_walk

DATA = patterned()
NEXT = DATA.oracle.shift(-1).dropna()


@pytest.mark.parametrize("target", ["return", "mean5"])
def test_our_own_forecasts_file_gets_the_same_scores(tmp_path, target):
    ours = evofx.evaluate(DATA.rate, models=["mean", "linear"], target=target)
    ours.save(tmp_path)
    judged = evofx.judge(DATA.rate, tmp_path / "forecasts.csv", target=target)
    pd.testing.assert_frame_equal(judged.scores, ours.scores.drop(columns="train_fit"))


def test_prices_and_returns_by_origin_or_by_time_agree():
    prices = (DATA.rate * np.exp(NEXT)).dropna()
    frames = [
        pd.DataFrame({stamp: dates, "theirs": values.to_numpy()})
        for stamp, dates in (("origin", DATA.index[:-1]), ("time", DATA.index[1:]))
        for values in (NEXT, prices)
    ]
    first, *others = (evofx.judge(DATA.rate, frame) for frame in frames)
    assert first.verdict.skill
    for other in others:
        pd.testing.assert_frame_equal(other.scores, first.scores)


def test_a_lagged_copy_of_the_price_has_no_skill():
    result = evofx.judge(DATA.rate, pd.DataFrame({"time": DATA.index[1:], "lstm": DATA.rate.to_numpy()[:-1]}))
    assert result.scores.rmse_ratio["lstm"] == 1
    assert not result.verdict.skill


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"date": NEXT.index, "theirs": NEXT}, "origin"),
        ({"origin": NEXT.index, "theirs": 100 * NEXT}, 'units="prices"'),
        ({"origin": NEXT.index[5:6], "theirs": NEXT[5:6]}, "Too little data"),
        ({"time": NEXT.index, "actual": np.log(DATA.rate).diff().shift(-1)[:-1], "theirs": NEXT}, "`actual` column"),
        ({"origin": DATA.index, "Actual Price": DATA.rate, "theirs": DATA.rate}, "`Actual Price` column"),
        ({"origin": NEXT.index[::5], "theirs": NEXT[::5]}, "about 5 steps of rate apart"),
        ({"origin": NEXT.index, "horizon": 0.5 + 0 * NEXT, "theirs": NEXT}, "whole steps"),
        ({"origin": NEXT.index[::21], "horizon": 1 + 0 * NEXT[::21], "theirs": NEXT[::21]}, "about 21 steps"),
        ({"time": DATA.index[5::5], "actual": DATA.rate[5::5], "naive": DATA.rate[:-5:5]}, "about 5 steps"),
        ({"ds": NEXT.index, "theirs": NEXT}, "no `cutoff`"),
        ({"origin": DATA.index[:-5:5], "time": DATA.index[5::5], "theirs": NEXT[:-4:5]}, "made from longer bars"),
        ({"origin": NEXT.index, "theirs": np.sign(NEXT)}, 'units="positions"'),
        ({"time": DATA.index[1:], "theirs": (NEXT > 0) * np.log(DATA.rate).diff().shift(-1)[:-1]}, 'units="pnl"'),
    ],
)
def test_unclear_forecasts_are_refused(columns, message):
    with pytest.raises(evofx.InputError, match=message):
        evofx.judge(DATA.rate, pd.DataFrame({name: np.asarray(each) for name, each in columns.items()}))


def scores(forecasts, series=DATA.rate, **options):
    return evofx.judge(series, pd.DataFrame(forecasts), **options).scores


def test_columns_that_are_no_forecasts_and_other_units_change_nothing(tmp_path):
    plain = {"origin": NEXT.index, "theirs": NEXT}
    extras = {"y_true": DATA.rate.shift(-1)[:-1], "close": DATA.rate.shift(-1)[:-1], "Horizon": 1}
    pd.DataFrame(plain | {"theirs": NEXT.map("{:.10%}".format)}).to_csv(tmp_path / "percent.csv", index=False)
    for other in (
        scores(plain | extras),
        scores(plain | {"theirs": 100 * NEXT}, units="percent"),
        scores(plain | {"origin": NEXT.index + pd.Timedelta("14h15min")}),
        evofx.judge(DATA.rate, tmp_path / "percent.csv").scores,
    ):
        pd.testing.assert_frame_equal(other, scores(plain))


def test_occasional_forecasts_are_judged_when_they_say_what_for():
    assert scores({"origin": DATA.index[:-1:2], "time": DATA.index[1::2], "theirs": NEXT[::2]}).p_value.min() < 0.01
    by_outcomes = {"time": DATA.index[1::5], "actual": DATA.rate[1::5].to_numpy(), "naive": DATA.rate[::5].to_numpy()}
    assert scores(by_outcomes).rmse_ratio["naive"] == 1


def test_yesterday_s_price_is_never_taken_for_a_forecast_of_the_week():
    with pytest.raises(evofx.InputError, match="made after its steps began"):
        scores({"time": DATA.index[1:], "naive": DATA.rate.to_numpy()[:-1]}, every="week")


def test_months_are_matched_however_they_are_dated_but_never_to_an_earlier_price():
    rate = random_walk(3000)[:"2015"]
    months = rate.resample("ME").last()
    naive = months.to_numpy()[:-1]
    for stamps in (months.index, months.index.to_period().to_timestamp()):
        result = evofx.judge(rate, pd.DataFrame({"time": stamps[1:], "naive": naive}), every="month")
        assert (result.test_steps, result.scores.rmse_ratio["naive"]) == (len(months) - 2, 1)
    with pytest.raises(evofx.InputError, match="Date them as the series is dated"):
        scores({"time": months.index[1:], "naive": naive}, rate.resample("MS").first())


def test_hours_are_matched_only_when_both_zones_are_known():
    hours = pd.date_range("2024-01-08", periods=500, freq="h", tz="UTC")
    athens = DATA.rate.set_axis(hours.tz_convert("Europe/Athens").tz_localize(None))
    naive = {"time": hours[1:], "naive": athens.to_numpy()[:-1]}
    with pytest.raises(evofx.InputError, match="no time zone"):
        scores(naive, athens)
    assert scores(naive, athens, when="Europe/Athens").rmse_ratio["naive"] == 1


def test_a_verdict_is_not_saved_over_the_forecasts_that_it_judged(tmp_path):
    NEXT.to_csv(tmp_path / "forecasts.csv", index_label="origin")
    with pytest.raises(evofx.InputError, match="would overwrite"):
        evofx.judge(DATA.rate, tmp_path / "forecasts.csv").save(tmp_path)
