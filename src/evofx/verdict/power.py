"""The smallest edge that a contest would have found four times in five."""

import numpy as np
from scipy import special

from evofx.verdict.contest import Contest

_POWER = 0.8
_COST_OF_LEARNING = {"arima": 2.0, "shapes": 6.0, "elman": 6.0, "rbf": 6.0, "linear": 12.0}
"""What it costs a model to find that one return follows from the last, as a number of estimated parameters.

These are measured, by `python -m benchmarks.calibration edge`, and change when the models do.
"""


def learns_edges(contest: Contest) -> bool:
    """Whether any model could have learnt such an edge. If not, only the forecasts themselves can be spoken of."""
    return not contest.made_elsewhere and any(name in _COST_OF_LEARNING for name in contest.contenders)


def detectable_r_squared(contest: Contest, train: int | None) -> float:
    """The R squared of the outcome that one cause would have to explain. `train` is a limit on the rows of a fit.

    A cause with a ratio x of signal to noise, learnt from T cases at a cost of k parameters, gives forecasts whose
    own ratio is x * x T / (x T + k). The test needs that, times its n cases, to reach the square of a threshold.
    """
    horizon = contest.target.horizon
    cases = max(np.sum(contest.counted) / contest.overlap, 1)
    needed = (contest.skill.critical + special.ndtri(_POWER)) ** 2 / cases
    if learns_edges(contest):
        cost = min(_COST_OF_LEARNING.get(name, np.inf) for name in contest.contenders)
        learnt_from = (train or contest.origins[0]) / horizon
        needed = needed / 2 + np.sqrt(needed**2 / 4 + needed * cost / learnt_from)
    return float(needed / (1 + needed))
