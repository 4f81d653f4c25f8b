import numpy as np
import pandas as pd
import pytest

import evofx
from tests.rates import constant, patterned, random_walk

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
        ({"origin": NEXT.index, "theirs": 100 * NEXT}, "--as"),
        ({"origin": NEXT.index[5:6], "theirs": NEXT[5:6]}, "Too little data"),
        ({"time": NEXT.index, "actual": np.log(DATA.rate).diff().shift(-1)[:-1], "theirs": NEXT}, "`actual` column"),
    ],
)
def test_unclear_forecasts_are_refused(columns, message):
    with pytest.raises(evofx.InputError, match=message):
        evofx.judge(DATA.rate, pd.DataFrame({name: np.asarray(each) for name, each in columns.items()}))


def test_a_screen_corrects_flags_pegs_and_survives_a_bad_series(tmp_path):
    series = [
        random_walk().rename("noise"),
        "EURXYZ",
        DATA.rate,
        constant(7.46, DATA.rate),
        DATA.rate[:50].rename("few"),
    ]
    result = evofx.screen(series, models=["linear"])
    table = result.table.set_index("series")
    assert table.index[table.skill].tolist() == ["rate"]
    assert table.p_adjusted["rate"] == pytest.approx(2 * evofx.evaluate(DATA.rate, models=["linear"]).verdict.p_value)
    assert table.index[table.pegged].tolist() == ["constant"]
    assert table.index[table.error.notna()].tolist() == ["EURXYZ", "few"]
    assert result.verdict.best == "rate"
    result.save(tmp_path)
    saved = pd.read_csv(tmp_path / "screen.csv", index_col="series")
    assert saved.error.dropna().to_dict() == table.error.dropna().to_dict()
    assert saved.skill.tolist() == table.skill.tolist()
