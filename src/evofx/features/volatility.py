"""The features for forecasting a variance."""

import numpy as np

from evofx.features.bars import bar_features, log_ratio, step_variance, tamed
from evofx.features.calendar import calendar_features, timetable
from evofx.features.feature import Columns, Feature, Sources
from evofx.features.moves import in_units, lags_of, levels_of, moves_of, usual_move
from evofx.stats.smoothing import running_mean

_SPANS = (3, 10, 100, 500)
_VARIANCE_SPANS = (1, 4, 16, 64, 500)


def volatility_features(sources: Sources) -> Columns:
    """Recent moves, volatility over several spans, the bar, and the clock, since news keeps to a timetable."""
    for series in sources.series:
        if series.kind != "return":
            yield from levels_of(series, sources.lags or 1)
            continue
        yield from lags_of(series.name, "move", moves_of(series.values), sources.lags or 2)
        usual = usual_move(series.values) ** 2
        for span in _SPANS:
            relative = in_units(running_mean(series.values**2, 1 - 1 / span), usual, limit=20)
            yield Feature(series.name, "volatility", span=span), np.log(np.maximum(relative, 0.05))
    variances, usual = tamed(step_variance(sources)), usual_move(sources.own.values) ** 2
    for span in _VARIANCE_SPANS:
        yield Feature(sources.own.name, "variance", span=span), log_ratio(running_mean(variances, 1 - 1 / span), usual)
    yield from bar_features(sources)
    yield from calendar_features(sources)
    yield from timetable(sources)
    # On the stamps' own clock. Only the fits in model files of format 1 read these.
    yield Feature("day of the week", "calendar"), sources.times.day_of_week.to_numpy(float)
    yield Feature("hour of the day", "calendar"), sources.times.hour.to_numpy(float)
