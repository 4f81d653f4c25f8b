"""How far a centre may leave no change."""

import numpy as np

from evofx.arrays import Floats
from evofx.distribution.moves import once_complete, totals_after
from evofx.distribution.scale import Scale
from evofx.stats.smoothing import decayed_sum, running_mean

_DRIFT_MEMORY = 2500  # steps
_LEAST_ROWS = 100  # a mean of fewer is so noisy that it would spoil the record
_RECORD_MEMORY = 2000  # independent outcomes
_LEAST_T = 1.645  # one-sided, at 5%
_VARIANCE = 1.7  # of an outcome, in squared scales
_WILDEST = 5.0  # scales


def support(forecast: Floats, scale: Scale, horizon: int, start: Floats | float = 0.0) -> Floats:
    """How far from `start` toward each row's forecast (NaN where none) the earlier ones justify going, from 0 to 1.

    It is nothing until the slope of outcomes on forecasts is significant, allowing for overlap, and then grows with
    the evidence. A slope that is reliably under 1 holds it back.
    """
    unit = scale.over(horizon)
    unit = np.where(unit > 0, unit, np.nan)
    outcome = np.clip((totals_after(scale.moves.capped, horizon) - start) / unit, -_WILDEST, _WILDEST)
    expected = np.where(np.isnan(outcome), np.nan, np.clip((forecast - start) / unit, -_WILDEST, _WILDEST))
    decay = 1 - 1 / (_RECORD_MEMORY * horizon)
    product, square = (
        decayed_sum(np.nan_to_num(once_complete(expected * each, horizon)), decay) for each in (outcome, expected)
    )
    earned = (product > 0) & (square > 0)
    slope = np.where(earned, product, 0) / np.where(earned, square, 1)
    t_squared = np.maximum(slope * product / (horizon * _VARIANCE), _LEAST_T**2)
    shares: Floats = np.minimum(slope * (1 + 2 / np.sqrt(t_squared)), 1) * (1 - _LEAST_T**2 / t_squared)
    return shares


def drift(scale: Scale, horizon: int) -> Floats:
    """A centre where no model forecasts the horizon: the mean return of recent years, as far as that has been borne
    out. For most currencies it has not, and the centre is no change.

    A steady drift has the same record at every horizon, so single steps are scored, whose outcomes come soonest.
    """
    trend = running_mean(scale.moves.capped, 1 - 1 / _DRIFT_MEMORY)
    trend[:_LEAST_ROWS] = 0
    return horizon * trend * support(trend, scale, 1)
