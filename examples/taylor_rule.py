"""Do economic fundamentals forecast EUR/USD? Two published models, each beside a network on the same inputs.

The Taylor rule, after Molodtsova and Papell: next month's change is regressed, over a rolling 120 months, on both
economies' inflation, output gap and lagged interest rate. Purchasing-power parity: over the next 12 months, the rate
should give back part of its distance from the level at which goods cost what they usually have in the two economies.

With no arguments the series come from FRED; or give six files in their order. These are today's revised figures, which
are better than anyone had at the time.
"""

import sys

import numpy as np

import evofx

FRED = (
    *("fred:CPIAUCSL", "fred:CP0000EZ19M086NEST"),  # consumer prices: United States, euro area
    *("fred:UNRATE", "fred:LRHUTTTTEZM156S"),  # unemployment
    *("fred:DFF", "fred:ECBDFR"),  # policy rates
)


def output_gap(unemployment, name):
    """By Okun's law, from unemployment against its mean so far. A two-sided trend would see the future."""
    rate = evofx.load(unemployment, kind="level").to_pandas()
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


class PurchasingPower:
    """Expects the rate to follow the gap in inflation, and the real rate to return toward its mean in the window."""

    name = "purchasing-power"

    def fit(self, window, rng):
        self.inflation_gap = window.target.horizon * np.diff(self.price_gap(window)).mean()
        self.parity = self.real_rate(window).mean()
        distance = self.real_rate(window) - self.parity
        self.pace = np.clip(-distance @ window.next_returns / (distance @ distance), 0, 1)
        return self

    def predict(self, history):
        return history.expecting(self.inflation_gap - self.pace * (self.real_rate(history) - self.parity))

    def real_rate(self, history):
        return np.log(history.prices) - self.price_gap(history)

    def price_gap(self, history):
        columns = {feature.name: column for column, feature in enumerate(history.features)}
        us, euro = (history.inputs[:, columns[f"{name} level, lag 1"]] for name in ("US prices", "euro prices"))
        return us - euro


def parity_contest(sources=FRED, pair="EURUSD", **options):
    inputs = [
        evofx.load(np.log(evofx.load(index).to_pandas()).rename(name), kind="level")
        for index, name in zip(sources, ("US prices", "euro prices"), strict=False)
    ]
    settings = {"every": "month", "horizon": 12, "train": 120, "test": 1, "lags": 1} | options
    return evofx.evaluate(pair, inputs=inputs, models=[PurchasingPower(), "elman"], **settings)


if __name__ == "__main__":
    for run in (contest, parity_contest):
        print(run(sys.argv[1:] or FRED))
