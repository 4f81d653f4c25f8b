"""The features of the published studies, which `--plain` uses."""

import numpy as np

from evofx.features.feature import Columns, Feature, Sources
from evofx.features.moves import lags_of, levels_of, recent_sum

MEAN_STEPS = 5  # the article's moving average


def published_features(sources: Sources) -> Columns:
    """The two studies' inputs: the other series, the target's last returns (three if alone) and their 5-step mean."""
    target, others, lags = sources.own, sources.others, sources.lags
    for series in (*others, target):
        if series.kind == "return":
            yield from lags_of(series.name, "return", np.nan_to_num(series.values), lags or (1 if others else 3))
        else:
            yield from levels_of(series, lags or 1)
    mean = recent_sum(np.nan_to_num(target.values), MEAN_STEPS) / MEAN_STEPS
    yield Feature(target.name, "return", span=MEAN_STEPS), mean
