"""Columns that hold the outcome, or follow from it, must never pass for forecasts, whatever they are called."""

import numpy as np
import pandas as pd
import pytest

import evofx
from tests.rates import random_walk

RATE = random_walk(300)
NOW, THEN = RATE.to_numpy()[1:], RATE.to_numpy()[:-1]
MOVE = np.log(NOW / THEN)
GUESS = np.random.default_rng(1).normal(0, 0.002, len(MOVE))
PRICE = THEN * np.exp(GUESS)
OF_THE_MOVE = {
    "price": NOW,
    "rounded price": NOW.round(4),
    "log price": np.log(NOW),
    "simple return": NOW / THEN - 1,
    "percent": 100 * MOVE,
    "pips": 1e4 * (NOW - THEN),
    "size": np.abs(MOVE),
    "up": (MOVE > 0) * 1.0,
}
OF_PRICES = {
    "error": NOW - PRICE,
    "reversed": PRICE - NOW,
    "absolute": np.abs(NOW - PRICE),
    "squared": (NOW - PRICE) ** 2,
    "percentage": 100 * np.abs(NOW - PRICE) / NOW,
    "relative": NOW / PRICE - 1,
    "profit": np.sign(GUESS) * MOVE - 1e-4,
}
OF_RETURNS = {"error": MOVE - GUESS, "reversed": GUESS - MOVE, "squared": (MOVE - GUESS) ** 2}


def judged(**columns):
    return evofx.judge(RATE, pd.DataFrame({"time": RATE.index[1:]} | columns))


@pytest.mark.parametrize(("forecast", "others"), [(PRICE, OF_THE_MOVE | OF_PRICES), (GUESS, OF_THE_MOVE | OF_RETURNS)])
def test_outcomes_and_errors_are_known_by_their_values(forecast, others):
    result = judged(**{f"c{number}": each for number, each in enumerate(others.values())}, mine=forecast)
    assert list(result.scores.index) == ["no-change", "mine"]
    assert any("not judged: c0, c1" in notice for notice in result.notices)


def test_poor_forecasts_and_their_near_copies_are_kept():
    stale = RATE.expanding().mean().to_numpy()[:-1]
    columns = {"a": stale, "b": 1.0001 * stale, "c": GUESS, "d": -GUESS, "naive": THEN, "size": np.abs(GUESS)}
    columns |= {"good": GUESS + 0.3 * MOVE, "constant": np.full(len(MOVE), 1e-4)}
    assert list(judged(**columns).scores.index) == ["no-change", *columns]


def test_a_forecast_of_no_change_is_no_outcome_where_the_price_seldom_moves():
    sticky = RATE.where(np.arange(len(RATE)) % 3 == 0).ffill()
    naive = pd.DataFrame({"time": sticky.index[1:], "naive": sticky.to_numpy()[:-1]})
    assert evofx.judge(sticky, naive).scores.rmse_ratio["naive"] == 1


def test_a_file_of_outcomes_alone_is_refused():
    with pytest.raises(evofx.InputError, match=r"no column of forecasts.*not judged: lstm"):
        judged(lstm=NOW)
