"""How wrong a forecast was."""

import math

import numpy as np

from evofx.arrays import Floats

LEAST_VARIANCE = 1e-14  # a move of a thousandth of a basis point: keeps QLIKE finite while a rate stands still


def rmse(actual: Floats, forecast: Floats) -> float:
    return math.sqrt(ratio(_squares(actual - forecast), len(actual)))


def _squares(values: Floats) -> float:
    return float(np.einsum("i,i->", values, values))


def mae(actual: Floats, forecast: Floats) -> float:
    return float(np.mean(np.abs(actual - forecast)))


def qlike(squared_return: Floats, variance: Floats | float) -> Floats:
    """The loss of each variance forecast, in the form that allows a return of zero."""
    floored = np.maximum(variance, LEAST_VARIANCE)
    loss: Floats = np.log(floored) + squared_return / floored
    return loss


def ratio(top: float, bottom: float) -> float:
    """NaN where the quotient means nothing, as on a rate that never moves."""
    return float(top / bottom) if bottom > 0 else float("nan")


def r_squared(actual: Floats, forecast: Floats) -> float:
    """The share of squared error removed, against a forecast of zero."""
    return 1 - ratio(_squares(actual - forecast), _squares(actual))
