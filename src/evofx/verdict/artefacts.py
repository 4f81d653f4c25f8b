"""Things that pass for skill or for the lack of it, and how to name them."""

from collections.abc import Iterator

import pandas as pd

from evofx.arrays import Floats
from evofx.models import MODELS
from evofx.models.lineup import ENSEMBLE
from evofx.stats.losses import ratio
from evofx.stats.significance import mean_test
from evofx.targets import Target, Window

_AVERAGED, _BOUNCE = 0.15, -0.05  # lag-1 autocorrelations; averaging a random walk gives +0.25
_ABSURD_ERROR = 2


def autocorrelation_artefact(name: str, returns: Floats) -> str | None:
    centred = returns - returns.mean()
    products = centred[1:] * centred[:-1]
    correlation = ratio(products.sum(), centred @ centred)
    if abs(mean_test(products).statistic) < 3:
        return None
    opening = f"{name}'s returns have a lag-1 autocorrelation of {correlation:+.2f}, which suggests"
    if correlation > _AVERAGED:
        return f"{opening} averaged prices: that pattern cannot be traded, so use each period's last price."
    if correlation < _BOUNCE:
        return f"{opening} bid-ask bounce, rounding or bad prints: that pattern cannot be traded."
    return None


def wrong_units(scores: pd.DataFrame, target: Target) -> Iterator[str]:
    """A notice for each outside model whose errors are too large for a poor forecast."""
    units = target.words.units
    for name, times in scores.rmse_ratio.items():
        if name not in (*MODELS, ENSEMBLE) and times > _ABSURD_ERROR:
            yield f"The errors of {name} are {times:,.1f} times the benchmark's. Are its forecasts in {units}?"


def likely_leak(rows: Window, series: str, *, made_elsewhere: bool) -> str:
    """The likeliest way for the future to have got in."""
    if made_elsewhere:
        return "that no forecast used later prices, and that `origin` and `time` are not swapped"
    outside = [
        (abs(mean_test((values - values.mean()) * rows.next_returns).statistic), feature.source)
        for feature, values in zip(rows.features, rows.inputs.T, strict=True)
        if feature.source != series and feature.form != "calendar"
    ]
    if outside and max(outside)[0] > 3:
        return f"that {max(outside)[1]} was really known as early as its @WHEN says"
    if outside:
        return "that each input was really known as early as assumed, and has not been revised since"
    return "that the prices are neither averaged nor smoothed, and could really be dealt at"
