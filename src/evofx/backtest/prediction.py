"""The distribution of the return over a horizon, at each origin of a walk, beside what came of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Floats, Integers
from evofx.data import Panel
from evofx.distribution import Distribution, Moves, Scale, drift, support
from evofx.stats.ranges import RangeRecord, score_ranges

DEFAULT_LEVEL = 0.9


@dataclass(frozen=True, eq=False)
class Prediction:
    """Log returns, one for each out-of-sample origin. `actual` is NaN where it is still to come, and `low` and `high`
    are the ends of the range at `level`. `support` is the share of the models' live forecast that its centre takes."""

    distribution: Distribution
    actual: Floats
    level: float
    support: float

    @property
    def centre(self) -> Floats:
        return self.distribution.centre

    @cached_property
    def low(self) -> Floats:
        return self.distribution.quantile((1 - self.level) / 2)

    @cached_property
    def high(self) -> Floats:
        return self.distribution.quantile((1 + self.level) / 2)

    @property
    def p_up(self) -> Floats:
        return self.distribution.chance_above(0.0)

    @property
    def held(self) -> Flags:
        return (self.low <= self.actual) & (self.actual <= self.high)

    @cached_property
    def record(self) -> RangeRecord:
        return score_ranges(self.actual, self.low, self.high, self.level, self.distribution.horizon)

    @property
    def coverage(self) -> float:
        """The share of past ranges that held the outcome."""
        return self.record.coverage


def predict(
    scale: Scale,
    origins: Integers,
    actual: Floats,
    horizon: int,
    level: float,
    *,
    expected: Floats | None = None,
    variance: Floats | None = None,
) -> Prediction:
    """`origins` are rows of the scale's moves. The models may have forecast the return from each, or its variance."""

    def on_all_rows(values: Floats) -> Floats:
        spread = np.full(len(scale.moves.returns), np.nan)
        spread[origins] = values
        return spread

    centre = np.zeros(len(scale.moves.returns)) if horizon == 1 else drift(scale, horizon)
    shares = np.zeros(len(origins))
    if expected is not None:
        # At one step the ensemble's weights have a long record behind them. At longer horizons they have few cases.
        shares = shares + 1 if horizon == 1 else support(on_all_rows(expected), scale, horizon, centre)[origins]
        centre[origins] = shares * expected + (1 - shares) * centre[origins]
    distribution = Distribution.around(centre, scale, horizon, None if variance is None else on_all_rows(variance))
    return Prediction(distribution[origins], actual, level, float(shares[-1]))


def scale_of(panel: Panel) -> Scale:
    """From all that the panel knows of the size of its moves."""
    bar, times = panel.bar, panel.times
    return Scale.of(
        Moves(
            returns=panel.returns,
            times=panel.market_times.to_numpy(),
            steps_per_day=max(1, round(pd.Timedelta(days=1) / panel.spacing.length)),
            high_low=None if bar.high is None or bar.low is None else np.log(bar.high / bar.low),
            realised=bar.variance,
            fixed_times=None if times.tz is None else times.tz_convert(None).to_numpy(),
        )
    )
