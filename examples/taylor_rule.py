"""Do Taylor-rule fundamentals forecast next month's EUR/USD? A linear model and a network, on the same six inputs.

After Molodtsova and Papell: the monthly change is regressed, over a rolling 120 months, on both economies' inflation,
output gap and lagged interest rate. With no arguments the series come from FRED; or give six files in their order.
These are today's revised figures, which are better than anyone had at the time.
"""

import sys

import numpy as np
import pandas as pd

import evofx

FRED = (
    *("fred:CPIAUCSL", "fred:CP0000EZ19M086NEST"),  # consumer prices: United States, euro area
    *("fred:UNRATE", "fred:LRHUTTTTEZM156S"),  # unemployment
    *("fred:DFF", "fred:ECBDFR"),  # policy rates
)


def output_gap(unemployment, name):
    """By Okun's law, from unemployment against its mean so far. A two-sided trend would see the future."""
    series = evofx.load(unemployment, kind="level")
    rate = pd.Series(series.values, series.times)
    return evofx.load((rate.rolling(60, min_periods=1).mean() - rate).rename(name), kind="level")


class TaylorRule:
    """Least squares on the fundamentals alone."""

    name = "taylor-rule"

    def fit(self, window, rng):
        self.coefficients = np.linalg.lstsq(self.design(window), window.next_returns)[0]
        return self

    def predict(self, history):
        return history.expecting(self.design(history) @ self.coefficients)

    def design(self, history):
        fundamentals = [feature.form == "level" for feature in history.features]
        return np.column_stack([np.ones(len(history)), history.inputs[:, fundamentals]])


def contest(sources=FRED, pair="EURUSD", **options):
    us_prices, euro_prices, us_jobless, euro_jobless, us_rate, euro_rate = sources
    # A monthly figure counts as known a month after its month ends, which is late enough for all four.
    inputs = [
        *(evofx.load(each, kind="yoy") for each in (us_prices, euro_prices)),
        *(output_gap(us_jobless, "US gap"), output_gap(euro_jobless, "euro gap")),
        *(evofx.load(each, kind="level") for each in (us_rate, euro_rate)),
    ]
    return evofx.evaluate(
        pair,
        inputs=inputs,
        rates=(euro_rate, us_rate),
        models=[TaylorRule(), "elman", "uip"],
        **{"every": "month", "train": 120, "test": 1, "lags": 1} | options,
    )


if __name__ == "__main__":
    result = contest(sys.argv[1:] or FRED)
    print(result, *result.notices, sep="\n")
