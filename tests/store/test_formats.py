import base64
import gzip
import io
import json

import numpy as np
import pytest

import evofx
from evofx.features import direction
from evofx.targets.returns import Return
from tests.rates import QUICK, patterned
from tests.store.formats.cases import HERE, LATER, cases, next_forecasts

CASES = cases()
FORMATS = sorted(folder.name for folder in HERE.iterdir() if folder.name.isdecimal())
RATE = patterned().rate


@pytest.mark.parametrize("number", FORMATS)
@pytest.mark.parametrize("case", CASES)
def test_each_stored_model_forecasts_and_is_explained_as_by_the_release_that_wrote_it(number, case):
    series, given, _ = CASES[case]
    expected = json.loads((HERE / number / "forecasts.json").read_text())[case]
    # Networks run in single precision, which rounds differently from one processor to another.
    assert next_forecasts(HERE / number / f"{case}.evofx", series, given) == pytest.approx(expected, rel=1e-4, abs=1e-9)


def test_format_1_still_forecasts_where_its_data_is_now_read_otherwise():
    rate, given, _ = CASES["lags"]
    index, *others = given["inputs"]
    later = evofx.forecast(rate, using=HERE / "1/lags.evofx", inputs=[index.shift().dropna(), *others])
    assert any("before they were known" in each for each in later.forecast.warnings)
    fewer = evofx.forecast(rate.drop(rate.index[50]), using=HERE / "1/return.evofx")
    assert any("had 1 row more" in each for each in fewer.forecast.warnings)


def test_a_saved_profit_is_withdrawn_on_prices_that_nobody_could_deal_at(tmp_path):
    averaged, path = RATE.rolling(3).mean().dropna(), tmp_path / "model"
    evofx.train(averaged, path, models=["linear"], jobs=1)
    stored = json.loads(gzip.decompress(path.read_bytes()))
    stored["verdict"].update(skill=True, tradable=True)
    path.write_bytes(gzip.compress(json.dumps(stored).encode(), 1))
    verdict = evofx.forecast(averaged, using=path).verdict
    assert (verdict.tradable, "averaged prices" in verdict.text) == (False, True)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "rate.evofx"
    return path, evofx.train(RATE, path, **QUICK, models=["rbf", "linear", "arima"])


def test_a_file_gives_back_the_verdict_and_forecast_of_its_training(model):
    path, trained = model
    saved = evofx.forecast(RATE, using=path)
    assert (saved.verdict, saved.forecast) == (trained.verdict, trained.forecast)


def test_a_bad_print_among_a_few_new_rows_is_refused(model):
    assert evofx.forecast(RATE[-4:], using=model[0]).forecast.last == RATE.iloc[-1]
    with pytest.raises(evofx.InputError, match="too few to tell"):
        evofx.forecast(RATE[-4:] * [1, 1, 1, 10], using=model[0])


def test_features_are_found_wherever_they_stand(model, monkeypatch):
    path, trained = model
    features = Return.features
    monkeypatch.setattr(Return, "features", lambda self, sources: reversed(list(features(self, sources))))
    assert evofx.forecast(RATE, using=path).forecast.rate == pytest.approx(trained.forecast.rate, rel=1e-12)


def test_a_feature_whose_definition_has_changed_is_refused(model, monkeypatch):
    monkeypatch.setattr(direction, "moves_of", lambda returns: 100 * np.nan_to_num(returns))
    with pytest.raises(evofx.InputError, match=r"\[rate move, lag 1\] no longer comes out"):
        evofx.forecast(RATE, using=model[0])


@pytest.mark.parametrize(
    "edit",
    [
        lambda stored: stored.update(colour="red"),
        lambda stored: stored["settings"].update(colour="red"),
        lambda stored: stored["schedule"].update(test=0),
        lambda stored: stored["schedule"].update(test=7),
        lambda stored: stored["schedule"].update(rows=400),
        lambda stored: stored["models"]["arima"][-1].update(fitted=None),
        lambda stored: stored["models"]["arima"][-1]["fitted"]["coefficients"].update(colour=1),
        lambda stored: stored["models"]["linear"][-1]["fitted"]["scaler"]["features"].pop(),
        lambda stored: stored["models"].clear(),
    ],
)
def test_unknown_keys_and_parts_that_disagree_are_refused(model, edit, tmp_path):
    stored = json.loads(gzip.decompress(model[0].read_bytes()))
    edit(stored)
    (path := tmp_path / "edited").write_bytes(gzip.compress(json.dumps(stored).encode(), 1))
    with pytest.raises(evofx.InputError, match="damaged"):
        evofx.forecast(RATE, using=path)


@pytest.mark.parametrize("length", [250, 300])
def test_a_name_too_long_for_the_disk_is_refused_before_training(tmp_path, length):
    with pytest.raises(evofx.InputError, match="too long"):
        evofx.train(RATE, tmp_path / ("m" * length))


def test_filled_weekends_in_format_1_do_not_narrow_the_range_after_a_friday(tmp_path):
    rate = CASES["return"][0]
    stored = json.loads(gzip.decompress((HERE / "1/return.evofx").read_bytes()))
    filled = rate.asfreq("D").ffill()[: len(rate) - LATER]
    for key, values in {"times": filled.index, "prices": filled, "returns": np.log(filled).diff()}.items():
        np.save(buffer := io.BytesIO(), values.to_numpy())
        stored["data"][key] = base64.b64encode(buffer.getvalue()).decode()
    (path := tmp_path / "model").write_bytes(gzip.compress(json.dumps(stored).encode(), 1))
    friday = rate[: rate.index[rate.index.day_of_week == 4][-1]]
    old, clean = (evofx.forecast(friday, using=each).forecast for each in (path, HERE / "1/return.evofx"))
    assert old.high - old.low == pytest.approx(clean.high - clean.low, rel=0.1)
