"""How much busier than usual the market is at each time of the day and the week.

A step is known by the time at which it starts, so that nothing depends on the stamps of later rows.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evofx.arrays import Floats, Integers
from evofx.compute.compiling import compiled
from evofx.distribution.moves import Moves, once_complete, totals_after
from evofx.stats.smoothing import running_mean

_DAY = 1440  # minutes
_SLOT = 10  # minutes: finer steps share an estimate
_LEVEL_DAYS = 20
_MEMORY = 250  # steps seen in a slot, as are the weights of the priors
_DAY_PRIOR, _WEEK_PRIOR, _REST_PRIOR = 4.0, 20.0, 50.0
_WEEKDAY_PRIOR = 100.0  # of daily steps, which differ much less than hours


@dataclass(frozen=True, eq=False)
class Seasons:
    """`ahead` is the size of the step after each row, relative to the average step. `minutes` count from the start of
    the week."""

    ahead: Floats
    minutes: Integers

    @classmethod
    def of(cls, moves: Moves, sizes: Floats) -> "Seasons":
        flat = np.ones(len(sizes))
        if moves.times is None:
            return cls(flat, np.zeros(len(sizes), np.int64))
        minutes, level = _minutes(moves.times), running_mean(sizes, 1 - 1 / (_LEVEL_DAYS * moves.steps_per_day))
        level, shared = np.where(level > 0, level, np.nan), max(1, moves.steps_per_day * _SLOT // _DAY)

        def by(slots: Integers, values: Floats, prior: Floats, weight: float) -> Floats:
            return _slot_means(values / level, slots, 1, shared * _MEMORY, prior, shared * weight)

        if moves.steps_per_day == 1:
            return cls(by(minutes // _DAY, sizes, flat, _WEEKDAY_PRIOR), minutes - minutes % _DAY)
        ahead = by(minutes // _SLOT, sizes, by(minutes % _DAY // _SLOT, sizes, flat, _DAY_PRIOR), _WEEK_PRIOR)
        # What is left: Asia does not change its clocks, and a wide spread stretches a bar more than its return.
        fixed = minutes if moves.fixed_times is None else _minutes(moves.fixed_times)
        left = np.abs(moves.capped) / np.append(1.0, ahead[:-1])
        return cls(ahead * by(fixed % _DAY // _SLOT, left, flat, _REST_PRIOR), minutes)

    @property
    def behind(self) -> Floats:
        """The same for the step into each row."""
        return np.append(1.0, self.ahead[:-1])

    def over(self, horizon: int) -> Floats:
        """The relative size of the return over the next steps: the root of their sum of squares, as that was on
        recent rows with the same time of the week or, failing those, of the day."""
        if horizon == 1:
            return self.ahead
        squares = self.behind**2
        sums = once_complete(totals_after(squares, horizon), horizon)
        expected = horizon * running_mean(squares, 0.999)
        for slots in self.minutes % _DAY, self.minutes:
            expected = _slot_means(sums, slots, horizon, 4, expected, 0.1)
        return np.sqrt(expected)


def _minutes(times: NDArray[np.datetime64]) -> Integers:
    return times.astype("datetime64[m]").astype(np.int64) % (7 * _DAY)


def _slot_means(values: Floats, slots: Integers, delay: int, memory: int, prior: Floats, weight: float) -> Floats:
    """The mean so far in each row's slot, shrunk to its prior. A value belongs to the slot of `delay` rows before."""
    means, (totals, counts) = np.array(prior), np.zeros((2, 7 * _DAY))
    _update(means, values, slots, delay, 1 - 1 / memory, weight, totals, counts)
    return means


@compiled
def _update(
    means: Floats,
    values: Floats,
    slots: Integers,
    delay: int,
    decay: float,
    weight: float,
    totals: Floats,
    counts: Floats,
) -> None:
    for row, slot in enumerate(slots):
        if row >= delay and not np.isnan(values[row]):
            earlier = slots[row - delay]
            totals[earlier] = decay * totals[earlier] + values[row]
            counts[earlier] = decay * counts[earlier] + 1
        means[row] = (totals[slot] + weight * means[row]) / (counts[slot] + weight)
