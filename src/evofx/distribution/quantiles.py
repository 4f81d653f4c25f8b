"""A forecast as a whole distribution, and the questions that it answers."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from evofx.arrays import Floats, Integers
from evofx.distribution.moves import totals_after
from evofx.distribution.scale import Scale
from evofx.distribution.shape import TAILS, degrees_of_freedom, reaches

_TAIL_POINTS = 500


@dataclass(frozen=True, eq=False)
class Distribution:
    """Of the log return over `horizon` steps from each origin. `centre` is its median, and `reaches` (origins, 2, 3)
    are the distances from there down and up to the quantiles at TAILS. Between and beyond those, quantiles follow
    Student's t."""

    horizon: int
    centre: Floats
    reaches: Floats

    @classmethod
    def around(cls, centre: Floats, scale: Scale, horizon: int, variance: Floats | None = None) -> "Distribution":
        """`centre`, and any outside forecast of `variance`, hold a value for each row of the scale's moves."""
        unit = scale.over(horizon, variance)
        errors = (totals_after(scale.moves.capped, horizon) - centre) / np.where(unit > 0, unit, np.nan)
        found = reaches(errors, horizon)
        found *= unit[:, None, None]
        return cls(horizon, centre, found)

    def __getitem__(self, origins: slice | Integers) -> "Distribution":
        return replace(self, centre=self.centre[origins], reaches=self.reaches[origins])

    def quantile(self, probability: float) -> Floats:
        place, knots = float(special.stdtrit(self._degrees, probability)), self._knots
        shares = np.array([np.interp(abs(place), knots, corner) for corner in np.eye(len(knots))[1:]])
        shares *= max(1, abs(place) / knots[-1])
        side = self.reaches[:, int(place > 0)]
        quantile: Floats = self.centre + np.sign(place) * sum(
            share * each for share, each in zip(shares, side.T, strict=True)
        )
        return quantile

    def range(self, level: float) -> tuple[Floats, Floats]:
        """The ends that leave (1 - level) / 2 in each tail."""
        return self.quantile((1 - level) / 2), self.quantile((1 + level) / 2)

    def chance_above(self, move: float) -> Floats:
        """That the return ends above `move`. A rate that never moves is as likely to end above its level as below."""
        gap, knots = move - self.centre, self._knots
        side, distance = np.where(gap[:, None] > 0, self.reaches[:, 1], self.reaches[:, 0]), np.abs(gap)
        with np.errstate(divide="ignore", invalid="ignore"):
            crossed = np.clip((distance[:, None] - side) / np.diff(side, prepend=0) + 1, 0, 1)
            place = np.where(
                distance > side[:, -1], knots[-1] * distance / side[:, -1], (crossed * np.diff(knots)).sum(1)
            )
        return np.asarray(special.stdtr(self._degrees, -np.sign(gap) * np.where(gap == 0, 0, place)))

    def chance_of_touching(self, move: float) -> Floats:
        """That the return reaches `move` at any moment, between rows too.

        It is that of a Brownian motion with the same median and the same chance of ending beyond `move`. With no
        drift, that is twice the chance of ending beyond it.
        """
        if move == 0:
            return np.ones(len(self.centre))
        above = self.chance_above(move)
        beyond, barrier, drift = above if move > 0 else 1 - above, abs(move), np.sign(move) * self.centre
        with np.errstate(divide="ignore", invalid="ignore"):
            central = self.reaches[:, :, 0].mean(axis=1) / -special.ndtri(TAILS[0])
            deviation = np.where(np.abs(beyond - 0.5) > 1e-6, (drift - barrier) / special.ndtri(beyond), central)
            returned = np.exp(2 * drift * barrier / deviation**2 + special.log_ndtr(-(barrier + drift) / deviation))
        chance: Floats = np.minimum(beyond + np.nan_to_num(returned), 1)
        return chance

    def tail_mean(self, tail: float, *, upper: bool) -> Floats:
        """The mean simple return among the lowest, or the highest, share `tail` of outcomes."""
        edges = np.linspace(0, 1, _TAIL_POINTS + 1) ** 2  # finer toward the far end
        middles = tail * (edges[1:] + edges[:-1]) / 2
        returns = (np.expm1(self.quantile(1 - each if upper else each)) for each in middles)
        return np.asarray(sum(width * each for width, each in zip(np.diff(edges), returns, strict=True)))

    @property
    def _degrees(self) -> float:
        return degrees_of_freedom(self.horizon)

    @property
    def _knots(self) -> Floats:
        """Where the centre and TAILS lie on Student's t."""
        return np.append(0, -special.stdtrit(self._degrees, TAILS))
