"""What a series of positions would have earned. Every step's figure is a log return on one unit of capital."""

from dataclasses import dataclass

import numpy as np
import scipy  # loads scipy.special only when it is used
from numpy.typing import ArrayLike

from evofx.arrays import Floats
from evofx.stats.losses import ratio

DAY_COUNT = 360  # money-market interest is ACT/360
_RUIN = 1e-12  # what is left of capital that was all lost


@dataclass(frozen=True)
class Ledger:
    """One row a step: the position taken at its start, and what came of it."""

    position: Floats
    traded: Floats
    spot: Floats
    costs: Floats
    carry: Floats

    def __getitem__(self, steps: slice) -> "Ledger":
        return Ledger(*(values[steps] for values in vars(self).values()))

    @property
    def net(self) -> Floats:
        return self.spot + self.carry - self.costs


@dataclass(frozen=True)
class Performance:
    """After costs. `turnover` is units traded a year; `break_even_bp` is the cost at which the profit vanishes."""

    total_return: float
    annual_return: float
    sharpe: float
    sharpe_low: float
    sharpe_high: float
    max_drawdown: float
    turnover: float
    break_even_bp: float


def positions(forecast: Floats, threshold: float = 0.0) -> Floats:
    """Long or short one unit by the forecast's sign, and flat below the threshold."""
    return np.where(np.abs(forecast) >= threshold, np.sign(forecast), 0.0)


def carry(base_percent: Floats, quote_percent: Floats, days: Floats) -> Floats:
    """The interest that a long position earns over each step; none where a rate is unknown."""
    return np.nan_to_num((base_percent - quote_percent) / 100 * days / DAY_COUNT)


def trade(
    position: ArrayLike,
    returns: Floats,
    cost: Floats | float,
    long_carry: Floats | float = 0.0,
    gaps: Floats | float = 0.0,
) -> Ledger:
    """Start flat, and pay `cost` on every unit of change. A change misses the `gaps` that come before its fill."""
    position = np.asarray(position, float)
    change = np.diff(position, prepend=0.0)
    traded, spot = np.abs(change), position * returns - change * gaps
    if (geared := np.abs(position) > 1).any():  # leverage compounds worse than its multiple of the log return
        size = np.abs(position[geared])
        spot[geared] = np.log(np.maximum(1 + size * np.expm1(spot[geared] / size), _RUIN))
    return Ledger(position, traded, spot, traded * cost, position * long_carry)


def growth(log_return: Floats) -> Floats:
    """As a fraction. Capped short of overflow, which a leaking forecast reaches on a long history."""
    return np.expm1(np.minimum(log_return, 700))


def drawdown(net: Floats) -> Floats:
    """The share lost since the last peak, where the starting capital counts as a peak."""
    return -growth(_below_peak(net))


def _below_peak(net: Floats) -> Floats:
    wealth = np.cumsum(net)
    return wealth - np.maximum.accumulate(np.maximum(wealth, 0))


def sharpe_per_step(net: Floats) -> tuple[float, float]:
    """The ratio and its standard error, allowing for skew and fat tails (Mertens)."""
    if np.ptp(net) == 0:
        return np.nan, np.nan
    sharpe = float(net.mean() / net.std(ddof=1))
    standard = (net - net.mean()) / net.std()
    squares = standard * standard
    variance = 1 - np.mean(squares * standard) * sharpe + (np.mean(squares * squares) - 1) / 4 * sharpe**2
    return sharpe, float(np.sqrt(max(variance, 0) / (len(net) - 1)))


def performance(ledger: Ledger, steps_per_year: float) -> Performance:
    net = ledger.net
    years = len(net) / steps_per_year
    sharpe, error = np.multiply(sharpe_per_step(net), np.sqrt(steps_per_year))
    margin = scipy.special.ndtri(0.975) * error
    total, annual = growth(net.sum() / np.array([1, years]))
    return Performance(
        total_return=total,
        annual_return=annual,
        sharpe=sharpe,
        sharpe_low=sharpe - margin,
        sharpe_high=sharpe + margin,
        max_drawdown=float(-growth(_below_peak(net).min())),
        turnover=ledger.traded.sum() / years,
        break_even_bp=1e4 * ratio(max((ledger.spot + ledger.carry).sum(), 0), ledger.traded.sum()),
    )
