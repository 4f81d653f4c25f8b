"""The live quantiles at every step on the way to the forecasts' horizons."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evofx.backtest.prediction import scale_of
from evofx.data import Panel
from evofx.distribution import Distribution, drift
from evofx.verdict.forecast import Forecast

_SPACING = 1.5  # between the horizons that are worked out in full


def fan(panel: Panel, forecasts: Sequence[Forecast]) -> pd.DataFrame:
    """A row a step: `horizon`, `time`, and the rate at each probability, under that probability as text. Where they
    apply, `due` says when a bar's price is for, and `warnings` are the forecasts'.

    It passes through the forecasts. The median runs straight between them, and the width with the root of time.
    """
    asked = {each.horizon: np.log(np.array(list(each.quantiles.values())) / each.last) for each in forecasts}
    probabilities, steps, scale = list(forecasts[0].quantiles), np.arange(1, max(asked) + 1), scale_of(panel)
    median = probabilities.index(0.5)
    offsets = {0: np.zeros(len(probabilities))} | {horizon: each - each[median] for horizon, each in asked.items()}
    for horizon in {round(_SPACING**power) for power in range(int(np.log(steps[-1]) / np.log(_SPACING)) + 1)}:
        if all(max(horizon / each, each / horizon) > np.sqrt(_SPACING) for each in asked):
            live = Distribution.around(drift(scale, horizon), scale, horizon)[-1:]
            offsets[horizon] = np.concatenate([live.quantile(each) - live.centre for each in probabilities])
    centre = np.interp(steps, [0, *sorted(asked)], [0, *(asked[each][median] for each in sorted(asked))])
    known = pd.DataFrame(offsets, index=[f"{each:.12g}" for each in probabilities]).T.sort_index()
    rates = {
        str(name): panel.prices[-1] * np.exp(centre + np.interp(np.sqrt(steps), np.sqrt(known.index), values))
        for name, values in known.items()
    }
    times = panel.times_after(len(steps))
    due = {"due": times + panel.delay} if panel.delay else {}
    warnings = {"warnings": " ".join(forecasts[0].warnings)} if forecasts[0].warnings else {}
    return pd.DataFrame({"horizon": steps, "time": times, **due, **rates, **warnings})
