"""Made-up histories for the tests of the checks."""

import numpy as np
import pandas as pd


def walk(seed, rows=500, deviation=0.005, freq="B", level=1.3):
    steps = np.random.default_rng(seed).normal(0, deviation, rows)
    return pd.Series(level * np.exp(np.cumsum(steps)), pd.date_range("2001-01-01", periods=rows, freq=freq))


def bars_of(closes, seed=0):
    """Each bar opens at the close before, and reaches a little beyond both."""
    opens = closes.shift().fillna(closes.iloc[0] * 1.002)
    up, down = np.exp(np.random.default_rng(seed).exponential(0.002, (2, len(closes))))
    high, low = np.maximum(opens, closes) * up, np.minimum(opens, closes) / down
    return pd.DataFrame({"open": opens, "high": high, "low": low, "close": closes, "volume": 100.0})


def currency_hours(start, end):
    """The starts of the hours, in UTC, from each Sunday at 17:00 in New York to the next Friday at 17:00."""
    hours = pd.date_range(start, end, freq="h", tz="UTC", unit="us")
    return hours[on_server(hours).day_of_week < 5]


def on_server(hours):
    return hours.tz_convert("America/New_York").tz_localize(None) + pd.Timedelta(hours=7)


def kinds(checked):
    """Of a series' or a panel's findings, but for the age of a made-up history."""
    return [each.kind for each in checked.findings if each.kind != "past"]
