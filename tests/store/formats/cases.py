"""The trainings behind the committed model files.

To add a format, run `python cases.py FOLDER` with the release that writes it. Never write an old format again.
"""

import json
import sys
from pathlib import Path

import pandas as pd

import evofx

HERE = Path(__file__).parent
LATER = 25  # rows that come after training
QUICK = {"train": 120, "test": 60, "evaluations": 200}


def cases():
    """By name: the whole series, the series that go with it, and the options of training."""
    days = pd.read_csv(HERE / "days.csv", index_col=0, parse_dates=True)
    hours = pd.read_csv(HERE / "hours.csv", index_col=0, parse_dates=True).tz_convert("Europe/Athens")
    quarter_days = pd.read_csv(HERE / "quarter_days.csv", index_col=0, parse_dates=True).close
    rate, index = days.rate[:280], days["index"]
    inputs = [index, index.rename("rate"), evofx.load(days.base, kind="level"), evofx.load(days.quote, kind="change")]
    return {
        "return": (rate, {}, {}),
        "mean5": (rate, {}, {"target": "mean5"}),
        "volatility": (rate, {"inputs": [index]}, {"target": "volatility"}),
        "inherit": (rate, {}, {"plain": True, "inherit": True, "hidden": 2}),
        "inputs": (rate, {"inputs": inputs}, {"models": ["rbf", "linear"]}),
        "plain-inputs": (rate, {"inputs": inputs}, {"models": ["elman", "linear"], "plain": True, "lags": 2}),
        "lags": (rate, {"inputs": inputs}, {"models": ["linear"], "lags": 4}),
        "rates": (rate, {"rates": (days.base, days.quote)}, {"models": ["uip", "linear"], "cost_pips": 1.0}),
        "weekly": (days.rate, {}, {"every": "week", "models": ["rbf", "linear", "arima"], "train": 60, "test": 40}),
        "daily": (quarter_days, {}, {"every": "day", "models": ["linear", "arima"], "train": 60, "test": 40}),
        "hourly": (hours, {}, {"models": ["elman", "linear", "macd"]}),
        "hourly-volatility": (hours, {}, {"target": "volatility", "models": ["rbf", "garch"]}),
    }


def write(folder):
    expected = {}
    for name, (series, given, options) in cases().items():
        evofx.train(series[:-LATER], folder / f"{name}.evofx", **QUICK | options, **given)
        expected[name] = next_forecasts(folder / f"{name}.evofx", series, given)
    (folder / "forecasts.json").write_text(json.dumps(expected, indent=1) + "\n")


def next_forecasts(model, series, given):
    """Each stored model's live forecast."""
    return evofx.explain(model, series, **given).ensemble.forecast.to_dict()


if __name__ == "__main__":
    write(Path(sys.argv[1]))
