"""Interval and quantile columns: whose ranges they are, and at what level."""

import re
from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from evofx.verdict.outside.layout import bare

_END = re.compile(
    r"(?i)(?:(?P<model>.+?)[ _.-]+)?(?:(?P<low>lo|low|lower)|hi|high|upper)(?:[ _.-]?bound)?[ _.-]*(?P<level>[\d.]+)?%?"
)
_QUANTILE = re.compile(
    r"(?i)(?:(?P<model>.+?)[ _.-]+)??(?P<mark>ql|q|p|quantile)?[ _-]?(?P<share>\d*\.?\d+)(?P<sign>%)?"
)
_MEDIAN = re.compile(r"(?i)(?P<model>.+?)[ _.-]+median")
_OWNERS = ("ensemble", "mean", "pointforecast", "predictions", "forecast", "median")
_PROPHET_LEVEL = 0.8


@dataclass(frozen=True)
class Interval:
    """The headers of a range's two ends. `level` is None where they do not state it."""

    model: str
    level: float | None
    low: str
    high: str

    def assumed_level(self, default: float) -> float:
        return _PROPHET_LEVEL if self.low == "yhat_lower" else default


def split_intervals(values: pd.DataFrame) -> tuple[pd.DataFrame, list[Interval], list[str]]:
    """Each model's central forecast, the intervals, and the headers of ends that have no other end.

    A model with no column of its own has its median for a centre, or else the middle of its narrowest range.
    """
    ends: dict[tuple[str, float | None], dict[bool, str]] = {}
    medians: dict[str, str] = {}
    quantiles = _quantiles(values)
    for name in map(str, values):
        if name in quantiles:
            model, share = quantiles[name]
            if share == 0.5:
                medians[model] = name
            else:
                ends.setdefault((model, round(abs(1 - 2 * share), 6)), {})[share < 0.5] = name
        elif found := _END.fullmatch(name):
            level = found["level"] and _share(found["level"])
            ends.setdefault((found["model"] or "", level or None), {})[bool(found["low"])] = name
        elif found := _MEDIAN.fullmatch(name):
            medians[found["model"]] = name
    pairs = {key: pair for key, pair in ends.items() if len(pair) == 2 and _in_order(values, pair[True], pair[False])}
    medians = {model: name for model, name in medians.items() if name in quantiles or model in dict(pairs.keys())}
    # A name such as "vol high" is a model's, unless its other end or its model is there too.
    loose = [
        name
        for key, pair in ends.items()
        for name in pair.values()
        if key not in pairs and (name in quantiles or key[0] in ("", *values, *medians))
    ]
    centres = values.drop(columns=[*medians.values(), *loose, *(name for p in pairs.values() for name in p.values())])
    named = {bare(name): name for name in centres.columns}
    owners = list(named.values()) if len(named) == 1 else [named[name] for name in _OWNERS if name in named]
    named[""] = owners[0] if owners else "forecast"  # of the ranges that name no model
    intervals = [
        Interval(named.get(bare(model), model), at, pair[True], pair[False]) for (model, at), pair in pairs.items()
    ]
    missing = {named.get(bare(model), model): values[name] for model, name in medians.items()}
    for each in sorted(intervals, key=lambda each: each.level or 0):
        if each.model not in missing and each.model not in centres:
            missing[each.model] = (values[each.low] + values[each.high]) / 2
    centres = centres.assign(**{model: centre for model, centre in missing.items() if model not in centres})
    return centres, intervals, loose


def _quantiles(values: pd.DataFrame) -> dict[str, tuple[str, float]]:
    """By header, the model and the probability. A number in a name is often a parameter, so it takes more evidence:
    neuralforecast's `_ql`, or columns that rise with their numbers and lie on both sides of the median.
    """
    by_model: dict[str, dict[float, str]] = {}
    for name in map(str, values):
        found = _QUANTILE.fullmatch(name)
        if found and (found["mark"] or found["sign"] or found["share"].startswith(("0.", "."))):
            by_model.setdefault(found["model"] or "", {})[_share(found["share"])] = name
    quantiles: dict[str, tuple[str, float]] = {}
    for model, names in by_model.items():
        shares = sorted(names)
        rising = all(_in_order(values, names[a], names[b]) for a, b in pairwise(shares))
        evident = (rising and shares[0] < 0.5 < shares[-1]) or "_ql" in names[shares[0]]
        if evident and shares[0] > 0 and shares[-1] < 1:
            quantiles |= {name: (model, share) for share, name in names.items()}
    return quantiles


def _share(number: str) -> float:
    """90 and 0.9 are the same."""
    value = float(number) if re.fullmatch(r"\d*\.?\d+", number) else 0.0
    return round(value / 100 if value >= 1 else value, 6)


def _in_order(values: pd.DataFrame, low: str, high: str) -> bool:
    """Quantiles that were fitted apart cross now and then."""
    return bool((values[low] > values[high]).sum() <= 0.2 * (values[low] < values[high]).sum())
