"""Damage of each kind, anywhere, leaves the steps as the clean history has them, or is refused with its line."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from evofx.data import align, ecb_currencies, load
from evofx.errors import InputError
from tests.data.histories import bars_of, currency_hours, kinds, walk

ROWS = 400
DAMAGE = {
    "a slipped point": lambda row: (slice(row, row + 1), lambda price: price * 10),
    "a wrong first digit": lambda row: (slice(row, row + 1), lambda price: price + 6),
    "three prints in cents": lambda row: (slice(row, row + 3), lambda price: price * 100),
    "an inverted row": lambda row: (slice(row, row + 1), lambda price: 1 / price),
    "an inverted end": lambda row: (slice(max(row, 1), None), lambda price: 1 / price),
    "a redenomination": lambda row: (slice(max(row, 1)), lambda price: price * 1000),
    "a new currency": lambda row: (slice(max(row, 1)), lambda price: price * 7.5345),
    "a split in two": lambda row: (slice(max(row, 1)), lambda price: price * 2),
}


def damaged(prices, damage, row):
    rows, change = DAMAGE[damage](row)
    prices = prices.copy()
    prices.iloc[rows] = change(prices.iloc[rows])
    return prices


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_broken_price_leaves_the_clean_steps_or_is_refused(damage):
    for seed, row in enumerate([0, 1, 2, ROWS - 3, ROWS - 2, ROWS - 1, *np.random.default_rng(0).choice(ROWS, 10)]):
        prices = walk(seed, ROWS, level=1.6)
        try:
            panel = align(load(damaged(prices, damage, row)))
        except InputError as error:
            assert "(row " in str(error)
            assert "`end`" in str(error)
            assert row > ROWS - 9 or "inverted" in damage
            continue
        steps = ~np.isnan(panel.returns)
        assert_allclose(panel.returns[steps], np.log(prices[panel.times]).diff()[steps], atol=1e-12)
        assert steps.sum() >= ROWS - 4
        assert panel.prices[-1] == prices.iloc[-1]
        assert panel.impossible_moves >= 1


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_broken_input_shows_no_impossible_move_or_is_refused(damage):
    target = load(walk(99, ROWS))
    for seed, row in enumerate([1, ROWS - 2, *np.random.default_rng(1).choice(ROWS, 4)]):
        try:
            (column,) = align(target, [load(damaged(walk(seed, ROWS, level=1.6), damage, row))]).inputs
        except InputError:
            assert "inverted" in damage
            continue
        assert np.nanmax(np.abs(column.values)) < 0.04
        assert np.isfinite(column.values).sum() >= ROWS - 4


def test_an_inputs_bad_print_is_seen_while_it_could_be_real_and_its_way_back_is_no_move():
    prices = walk(0)
    prices.iloc[200] *= 1.2
    values = align(load(walk(1)), [load(prices)]).inputs[0].values
    assert values[201] == pytest.approx(np.log(1.2), abs=0.02)
    assert np.isnan(values[202])


def test_a_level_is_mended_only_for_a_power_of_ten():
    level = walk(0, level=4).round(3)
    level.iloc[100] *= 100
    level.iloc[300:] *= 3.3
    values = align(load(walk(1)), [load(level, kind="level")]).inputs[0].values
    assert_allclose(values[[101, 102, 301]], level.iloc[[99, 101, 300]])


@pytest.mark.parametrize("seed", range(12))
def test_what_a_row_holds_does_not_depend_on_later_rows(seed):
    rng = np.random.default_rng(seed)

    def untidy(prices):
        bars = bars_of(prices.round(4), seed)
        for row in rng.choice(np.arange(30, ROWS - 30), 6, replace=False):
            bars.iloc[row, rng.choice([1, 2, 3])] *= rng.choice([0.1, 1.3, 10])
        bars.iloc[: rng.integers(50, 300), :4] *= 100
        return bars.asfreq("D").ffill() if seed % 2 else bars

    target, other = untidy(walk(seed, ROWS)), untidy(walk(seed + 50, ROWS))
    whole = align(load(target), [load(other)])
    for end in rng.choice(whole.times[40:], 5):
        try:
            part = align(load(target[:end]), [load(other[:end])])
        except InputError:  # a change of units in the last rows
            continue
        rows = len(part.times)
        assert part.times.equals(whole.times[:rows])
        for ours, theirs in zip(*(per_row(panel) for panel in (part, whole)), strict=True):
            assert_array_equal(ours, theirs[:rows])


def per_row(panel):
    return [panel.prices, panel.returns, panel.inputs[0].values, panel.bar_close, *panel.bar.columns.values()]


def test_a_fault_outside_the_period_is_neither_refused_nor_mentioned():
    prices = damaged(walk(0, ROWS), "an inverted end", 300)
    assert "which is its inverse" in load(prices).notices[0]
    for period in ({"end": prices.index[298]}, {"start": prices.index[320]}):
        assert kinds(align(load(prices), **period)) == []
        assert kinds(align(load(walk(1, ROWS)), [load(prices)], **period)) == ["timing"]


@pytest.mark.parametrize(
    ("deviation", "factor"), [(0.0005, 0.85), (0.001, 2.2), (0.006, 1.45), (0.015, 0.77), (0.035, 0.4), (0.04, 3.5)]
)
def test_a_crash_stays_data_and_is_named_beside_the_forecast_while_recent(deviation, factor):
    prices = walk(0, deviation=deviation, level=40)
    prices.iloc[400:] *= factor
    for end, recent in ((401, True), (500, False)):
        panel = align(load(prices[:end]))
        assert panel.returns[400] == pytest.approx(np.log(factor), abs=3 * deviation)
        assert (kinds(panel)[0], panel.impossible_moves) == ("doubtful_move", 0)
        assert any("far larger" in warning for warning in panel.warnings) == recent


def test_a_crash_through_parity_is_no_inversion():
    prices = walk(0, deviation=0.003)
    prices *= 1.05 / prices.iloc[-2]
    prices.iloc[-1] = 0.953
    assert "near its inverse" in align(load(prices)).warnings[0]


def test_a_quote_that_may_have_been_turned_round_is_named_however_long_ago():
    prices = walk(0)
    prices *= 1.02 / prices.iloc[200]
    prices.iloc[200:] = 1 / prices.iloc[200:]
    assert "near its inverse" in align(load(prices)).warnings[0]


def test_monthly_prices_that_are_turned_round_are_refused():
    prices = walk(0, 200, 0.025, "ME")
    prices *= 1.11 / prices.iloc[149]
    prices.iloc[150:] = 1 / prices.iloc[150:]
    with pytest.raises(InputError, match="its inverse"):
        align(load(prices))


def test_a_split_of_three_for_two_shows_in_the_opening_price():
    bars = bars_of(walk(0, deviation=0.015, level=80))
    after = [bars.mul(np.where(np.arange(500) < 300, 1, ratio), axis=0) for ratio in (2 / 3, 0.7)]
    assert [align(load(each)).impossible_moves for each in after] == [1, 0]


def test_rebounds_in_a_crisis_are_no_bounce():
    moves = np.random.default_rng(0).normal(0, 0.007, 3000)
    moves[1000:1100] = 4 * (moves[1000:1100] - 0.8 * moves[999:1099])
    assert align(load(walk(0, 3000, 0) * np.exp(moves.cumsum()))).artefacts == ()


def test_a_crash_is_not_undone_by_a_price_after_a_hole():
    prices = walk(0)
    prices.iloc[200:300] *= 1.6
    assert prices.index[200] in align(load(prices.drop(prices.index[202:300]))).times


def test_a_plausible_move_that_reverts_stays():
    prices = walk(0)
    prices.iloc[200] *= 1.04
    assert align(load(prices)).prices.tolist() == prices.tolist()


def test_wild_but_real_markets_lose_no_move():
    for seed in range(20):
        steps = np.clip(0.025 * np.random.default_rng(seed).standard_t(3, 2000), -0.5, 0.5)
        assert align(load(walk(seed, 2000, freq="D") * 0 + 9000 * np.exp(steps.cumsum()))).impossible_moves == 0


def test_a_halving_within_a_bar_is_real_and_one_between_bars_is_a_split():
    closes = walk(0, deviation=0.02, level=80)
    halved = closes.where(closes.index < closes.index[300], closes / 2)
    split = bars_of(closes).mul(halved / closes, axis=0)
    assert [align(load(bars)).impossible_moves for bars in (bars_of(halved), split)] == [0, 1]


def test_no_move_of_an_ecb_history_is_taken_for_a_fault_even_in_a_users_file():
    dollar = load("EURUSD").to_pandas()
    for currency in ecb_currencies(live=False):
        rate = load(f"EUR{currency}").to_pandas()
        for prices in (rate, (rate / dollar).dropna()):
            panel = align(load(prices))
            assert panel.impossible_moves == 0
            moves = np.log(prices).diff()[prices.index.diff() <= pd.Timedelta(days=10)]
            assert np.nansum(panel.returns**2) == pytest.approx((moves**2).sum(), rel=1e-3), currency


@pytest.mark.parametrize(("first", "rows", "wrong"), [(60, 1, 2010), (60, 1, 1901), (261, 8, 2001), (399, 1, 2003)])
def test_a_mistyped_year_is_refused(first, rows, wrong):
    prices = walk(0, ROWS)
    dates = [day.replace(year=wrong) if first <= row < first + rows else day for row, day in enumerate(prices.index)]
    for order in (1, -1):
        with pytest.raises(InputError, match=f"where {prices.index[first].date()} would fit. Correct the year"):
            load(prices.set_axis(pd.DatetimeIndex(dates))[::order])


def test_a_list_of_a_rates_changes_may_end_after_a_year_of_silence():
    dates = ["2018-03-22", "2018-06-14", "2018-09-27", "2018-12-20", "2019-08-01", "2019-09-19", "2020-10-01"]
    assert len(load(pd.Series(np.arange(7.0), pd.to_datetime(dates)), kind="level").values) == 7


def test_years_pasted_in_any_order_and_a_row_added_late_are_only_sorted():
    prices = walk(0, 1000)
    years = pd.concat([prices.loc[year] for year in ("2003", "2001", "2004", "2002")])
    for shuffled in (years, pd.concat([prices.drop(prices.index[70]), prices.iloc[[70]]])):
        assert load(shuffled).values.tolist() == prices.tolist()


@pytest.mark.parametrize("fill", ["ffill", "bfill", "interpolate"])
@pytest.mark.parametrize("seed", range(3))
def test_filled_weekends_and_holidays_are_no_observations(fill, seed):
    real = walk(seed).round(5).sample(frac=0.97, random_state=seed).sort_index()
    panel = align(load(getattr(real.asfreq("D"), fill)().round(5)))
    # It takes a few weeks to see the habit.
    kept, real = pd.Series(panel.prices, panel.times)["2001-02":], real["2001-02":]
    assert (kept.index.day_of_week < 5).all()
    assert len(kept) == pytest.approx(len(real), abs=6)
    assert np.log(kept).diff().std() == pytest.approx(np.log(real).diff().std(), rel=0.02)
    assert panel.artefacts == ()


def test_an_interpolated_input_does_not_give_away_monday():
    real = walk(0)
    panel = align(load(real), [load(real.asfreq("D").interpolate())])
    assert_allclose(panel.inputs[0].values[5:], panel.returns[4:-1])


def test_a_monthly_figure_interpolated_to_days_is_refused_and_a_smooth_indicator_is_not():
    prices = walk(0)
    monthly = (100 * walk(1, 24, 0.01, "MS")).asfreq("D").interpolate()
    for figure in (monthly, monthly.round(3)):
        with pytest.raises(InputError, match="without interpolation"):
            align(load(prices), [load(figure, kind="level")])
    for smooth in (prices.rolling(200).mean().round(4), pd.Series(prices.index.day, prices.index)):
        assert "interpolated" not in kinds(align(load(prices), [load(smooth, when="same")]))


def test_a_market_that_is_open_at_weekends_keeps_them():
    for freq in ("D", "h"):
        assert len(align(load(walk(0, 2000, 0.02, freq, level=30_000).round(2))).times) == 2000


@pytest.mark.parametrize("columns", [["close"], ["open", "high", "low", "close", "volume"]])
def test_flat_weekend_bars_are_no_observations(columns):
    hours = currency_hours("2024-01-01", "2024-02-14")
    bars = bars_of(walk(0, len(hours), 0.001).set_axis(hours)).asfreq("h")
    shut = bars.close.isna()
    bars.loc[shut] = np.outer(bars.close.ffill()[shut], [1, 1, 1, 1, 0])
    times = align(load(bars[columns])).times
    assert times[times > "2024-01-08"].equals(hours[hours > "2024-01-08"])
    assert len(times) <= len(hours) + 3 * (len(columns) == 1)


def test_whole_bars_copied_over_the_weekend_are_no_observations():
    hours = currency_hours("2024-01-01", "2024-02-14")
    times = align(load(bars_of(walk(0, len(hours), 0.001).set_axis(hours)).asfreq("h").ffill())).times
    assert times[times > "2024-01-08"].equals(hours[hours > "2024-01-08"])


def test_prices_with_many_interpolated_gaps_cannot_be_dealt_at():
    prices = walk(0, 1000).round(4)
    filled = prices.mask(np.random.default_rng(0).random(1000) < 0.1).interpolate().dropna().round(4)
    assert "interpolation" in align(load(filled)).artefacts[0].text
    for tick in (0.0005, 0.0025):
        assert align(load((prices / tick).round() * tick)).artefacts == ()


@pytest.mark.parametrize("row", [200, 498, 499])
def test_a_close_far_outside_its_bar_is_left_out(row):
    bars = bars_of(walk(0))
    bars.iloc[row, 3] *= 1.04
    panel = align(load(bars))
    assert list(panel.times) == list(bars.index.delete(row))
    assert any("outside its own" in each for each in panel.warnings) == (row == 499)


def test_interest_given_as_a_fraction_makes_no_falling_currency_tradable():
    lira = load(walk(0, 1500) * np.exp(0.001 * np.arange(1500)))
    assert [len(align(lira, rates=rates).artefacts) for rates in ((0.02, 0.25), (0.5, 25), (0, 0))] == [1, 0, 0]


def test_a_frozen_feed_is_left_out():
    prices = walk(0)
    prices.iloc[-40:] = prices.iloc[-41]
    panel = align(load(prices))
    assert len(panel.times) <= 463
    assert "already past" in panel.warnings[0]


def test_sunday_evening_is_part_of_monday():
    hours = currency_hours("2024-01-01", "2024-03-01")
    closes = walk(0, len(hours), 0.001).set_axis(hours.tz_localize(None))
    days = closes.resample("D").ohlc().dropna()
    panel = align(load(days))
    assert (panel.times.day_of_week < 5).all()
    assert panel.bar.low[5] == closes["2024-01-07":"2024-01-08"].min()
    assert panel.bar.open[5] == closes["2024-01-07":].iloc[0]
    # Tel Aviv's week ran from Sunday to Thursday.
    assert len(align(load(walk(0).shift(-1, "D"))).times) == 500
