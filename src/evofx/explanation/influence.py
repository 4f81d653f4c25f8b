"""What moves a forecast: swap one past step for another from the same history, and watch what follows."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from evofx.arrays import Floats
from evofx.explanation.attribution import DELAYS
from evofx.explanation.final_fit import Cause, FinalFit

_TRIALS, _WARM_UP = 300, 16
_LEAST_SHARE = 0.001
_FORGOTTEN = 0.1  # of the largest response


@dataclass(frozen=True)
class Driver:
    """`share` is of the squared changes that all swaps made. `lag` counts the steps spent in the network's memory."""

    name: str
    source: str
    lag: int | None
    share: float


@dataclass(frozen=True, eq=False)
class Influence:
    """`drivers` are in order of share. `fading[k]` is the response k steps after an input, against the largest."""

    drivers: tuple[Driver, ...]
    fading: Floats

    @property
    def memory(self) -> int | None:
        """For how many more steps an input counts. None if it outlasts all that were tried."""
        last = int(np.flatnonzero(self.fading >= _FORGOTTEN).max(initial=0))
        return None if last == len(self.fading) - 1 else last


def influence_of(final: FinalFit) -> Influence:
    features = final.fit.features
    # One step of a series shows in several columns, on several rows, and is swapped in all of them at once.
    swaps: dict[str | Cause, dict[int, int]] = defaultdict(dict)
    for column in final.columns:
        cause = Cause.of(features[column])
        swaps[cause if cause.lag is None else cause.source][column] = (cause.lag or 1) - 1
    trials = _Trials(final, DELAYS + max((max(swap.values()) for swap in swaps.values()), default=0))

    squares: dict[Cause, float] = {}
    for key, swap in swaps.items():
        response = trials.response(swap)
        if isinstance(key, Cause):
            squares[key] = response.sum()
        else:
            column, row = next(iter(swap.items()))
            squares |= {Cause.of(features[column], step - row): square for step, square in enumerate(response)}
    total = sum(squares.values())
    drivers = [
        Driver(*cause, float(square / total)) for cause, square in squares.items() if square > _LEAST_SHARE * total
    ]
    fading = np.sqrt(trials.response(dict.fromkeys(final.columns, 0))[:DELAYS])
    return Influence(tuple(sorted(drivers, key=lambda driver: -driver.share)), fading / (fading.max() or 1))


class _Trials:
    """Short stretches of the training rows, laid end to end with a reset between, and a donor for each."""

    def __init__(self, final: FinalFit, steps: int) -> None:
        starts = np.random.default_rng(0).integers(final.train, size=(2, _TRIALS, 1))
        self._rows, self._donors = (starts + np.arange(_WARM_UP + steps)) % final.train
        self._resets = np.tile(np.arange(_WARM_UP + steps) == 0, _TRIALS)
        self._x, self._members = final.x, final.members
        self._untouched = [self._output(number, {}) for number in range(len(self._members))]

    def response(self, swap: dict[int, int]) -> Floats:
        """The mean squared change in the signal on each step. `swap` gives the step on which each column changes."""
        change = np.zeros(self._rows.shape)
        for number, member in enumerate(self._members):
            if not swap.keys().isdisjoint(member.columns):
                change += member.weight * (self._output(number, swap) - self._untouched[number])
        response: Floats = np.mean(change[:, _WARM_UP:] ** 2, axis=0)
        return response

    def _output(self, number: int, swap: dict[int, int]) -> Floats:
        member = self._members[number]
        x = self._x[self._rows[..., None], member.columns]
        for place, column in enumerate(member.columns):
            if column in swap:
                step = _WARM_UP + swap[column]
                x[:, step, place] = self._x[self._donors[:, step], column]
        outputs = member.network.predict(member.genes, x.reshape(self._rows.size, -1), self._resets)
        return outputs.reshape(self._rows.shape)
