"""The distribution of the log return over any horizon, at every origin, from that row and earlier ones only.

It is a centre, plus a scale (how far the rate moves at present), times a shape (how past outcomes lay in units of
their own scale).
"""

from evofx.distribution.centre import drift, support
from evofx.distribution.moves import Moves
from evofx.distribution.quantiles import Distribution
from evofx.distribution.scale import Scale

__all__ = ["Distribution", "Moves", "Scale", "drift", "support"]
