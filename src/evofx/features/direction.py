"""The features for forecasting a return."""

import numpy as np

from evofx.arrays import Floats
from evofx.features.bars import bar_features
from evofx.features.calendar import calendar_features
from evofx.features.feature import Columns, Feature, Sources
from evofx.features.moves import lagged, lags_of, levels_of, moves_of, recent_sum
from evofx.stats.smoothing import decayed_sum

DEFAULT_LAGS = 10
_SPANS = (2, 3, 4, 5, 7, 10, 20)
_SIZE_SPANS = (1, 3, 5, 10, 20)
_LONGEST_RUN = 5
_TREND_SPANS = (60, 250)


def direction_features(sources: Sources, horizon: int = 1) -> Columns:
    """Every series' recent moves, their signs, sums, sizes and runs; the target's bar; and the calendar.

    Slow trends are added for a longer horizon. No move is older than a given `lags`.
    """
    lags = sources.lags
    for series in sources.series:
        if series.kind != "return":
            yield from levels_of(series, lags or 1)
            continue
        moves, signs = moves_of(series.values), np.sign(np.nan_to_num(series.values))
        yield from lags_of(series.name, "move", moves, lags or DEFAULT_LAGS)
        yield from lags_of(series.name, "sign", signs, lags or DEFAULT_LAGS)
        for span in _SPANS:
            if lags is None or span <= lags:
                yield Feature(series.name, "move", span=span), recent_sum(moves, span) / np.sqrt(span)
        for span in _SIZE_SPANS:
            if lags is None or span <= lags:
                yield Feature(series.name, "size", span=span), recent_sum(np.abs(moves), span) / span
        if lags is None or lags >= _LONGEST_RUN:
            yield Feature(series.name, "run", span=_LONGEST_RUN), _run(signs)
        for span in _TREND_SPANS if horizon > 1 and lags is None else ():
            yield Feature(series.name, "trend", span=span), decayed_sum(moves, 1 - 1 / span) * np.sqrt(2 / span)
    yield from bar_features(sources)
    yield from calendar_features(sources)


def _run(signs: Floats) -> Floats:
    """How many of the steps before the latest went its way with no break, with its sign."""
    unbroken = np.cumprod([lagged(signs, back) == signs for back in range(1, _LONGEST_RUN)], axis=0, dtype=np.int8)
    run: Floats = signs * unbroken.sum(axis=0)
    return run
