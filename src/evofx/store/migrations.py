"""Rewrites the JSON of an older model file as that of the next format. Nothing here may follow today's code."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from evofx.store.schema import array_of

Json = dict[str, Any]
_FORMULAS_1 = {"SteadyReturn": "steady", "MacdFit": "macd", "ArimaFit": "arma", "UipFit": "uip", "VarianceFit": "garch"}


def from_format_1(old: Json) -> Json:
    """Format 1 named its fits by their classes, and its linear fit found features by position alone."""
    names = [old["series"]["name"]]
    for source in old["inputs"]:
        copies = (source["name"], *(f"{source['name']}_{copy}" for copy in range(2, len(names) + 2)))
        names.append(next(name for name in copies if name not in names))
    kinds = ["return", *(source["kind"] for source in old["inputs"])]
    features = [
        dict(zip(("source", "form", "lag", "span"), each, strict=True))
        for each in _features_1(list(zip(names, kinds, strict=True)), old["settings"])
    ]
    models = {name: [_fold_1(fold, features) for fold in folds] for name, folds in old.pop("tracks").items()}
    if old["settings"]["target"] != "volatility":
        del models["garch"]  # it was fitted for the ranges alone
    inputs = zip(names[1:], kinds[1:], array_of(old["data"]["inputs"]), strict=True)
    data = old["data"] | {"bar": {}, "bar_close": old["data"]["prices"], "next_open": None, "market_times": None}
    data["midnight_days"] = old["settings"]["every"] is not None
    if old["settings"]["cost_pips"] is not None:  # the pip was guessed, and the verdict rests on that guess
        in_yen = re.search(r"(?i)[a-z]{3}[-/_]?jpy", names[0]) or np.median(array_of(data["prices"])) > 70
        old["settings"]["pip"] = 0.01 if in_yen else 0.0001
    return old | {
        "evofx_model_format": 2,
        "schedule": old["schedule"] | {"horizon": 1, "expanding": False},
        "data": data | {"inputs": [{"name": name, "kind": kind, "values": row} for name, kind, row in inputs]},
        "features": {},
        "models": models,
    }


MIGRATIONS: dict[int, Callable[[Json], Json]] = {1: from_format_1}


def _fold_1(fold: Json, features: list[Json]) -> Json:
    del fold["peeked"], fold["test_fit"]
    if fold["fitted"] is None:
        return fold
    kind, fit = fold["fitted"]["type"], fold["fitted"]["fields"]
    if kind in _FORMULAS_1:
        return fold | {"fitted": {"fit": "formula", "tag": _FORMULAS_1[kind], "coefficients": fit}}
    fit["scaler"]["features"] = fit.pop("features", features)
    for member in fit.get("members", ()):
        member |= member.pop("network")
    return fold | {"fitted": fit | {"fit": {"Evolved": "networks", "LinearFit": "linear"}[kind]}}


def _features_1(series: list[tuple[str, str]], settings: Json) -> Iterator[tuple[str, str, int, int]]:
    """The columns of a linear fit, in format 1's order."""
    lags, plain = settings["lags"], settings["plain"]
    for name, kind in series[1:] + series[:1] if plain else series:
        if kind != "return":
            yield from ((name, "level", lag + 1, 1) for lag in range(lags or 1))
        elif plain:
            yield from ((name, "return", lag + 1, 1) for lag in range(lags or (3 if len(series) == 1 else 1)))
        else:
            yield from ((name, form, lag + 1, 1) for form in ("move", "sign") for lag in range(lags or 10))
            spans = {"move": (2, 3, 4, 5, 7, 10, 20), "size": (3, 5, 10, 20), "run": (5,)}
            yield from ((name, form, 1, span) for form in spans for span in spans[form] if span <= (lags or span))
    if plain:
        yield series[0][0], "return", 1, 5
