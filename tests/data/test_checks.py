import numpy as np
import pandas as pd
import pytest

from evofx.data import align, load

DAYS = pd.bdate_range(end=pd.Timestamp.today().normalize(), periods=300)
WALK = pd.Series(1.1 * np.exp(np.cumsum(np.random.default_rng(0).normal(0, 0.005, 300))), DAYS)
ROW = np.arange(300)


@pytest.mark.parametrize("seed", range(5))
def test_a_sound_history_has_no_notices(seed):
    steps = 0.004 * np.random.default_rng(seed).standard_t(5, 300)
    assert load(pd.Series(np.exp(np.cumsum(steps)), DAYS)).notices == ()


@pytest.mark.parametrize(
    ("prices", "notice"),
    [
        (WALK.drop(DAYS[100:130]), f"1 long hole, from {DAYS[99].date()} to {DAYS[130].date()}"),
        (WALK.mask((ROW > 50) & (ROW < 70)).ffill(), f"unchanged for 20 rows from {DAYS[50].date()}"),
        (WALK.mask(ROW == 80, 1.2 * WALK), "1 spike reversed at once"),
        (WALK.mask(ROW == 80, 100 * WALK), "1 spike reversed at once"),
        (WALK.mask(ROW >= 80, WALK / 1e6), f"on {DAYS[80].date()}; kept as given, so if the unit"),
        (WALK[(ROW > 150) | (ROW % 5 == 0)], "much further apart than one day"),
        (WALK[:200], f"ended long ago, on {DAYS[199].date()}"),
        (WALK.shift(30, "D"), "dated in the future"),
        (WALK * 0 + 7.8, "never moves from 7.8"),
        (WALK**0.05, "looks pegged"),
    ],
)
def test_each_fault_gives_one_notice_and_changes_nothing(prices, notice):
    series = load(prices)
    assert len(series.notices) == 1
    assert notice in series.notices[0]
    assert series.values.tolist() == prices.tolist()
    assert align(series).notices == series.notices


def test_a_close_that_equals_the_open():
    bars = pd.DataFrame({"Open": WALK, "High": WALK + 0.01, "Low": WALK - 0.01, "Close": WALK})
    assert "nearly always equals the open" in load(bars).notices[0]
    assert load(bars.assign(Open=WALK.shift().bfill())).notices == ()


def test_only_faults_in_the_period_are_reported_and_an_inputs_too():
    spiked = load(WALK.mask(ROW == 80, 1.2 * WALK).rename("index"))
    assert align(spiked, start=DAYS[100]).notices == ()
    assert align(load(WALK), [spiked]).notices[0].startswith("index: 1 spike")


def test_an_interest_rate_may_stand_still():
    assert load(pd.Series(np.where(ROW < 200, -0.5, 0), DAYS), kind="level").notices == ()


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_scale_changes_no_return(file, scale):
    panel = align(load(file((WALK * scale).to_csv())))
    np.testing.assert_allclose(panel.returns, align(load(WALK)).returns, atol=1e-14)
    assert panel.notices == ()
