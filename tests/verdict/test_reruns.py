import numpy as np

import evofx
from benchmarks.calibration import bars
from evofx.data import align
from evofx.models.baselines.linear import LinearFit
from evofx.verdict.reruns import flipped
from tests.rates import NOON, patterned, random_walk


def test_prices_share_one_sign_a_step_and_levels_stay():
    data = patterned()
    inputs = [evofx.load(data["index"], when=NOON, kind=kind) for kind in ("return", "level")]
    real = align(evofx.load(data.rate, when=NOON), inputs)
    noise = flipped(real, np.random.default_rng(0))
    signs = (noise.returns / real.returns)[1:]
    assert set(signs) == {-1, 1}
    np.testing.assert_array_equal(noise.inputs[0].values[1:], real.inputs[0].values[1:] * signs)
    np.testing.assert_array_equal(noise.inputs[1].values, real.inputs[1].values)
    np.testing.assert_allclose(np.diff(np.log(noise.prices)), noise.returns[1:], atol=1e-14)


def test_19_reruns_never_give_less_than_5_percent():
    reruns = evofx.evaluate(patterned().rate, models=["linear"], reruns=19).reruns
    assert reruns.p_value == 0.05
    assert len(set(reruns.statistics)) == 19
    assert not reruns.look_ahead


def test_a_raw_champion_fits_noise_about_as_well_as_the_real_history():
    reruns = evofx.evaluate("EURUSD", start="2024", models=["rbf"], plain=True, evaluations=2000, reruns=5).reruns
    assert 0.5 < reruns.noise_train_fit["rbf"] / reruns.train_fit["rbf"] < 2


def test_a_pipeline_that_sees_the_future_raises_the_alarm(monkeypatch):
    monkeypatch.setattr(LinearFit, "predict", lambda _, history: np.append(history.returns[1:], 0))
    result = evofx.evaluate(random_walk(300), models=["linear"], reruns=5)
    assert result.reruns.look_ahead
    assert not result.verdict.skill
    assert "sees the future" in result.verdict.text


def test_a_flipped_bar_swaps_its_wicks_and_keeps_its_volume_and_time():
    real = align(evofx.load(bars(0, 200)))
    noise = flipped(real, np.random.default_rng(0))
    kept = (noise.returns / real.returns)[1:] > 0

    def wicks(panel):
        return np.log([panel.bar.high / panel.bar_close, panel.bar_close / panel.bar.low])[:, 1:]

    np.testing.assert_allclose(wicks(noise), np.where(kept, wicks(real), wicks(real)[::-1]), atol=1e-12)
    np.testing.assert_allclose(noise.bar.open[1:], noise.prices[:-1])
    np.testing.assert_allclose(noise.next_open[:-1], noise.bar.open[1:])
    np.testing.assert_array_equal(noise.bar.volume, real.bar.volume)
    assert noise.market_times.equals(real.market_times)


def test_reruns_at_a_horizon_raise_no_alarm_and_give_statistics_of_the_usual_size():
    reruns = evofx.evaluate(random_walk(900), models=["mean"], train=300, horizon=21, reruns=40).reruns
    assert not reruns.look_ahead
    assert 0.6 < np.std(reruns.statistics) < 1.4
