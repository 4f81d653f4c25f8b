"""The rest of each row's bar: checked, merged into longer bars, and held back until it is complete."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Floats, Integers
from evofx.data.reading import Bar

_LONGEST_WICK = 0.2  # in logs, beyond the closes on either side
_USUAL_RANGES = 12
_STILL = 0.1  # of the bar's range; about one real bar in nine closes this near its open


def sound_bars(bar: Bar, prices: Floats, broken: Flags) -> tuple[Bar, Flags]:
    """The bars with NaN for what cannot be true, and which rows those are. `broken` flags impossible moves."""
    volume, spread = (None if each is None else np.where(each >= 0, each, np.nan) for each in (bar.volume, bar.spread))
    bar = replace(bar, volume=volume, spread=spread)
    if bar.high is None or bar.low is None:
        bad = np.zeros(len(prices), dtype=bool)
        if bar.open is not None:
            bad = (bar.open < prices / 3) | (bar.open > 3 * prices)
        return replace(bar, open=_without(bar.open, bad)), bad
    with np.errstate(divide="ignore", invalid="ignore"):
        high, low, price = np.log(bar.high), np.log(bar.low), np.log(prices if bar.close is None else bar.close)
        first = price if bar.open is None else np.log(bar.open)
        width = high - low
        usual_width = _usual_width(width)
        before = np.where(broken, price, np.append(price[0], price[:-1]))
        wick = np.maximum(high - np.maximum(price, before), np.minimum(price, before) - low)
        # A midpoint beside bid bars, or a close taken a moment later, may lie a little outside its bar.
        outside = np.fmax(np.fmax(price, first) - high, low - np.fmin(price, first)) > np.maximum(width, usual_width)
        wild = wick > np.maximum(np.maximum(_LONGEST_WICK, _USUAL_RANGES * usual_width), 2 * np.abs(price - before))
    bad = (bar.high < bar.low) | (bar.low <= 0) | outside | wild
    return replace(bar, open=_without(bar.open, bad), high=_without(bar.high, bad), low=_without(bar.low, bad)), bad


def stray_closes(bar: Bar, prices: Floats) -> Flags:
    """Closes far outside their own bar, where that bar is sound and opens near the close before."""
    if bar.open is None or bar.high is None or bar.low is None or bar.close is not None:
        return np.zeros(len(prices), dtype=bool)
    with np.errstate(divide="ignore", invalid="ignore"):
        first, high, low, close = (np.log(each) for each in (bar.open, bar.high, bar.low, prices))
        usual = _usual_width(high - low)
        sound = (low <= first) & (first <= high) & (low < high) & (np.abs(first - np.roll(close, 1)) < usual)
        stray = sound & (np.maximum(close - high, low - close) > 2 * np.maximum(high - low, usual))
    return np.append(False, stray[1:])


def _usual_width(widths: Floats) -> Floats:
    """Of the bars before each, in logs."""
    usual = pd.Series(np.where((widths >= 0) & (widths < 1), widths, np.nan)).rolling(20, 1).mean().shift()
    return usual.ffill().fillna(0.05).to_numpy()


def closes_at_open(bar: Bar, prices: Floats, *, intraday: bool) -> Flags:
    """Rows whose "close" is really the price at the bar's start, as in Yahoo's currency bars, judged from the past."""
    if bar.open is None or bar.high is None or bar.low is None:
        return np.zeros(len(prices), dtype=bool)
    width = bar.high - bar.low
    still = pd.Series(np.abs((prices if bar.close is None else bar.close) - bar.open) < _STILL * width, dtype=float)[
        width > 0
    ]
    if intraday:  # a short bar often closes where it opened
        early = still.rolling(20, 8).mean() > 0.9
    else:
        early = (still.rolling(20, 1).mean() > 0.6) | (still.rolling(4).mean() == 1)
    return np.asarray(early.astype(float).reindex(range(len(prices))).ffill() == 1)


def completed(bar: Bar, prices: Floats, early: Flags) -> tuple[Bar, Floats]:
    """The latest bar that was complete at each price, and its close. `early` flags prices from their bar's start."""
    held = bar.map(lambda values: np.where(early, np.append(np.nan, values[:-1]), values)) if early.any() else bar
    if held.close is not None:
        return replace(held, close=None), held.close
    # The bar before ended where this one starts, give or take a gap.
    close = prices if held.high is None or held.low is None else np.fmin(np.fmax(prices, held.low), held.high)
    return held, np.where(early, close, prices)


def next_opens(bar: Bar, prices: Floats, early: Flags, breaks: Flags) -> Floats | None:
    """The first price that could be dealt at after each row."""
    return (
        None if bar.open is None else np.where(early, prices, np.append(np.where(breaks, np.nan, bar.open)[1:], np.nan))
    )


def merged(bar: Bar, last: Integers) -> Bar:
    """One bar for each run of rows that ends at a row in `last`. The spread is that of the closing row."""
    first = np.append(0, last[:-1] + 1)

    def over(values: Floats | None, combine: np.ufunc) -> Floats | None:
        return None if values is None else np.asarray(combine.reduceat(values[: last[-1] + 1], first))

    return replace(
        bar,
        open=None if bar.open is None else bar.open[first],
        close=None if bar.close is None else bar.close[last],
        high=over(bar.high, np.fmax),
        low=over(bar.low, np.fmin),
        volume=over(bar.volume, np.add),
        spread=None if bar.spread is None else bar.spread[last],
        variance=over(bar.variance, np.add),
    )


def _without(values: Floats | None, bad: Flags) -> Floats | None:
    return None if values is None else np.where(bad, np.nan, values)
