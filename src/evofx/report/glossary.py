"""What the terms and the models' names on a page mean."""

import re

_TERMS = {
    r"(?<![\w.])p\b": (
        "p is the chance that luck alone would give so strong a result. Below 0.05 it counts as evidence."
    ),
    r"\bbp\b": "A bp, or basis point, is 0.01%.",
    "R²": "R² is the share of the moves' variance that forecasts explain. For a currency, 1% is a lot.",
    "out.of.sample": "Out of sample means forecast by a model that had seen only earlier prices.",
    r"\bensemble\b": "The ensemble is the average of all the models, weighted by how each has done so far.",
    "Sharpe": "The Sharpe ratio is a year's return divided by its usual swing. Few real strategies stay above 1.",
    "drawdown": "A drawdown is a fall in the account from its highest value so far.",
    "RMSE ratio": "The RMSE ratio is a model's typical error divided by the benchmark's, so under 1 is better.",
    "QLIKE": "QLIKE scores forecasts of volatility, and lower is better.",
    "EWMA": "EWMA is an average of recent squared moves, and the usual simple forecast of volatility.",
    "(?m)^constant$": "The model named constant forecasts that volatility stays at its past average.",
    "usual moves?": "A usual move is the size (standard deviation) expected of the next return.",
    "pinball": "The pinball loss charges a range for its width and for its misses, and lower is better.",
    r"\blag \d": "Lag 1 is the latest step, and lag 2 the one before it.",
    r"\bleader\b": "A committee's leader is the network with the most weight in it.",
}
MODELS = {
    "binary-elman": "evolved networks that read only ups and downs, and remember them",
    "elman": "evolved networks with a memory",
    "rbf": "evolved networks that draw a curve for each input",
    "shapes": "simple curves through the same inputs, with no network",
    "no-change": "the rate stays where it is",
    "mean": "the average of past returns",
    "majority": "the direction that most past moves took",
    "macd": "the chartists' crossing averages",
    "arima": "a textbook model of how one return follows another",
    "linear": "a regression on all the inputs",
    "uip": "the currency with the higher interest rate falls by the difference",
    "constant": "volatility stays at its past average",
    "ewma": "an average of recent squared moves",
    "garch": "the same, with a pull back toward the long-run level",
    "har": "a blend of short and long averages of volatility, adjusted for the hour and the weekday",
}


def define(text: str, known: set[str]) -> list[str]:
    """One note on the terms in the text that are not yet `known`, if it has any. They then are."""
    new = [term for term in _TERMS if term not in known and re.search(term, text, re.IGNORECASE)]
    known.update(new)
    return [" ".join(_TERMS[term] for term in new)] if new else []
