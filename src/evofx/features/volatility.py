"""The features for forecasting a variance."""

import numpy as np

from evofx.features.feature import Columns, Feature, Sources
from evofx.features.moves import in_units, lags_of, levels_of, moves_of, usual_move
from evofx.stats.smoothing import running_mean

_SPANS = (3, 10, 100, 500)


def volatility_features(sources: Sources) -> Columns:
    """Recent moves, volatility over several spans, and the clock, since news keeps to a timetable."""
    for series in sources.series:
        if series.kind != "return":
            yield from levels_of(series, sources.lags or 1)
            continue
        yield from lags_of(series.name, "move", moves_of(series.values), sources.lags or 2)
        usual = usual_move(series.values) ** 2
        for span in _SPANS:
            relative = in_units(running_mean(series.values**2, 1 - 1 / span), usual, limit=20)
            yield Feature(series.name, "volatility", span=span), np.log(np.maximum(relative, 0.05))
    yield Feature("day of the week", "calendar"), sources.times.day_of_week.to_numpy(float)
    yield Feature("hour of the day", "calendar"), sources.times.hour.to_numpy(float)
