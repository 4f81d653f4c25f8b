import gzip
import json
import pickle
from base64 import b64encode
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evofx
from tests.rates import NOON, QUICK, patterned, random_walk

DATA = patterned()
RATE = DATA.rate


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "rate.evofx"
    evofx.train(RATE[:420], path, **QUICK)
    return path


class Stop(Exception):
    pass


def stop_midway(stage, done, total):
    if done > total // 2:
        raise Stop


def test_fifty_forecasts_from_the_file_equal_the_backtest(model):
    batch = evofx.evaluate(RATE, **QUICK).forecasts.set_index("origin")
    for end in range(420, 470):
        live = evofx.forecast(RATE[:end], using=model).forecast
        row = batch.loc[RATE.index[end - 1], ["ensemble", "low", "high"]].to_numpy(float)
        np.testing.assert_allclose([live.rate, live.low, live.high], live.last * np.exp(row), rtol=1e-14)


def test_recent_prices_alone_give_the_same_forecast(model):
    assert evofx.forecast(RATE[410:450], using=model).forecast == evofx.forecast(RATE[:450], using=model).forecast


@pytest.mark.parametrize("options", [{"target": "volatility"}, {"target": "mean5"}, {"plain": True, "inherit": True}])
def test_inputs_are_read_again_from_where_they_were(tmp_path, options):
    DATA[:420].to_csv(file := tmp_path / "prices.csv")
    series, options = f"{file}#rate@{NOON}", QUICK | options | {"inputs": [f"{file}#index@{NOON}"]}
    evofx.train(series, tmp_path / "model", **options)
    DATA[:450].to_csv(file)
    assert evofx.forecast(series, using=tmp_path / "model").forecast == evofx.evaluate(series, **options).forecast


@pytest.mark.parametrize(
    ("series", "options", "message"),
    [
        (random_walk(seed=9), {}, "differ from those of rate"),
        (RATE * np.where(np.arange(500) < 400, 1, 1.2), {}, "differ from those of rate"),
        (RATE, {"models": ["rbf"]}, "`models` is fixed"),
        (RATE, {"horizn": 2}, "Unknown option"),
        (RATE[:300], {}, "would use the future"),
        (RATE[440:], {}, "no row in common"),
        (RATE, {"target": "volatility"}, "`target` is fixed"),
        (RATE, {"inputs": [DATA["index"]]}, "in their order: none"),
    ],
)
def test_a_model_refuses_what_it_was_not_trained_for(model, series, options, message):
    with pytest.raises(evofx.InputError, match=message):
        evofx.forecast(series, using=model, **options)


def test_the_models_of_training_may_be_named_again_but_no_others(tmp_path):
    for target, models in (("return", ["mean"]), ("volatility", ["garch"])):
        trained = evofx.train(RATE, tmp_path / target, target=target, models=models)
        assert evofx.forecast(RATE, using=tmp_path / target, models=models).forecast == trained.forecast
    with pytest.raises(evofx.InputError, match="`models` is fixed"):
        evofx.forecast(RATE, using=tmp_path / "volatility", models=["ewma"])


def test_an_old_fit_asks_for_a_new_training(model):
    more = random_walk(800, seed=5)[500:]
    extended = pd.concat([RATE, more * RATE.iloc[-1] / more.iloc[0]])
    assert "Train it again" in " ".join(evofx.forecast(extended, using=model).notices)
    assert "Train it again" not in " ".join(evofx.forecast(RATE, using=model).notices)


@pytest.mark.parametrize("options", [{}, {"plain": True, "inherit": True}], ids=["committees", "inherited"])
def test_resuming_ends_with_the_file_of_an_unbroken_run(tmp_path, options):
    options = QUICK | {"test": 50} | options
    evofx.train(RATE, tmp_path / "unbroken", **options)
    with pytest.raises(Stop):
        evofx.train(RATE, tmp_path / "broken", **options, progress=stop_midway)
    assert not (tmp_path / "broken").exists()
    done = []
    evofx.train(RATE, tmp_path / "broken", **options, resume=True, progress=lambda _, count, total: done.append(count))
    assert done[0] > 0
    assert (tmp_path / "broken").read_bytes() == (tmp_path / "unbroken").read_bytes()
    assert sorted(each.name for each in tmp_path.iterdir()) == ["broken", "unbroken"]


def test_a_stopped_run_spares_the_last_model_and_refuses_other_data(tmp_path, model):
    (path := tmp_path / "model").write_bytes(model.read_bytes())
    with pytest.raises(Stop):
        evofx.train(RATE, path, **QUICK, progress=stop_midway)
    assert path.read_bytes() == model.read_bytes()
    with pytest.raises(evofx.InputError, match="the data has changed"):
        evofx.train(RATE * 1.01, path, **QUICK, resume=True)
    with pytest.raises(evofx.InputError, match="`seed` was 0"):
        evofx.train(RATE, path, **QUICK, seed=1, resume=True)
    with pytest.raises(evofx.InputError, match="unfinished"):
        evofx.forecast(RATE, using=tmp_path / "model.partial")


def test_saving_never_overwrites_another_kind_of_file(tmp_path):
    RATE.to_csv(prices := tmp_path / "prices.csv")
    with pytest.raises(evofx.InputError, match="not an evofx model"):
        evofx.train(prices, prices)
    assert prices.read_text() == RATE.to_csv()


def edited(model, edit):
    stored = json.loads(gzip.decompress(model.read_bytes()))
    edit(stored)
    (path := model.with_name("edited")).write_bytes(gzip.compress(json.dumps(stored).encode(), 1))
    return path


def test_a_newer_format_asks_for_an_upgrade(model):
    with pytest.raises(evofx.InputError, match="format 3, from a newer evofx"):
        evofx.forecast(RATE, using=edited(model, lambda stored: stored.update(evofx_model_format=3)))


def test_loading_never_unpickles(model, monkeypatch):
    np.save(stream := BytesIO(), np.array([{}], dtype=object))
    path = edited(model, lambda stored: stored["data"].update(prices=b64encode(stream.getvalue()).decode()))
    monkeypatch.setattr(pickle, "load", lambda *_, **__: pytest.fail("unpickled"))
    with pytest.raises(evofx.InputError, match="damaged"):
        evofx.forecast(RATE, using=path)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(place=st.floats(0, 0.999), bit=st.none() | st.integers(0, 7))
def test_a_cut_or_a_flipped_bit_is_refused_or_harmless(model, place, bit):
    content = bytearray(model.read_bytes())
    at = int(place * len(content))
    content[at:] = b"" if bit is None else bytes([content[at] ^ 1 << bit]) + content[at + 1 :]
    (path := model.with_name("damaged")).write_bytes(content)
    try:
        assert evofx.forecast(RATE, using=path).forecast == evofx.forecast(RATE, using=model).forecast
    except evofx.InputError as error:
        assert "damaged" in str(error)
