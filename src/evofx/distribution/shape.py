"""How outcomes lie around their centre, in units of their scale.

The shape is Student's t, with each side stretched at three probabilities to where past outcomes fell. It leans on the
plain t while few independent outcomes are known, and always beyond the outermost of the three.
"""

import numpy as np
from scipy import special

from evofx.arrays import Floats, Integers
from evofx.compute.compiling import compiled, inlined
from evofx.distribution.moves import once_complete

TAILS = np.array([0.25, 0.05, 0.01])
_WIDTH, _WIDENING = 1.03, np.array([0.015, 0.004, 0.022])  # of the t in scales, and its growth with the log horizon
_PRIOR_CASES = np.array([200.0, 120.0, 200.0])  # independent outcomes at which the record counts as much as the t
_NOISE = np.array([10.0, 3.0, 30.0])  # a gap from the t is put down to chance while its square is under this / cases
_MEMORY_STEPS, _MEMORY_HORIZONS = 2000, 20
_LEAST_STRETCH, _MOST_STRETCH = 0.1, 2.5
_LEAST_STEP = 1.15  # from each of the three quantiles to the next, which keeps levels nested
_GRID = np.sinh(np.linspace(-3.5, 3.5, 141))


def degrees_of_freedom(horizon: int) -> float:
    """Sums of many steps are nearer normal, though never quite, as their scale is uncertain."""
    return float(5 + 1.5 * np.log(horizon))


def reaches(errors: Floats, horizon: int) -> Floats:
    """Shape (rows, 2, 3): how far below and above the centre the quantiles at TAILS lie, in scales.

    `errors` are each origin's outcome less its centre, in scales. A row uses those that were complete by then.
    """
    prior = -(_WIDTH + _WIDENING * np.log(horizon)) * special.stdtrit(degrees_of_freedom(horizon), TAILS)
    decay = 1 - 1 / (_MEMORY_STEPS + _MEMORY_HORIZONS * horizon)
    found, beyond = np.empty((len(errors), 2, len(TAILS))), np.zeros((2, len(_GRID)))
    _find(found, once_complete(errors, horizon), horizon, decay, prior, beyond, np.zeros((2, len(TAILS)), np.int64))
    return found


@compiled
def _find(
    found: Floats, errors: Floats, horizon: int, decay: float, prior: Floats, beyond: Floats, places: Integers
) -> None:
    """`beyond` counts the errors past each point of the grid, on each side, with older ones fading.

    `places` are the points at which each quantile was last found.
    """
    count = 0.0
    for row, error in enumerate(errors):
        if not np.isnan(error):
            count = decay * count + 1
            for point in range(len(_GRID)):
                beyond[0, point] = decay * beyond[0, point] + (-error > _GRID[point])
                beyond[1, point] = decay * beyond[1, point] + (error > _GRID[point])
        for side in range(2):
            inner = 0.0
            for tail in range(len(TAILS)):
                wanted, place = TAILS[tail] * count, places[side, tail]
                while place < len(_GRID) - 2 and beyond[side, place + 1] > wanted:
                    place += 1
                while place > 0 and beyond[side, place] <= wanted:
                    place -= 1
                places[side, tail] = place
                drop = beyond[side, place] - beyond[side, place + 1]
                share = min(max((beyond[side, place] - wanted) / drop, 0.0), 1.0) if drop > 0 else 0.0
                measured = _GRID[place] + share * (_GRID[place + 1] - _GRID[place])
                reach = _shrunk(measured, prior[tail], count / horizon, tail)
                inner = found[row, side, tail] = max(reach, _LEAST_STEP * inner)


@inlined
def _shrunk(measured: float, prior: float, cases: float, tail: int) -> float:
    gap = min(max(measured, _LEAST_STRETCH * prior), _MOST_STRETCH * prior) - prior
    trust = cases / (cases + _PRIOR_CASES[tail])
    if gap > 0:  # too narrow is the dearer fault, so a shortfall beyond chance is made up at once
        trust = max(trust, 1 - _NOISE[tail] / (cases * gap**2))
    return float(prior + trust * gap)
