"""What the steps of a history show: holes, coarse stretches, pegs, and prices that nobody could deal at."""

import numpy as np
import pandas as pd
import pytest

from evofx.data import align, load
from evofx.errors import InputError
from tests.data.histories import kinds, walk

WALK = walk(0, 300)
DAYS, ROW = WALK.index, np.arange(300)


@pytest.mark.parametrize("seed", range(5))
def test_a_sound_history_has_no_findings(seed):
    steps = 0.004 * np.random.default_rng(seed).standard_t(5, 300)
    assert kinds(load(pd.Series(np.exp(np.cumsum(steps)), DAYS))) == []


@pytest.mark.parametrize(
    ("prices", "kind", "words", "moves_lost"),
    [
        (WALK.drop(DAYS[100:130]), "hole", f"1 long hole, from {DAYS[99].date()} to {DAYS[130].date()}", 1),
        (WALK[(ROW > 150) | (ROW % 5 == 0)], "coarse", "much further apart than one day", 30),
        (WALK * 0 + 7.8, "pegged", "never moves from 7.8", 0),
        (WALK**0.05, "pegged", "looks pegged", 0),
    ],
)
def test_each_fault_gives_one_finding(prices, kind, words, moves_lost):
    series, panel = load(prices), align(load(prices))
    assert kinds(series) == [kind]
    assert words in series.notices[0]
    assert panel.notices == series.notices
    assert panel.prices.tolist() == prices.tolist()
    assert np.isnan(panel.returns[1:]).sum() == moves_lost


def test_weeks_that_end_in_days_are_refused_until_one_step_is_chosen():
    long = walk(0, 600)
    mixed = load(pd.concat([long[:550:5], long[550:]]))
    with pytest.raises(InputError, match="latest rows are much closer together"):
        align(mixed)
    assert align(mixed, start=long.index[550]).step == "day"
    assert align(mixed, every="week").step == "week"


def test_an_interest_rate_may_stand_still():
    assert kinds(load(pd.Series(np.where(ROW < 200, -0.5, 0), DAYS), kind="level")) == []


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_scale_changes_no_return(file, scale):
    panel = align(load(file((WALK * scale).to_csv())))
    np.testing.assert_allclose(panel.returns, align(load(WALK)).returns, atol=1e-14)
    assert kinds(panel) == []


def test_averages_midpoints_highs_and_bounce_cannot_be_dealt_at():
    hours = walk(1, 24 * 900, deviation=0.001, freq="h")
    bars = hours.resample("D").ohlc()
    bounced = bars.close * np.exp(0.002 * np.random.default_rng(0).choice([-1, 1], len(bars)))
    faulty = [hours.resample("D").mean(), (bars.high + bars.low) / 2, load(bars, name="high"), bounced]
    assert [align(load(each)).artefacts[0].kind for each in faulty] == ["averaged"] * 3 + ["bounce"]
    assert align(load(bars)).artefacts == ()


def test_averaging_is_found_where_only_the_latest_years_have_it():
    days = walk(2, 8 * 5000, deviation=0.002, freq="3h").resample("D")
    (finding,) = align(load(pd.concat([days.last()[:-1200], days.mean()[-1200:]]))).artefacts
    assert "its last" in finding.text


def test_few_random_walks_are_called_undealable():
    assert sum(bool(align(load(walk(seed, 1000))).artefacts) for seed in range(150)) <= 2


def test_the_dip_of_a_bid_at_the_rollover_is_flagged_and_no_artefact():
    hours = walk(3, 6000, deviation=0.0005, freq="h").tz_localize("UTC")
    closes = (hours.index + pd.Timedelta(hours=1)).tz_convert("America/New_York")
    panel = align(load(hours * np.where(closes.hour == 17, 0.998, 1)))
    assert panel.artefacts == ()
    assert set(closes[panel.rollover].hour) == {17, 18}
