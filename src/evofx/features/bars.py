"""What a bar says beyond its close. Each row's bar is the latest that was complete when its price was observed."""

import numpy as np

from evofx.arrays import Floats
from evofx.features.feature import Columns, Feature, Sources
from evofx.features.moves import in_units, lagged, usual_move
from evofx.stats.smoothing import running_mean

_WILDEST_VARIANCE = 10  # times the recent mean, so that one bad print does not swell every forecast for months
_WIDEST_RATIO = 20


def bar_features(sources: Sources) -> Columns:
    """The bar's range, where it closed within that, its opening gap and its volume, as far as the source has them."""
    bar, name = sources.bar, sources.own.name
    if bar.close is None:
        return
    usual = lagged(usual_move(sources.own.values), 1)
    if bar.high is not None and bar.low is not None:
        width = np.where(bar.high > bar.low, bar.high - bar.low, np.nan)
        yield Feature(name, "range"), log_ratio(width / bar.low, lagged(running_mean(width / bar.low, 0.96), 1))
        yield Feature(name, "close in range"), in_units(2 * bar.close - bar.high - bar.low, width, limit=1)
    if bar.open is not None:
        gaps = np.log(bar.open / np.append(np.nan, bar.close[:-1]))
        yield Feature(name, "gap"), in_units(np.where(np.isnan(sources.own.values), np.nan, gaps), usual)
    if bar.volume is not None:
        yield Feature(name, "volume"), log_ratio(bar.volume, lagged(running_mean(bar.volume, 0.99), 1))


def step_variance(sources: Sources) -> Floats:
    """The best measure at hand of the variance of the step into each row; NaN where there was no step.

    That is the sum of its finer rows' squared returns, or else Garman and Klass's estimate from its range, stretched
    to take in any opening gap, or else its squared return.
    """
    bar, squares = sources.bar, sources.own.values**2
    measured = squares
    if bar.high is not None and bar.low is not None and bar.close is not None:
        before = np.append(np.nan, bar.close[:-1])
        reach = np.log(np.max([bar.high, bar.close, before], axis=0) / np.min([bar.low, bar.close, before], axis=0))
        estimate = reach**2 / 2 - (2 * np.log(2) - 1) * np.log(bar.close / before) ** 2
        measured = np.where((bar.high > bar.low) & ~np.isnan(estimate), estimate, measured)
    if bar.variance is not None:
        measured = np.where(np.isnan(bar.variance), measured, bar.variance)
    return np.where(np.isnan(squares), np.nan, measured)


def tamed(variances: Floats) -> Floats:
    """Each within a multiple of the mean before it. A second pass keeps a wild value out of that mean too."""
    limited = variances
    for _ in range(2):
        recent = lagged(running_mean(limited, 0.97), 1)
        limited = np.minimum(variances, np.where(recent > 0, _WILDEST_VARIANCE * recent, np.inf))
    return limited


def log_ratio(values: Floats, usual: Floats) -> Floats:
    """Within bounds; 0 where either is unknown."""
    known = (usual > 0) & ~np.isnan(values)
    return np.where(known, np.log(np.maximum(in_units(values, usual, _WIDEST_RATIO), 1 / _WIDEST_RATIO)), 0)
