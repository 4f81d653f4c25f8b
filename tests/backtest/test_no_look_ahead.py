import numpy as np
import pandas as pd
import pytest

import evofx
from tests.rates import NOON, QUICK, patterned, random_walk


def evaluate(data, **options):
    rates = [evofx.load(data[column], kind="level", when=NOON) for column in ("base", "quote")]
    inputs = [evofx.load(data["index"], when=NOON), rates[0]]
    return evofx.evaluate(data.rate, when=NOON, inputs=inputs, rates=rates, **QUICK | options)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"horizon": 21},
        {"horizon": 5, "target": "volatility"},
        {"target": "mean5"},
        {"target": "volatility"},
        {"plain": True},
        {"plain": True, "inherit": True},
    ],
    ids=str,
)
def test_another_future_leaves_earlier_forecasts_bit_identical(options):
    data = patterned(days=450).assign(base=random_walk(450, 1), quote=random_walk(450, 2))
    altered = data.copy()
    altered.iloc[351:] *= np.exp(0.01 * np.random.default_rng(0).normal(size=altered.iloc[351:].shape).cumsum(axis=0))
    first, second = (evaluate(each, **options).forecasts.drop(columns="actual") for each in (data, altered))
    made_before = first.origin <= data.index[350]
    pd.testing.assert_frame_equal(first[made_before], second[made_before], check_exact=True)
    assert (first.high != second.high)[~made_before].all()


def test_the_live_forecast_is_the_one_that_the_backtest_later_records():
    rate = patterned(days=450).rate
    live, later = evofx.evaluate(rate[:420], **QUICK).forecast, evofx.evaluate(rate, **QUICK).forecasts
    row = later.set_index("origin").loc[rate.index[419]]
    expected = live.last * np.exp(row[["ensemble", "low", "high"]].to_numpy(float))
    np.testing.assert_allclose([live.rate, live.low, live.high], expected, rtol=1e-14)
    assert live.rate != live.last


def test_a_return_across_a_long_hole_is_never_scored():
    rate = random_walk(520)
    rate.iloc[400:] *= 2
    result = evofx.evaluate(rate.drop(rate.index[340:400]), models=["mean"], train=200)
    assert result.forecasts.actual.abs().max() < 0.05


def test_indices_lead_the_fixing_only_when_they_are_said_to_be_known_too_early(shared):
    def judged(*times, **options):
        files = [shared / "data" / f"{index}_close.csv" for index in ("sp500", "dax")]
        inputs = [evofx.load(file, when=when) for file, when in zip(files, times, strict=True)]
        return evofx.evaluate("EURUSD", inputs=inputs, models=["rbf"], **options)

    assert not judged(None, None, test=1000).verdict.skill
    assert not judged("16:00,America/New_York", "17:35,Europe/Berlin", test=1000).verdict.skill
    leaking = judged("00:00,UTC", "00:00,UTC")
    assert leaking.scores.p_value["rbf"] < 0.01
    assert "was really known as early as" in leaking.verdict.text
