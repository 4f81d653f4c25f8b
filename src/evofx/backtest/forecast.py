"""The live forecast, as a rate."""

from dataclasses import dataclass

import numpy as np

from evofx.backtest.prediction import DEFAULT_LEVEL, require_measurable
from evofx.backtest.walk_forward import WalkForward
from evofx.models import ENSEMBLE


@dataclass(frozen=True)
class Forecast:
    """The ensemble's forecast of the rate at `time`, `horizon` steps after `origin`.

    `coverage` is the share of past ranges of this horizon and level that held the outcome. `volatility`, the
    deviation of the next return, is given for that target only.
    """

    origin: str
    time: str
    last: float
    rate: float
    low: float
    high: float
    level: float
    p_up: float | None
    horizon: int
    coverage: float | None
    volatility: float | None


def live_forecast(walk: WalkForward, horizon: int | None = None, level: float = DEFAULT_LEVEL) -> Forecast:
    require_measurable(horizon := horizon or walk.target.horizon, len(walk.table))
    ahead, panel, directional = walk.prediction(horizon, level), walk.panel, walk.target.directional
    rate, low, high = panel.prices[-1] * np.exp([ahead.centre[-1], ahead.low[-1], ahead.high[-1]])
    return Forecast(
        origin=panel.label(panel.times[-1]),
        time=panel.label(panel.time_after(horizon)),
        last=float(panel.prices[-1]),
        rate=float(rate),
        low=float(low),
        high=float(high),
        level=level,
        p_up=float(ahead.p_up[-1]) if directional else None,
        horizon=horizon,
        coverage=None if np.isnan(ahead.coverage) else ahead.coverage,
        volatility=None if directional else float(np.sqrt(walk.forecasts[ENSEMBLE][-1])),
    )
