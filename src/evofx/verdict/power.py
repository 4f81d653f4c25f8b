"""The smallest edge that a contest would have found four times in five."""

import numpy as np
import scipy

from evofx.verdict.contest import Contest

_POWER = 0.8
_PARAMETERS = {"arima": 2, "shapes": 11, "elman": 11, "rbf": 22, "linear": 25, "binary-elman": 45}
"""What it costs a model to find that one return follows from the last, as a number of estimated parameters.

They were measured on planted series, and `python -m benchmarks.calibration edge --model NAME` checks one.
"""


def cost_of_learning(contest: Contest) -> float:
    """The best learner's parameters for each case that it learns from, or 0 if there is no learner of such an edge."""
    horizon = contest.target.horizon
    # The last return says next to nothing of a long horizon, and it is all that `arima` sees.
    learners = [name for name in contest.contenders if name in _PARAMETERS and (horizon == 1 or name != "arima")]
    if not (learners and contest.learnt_from):
        return 0.0
    return min(_PARAMETERS[name] for name in learners) * horizon / contest.learnt_from


def detectable_r_squared(contest: Contest) -> float:
    """The share of the outcome's variance that one simple cause would have to explain.

    A cause with a ratio x of signal to noise, learnt at a cost c, gives forecasts whose own ratio is x * x / (x + c).
    The test needs that, times its number of separate cases, to reach the square of a threshold.
    """
    cases = max(np.sum(contest.counted) / contest.overlap, 1)
    needed = (contest.skill.critical + scipy.special.ndtri(_POWER)) ** 2 / cases
    ratio = needed / 2 + np.sqrt(needed**2 / 4 + needed * cost_of_learning(contest))
    return float(ratio / (1 + ratio))
