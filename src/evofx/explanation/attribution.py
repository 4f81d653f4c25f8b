"""Splits a recurrent network's output among its inputs and the steps on which it saw them.

Told nothing, one would expect its mean output in training. Told the latest step, one would expect its mean output after
that step, over the states that it was in during training; and so on back. A step's share is how far telling it moves
that expectation. So the shares add up, and stay within the output's range even where the network is chaotic.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from evofx.arrays import Flags, Floats, Integers
from evofx.models.committee.state_table import StateTable, symbols_of
from evofx.models.signals import directions
from evofx.networks import BinaryElman, Elman

DELAYS = 24
_SAMPLES, _POOL, _RUN_UP = 32, 512, 48
_SETTLED = 1e-7

Remembering = Elman | BinaryElman | StateTable


class Attribution(NamedTuple):
    """The three add up to the output."""

    mean: float
    shares: Floats
    """(rows, DELAYS, inputs)"""
    older: Floats
    """(rows,): the share of all that came before those delays."""


def attribute(network: Remembering, genes: Floats, x: Floats, resets: Flags, train: int, first: int) -> Attribution:
    """For the rows of x from `first` on. Its first `train` rows are those of training."""
    outputs, cell = network.predict(genes, x, resets), _Cell.of(network, genes, x, resets)
    mean = float(outputs[:train].mean())
    states = _typical(cell.states_after(np.arange(_POOL) * train // _POOL))

    told = cell.expected(states, first)
    steps = np.diff(told, axis=1, prepend=mean)
    shares = steps[..., None]
    if x.shape[1] > 1:
        # An input's share is what is lost by withholding it. What they do only together is dealt out in proportion.
        others = np.quantile(cell.x[:train], (np.arange(_SAMPLES) + 0.5) / _SAMPLES, axis=0, method="nearest").T
        alone = np.stack([told - cell.expected(states, first, withheld) for withheld in enumerate(others)], axis=2)
        sizes = np.abs(alone) + np.finfo(float).tiny
        shares = alone + (steps - alone.sum(axis=2))[..., None] * (sizes / sizes.sum(axis=2, keepdims=True))
    return Attribution(mean, shares, outputs[first:] - told[:, -1])


@dataclass(frozen=True, eq=False)
class _Cell:
    """Any of the networks on one series, in a form that can start from any state."""

    x: Floats
    resets: Flags
    start: Floats
    advance: Callable[[Floats, Floats], Floats]
    """From units (rows, runs, hidden) and inputs (rows, runs or 1, inputs) to the next units."""
    read: Callable[[Floats], Floats]

    @classmethod
    def of(cls, network: Remembering, genes: Floats, x: Floats, resets: Flags) -> Self:
        resets = resets | (np.arange(len(x)) == 0)
        if isinstance(network, StateTable):  # its one unit holds the number of its state
            start, outputs, moves = network.unpack(genes, x.shape[1])
            return cls(
                x,
                resets,
                np.array([start]),
                lambda units, seen: moves[symbols_of(seen)[..., None], units.astype(int)].astype(float),
                lambda units: outputs[units[..., 0].astype(int)],
            )
        if isinstance(network, Elman):
            feed, loop, bias, output, offset = network.unpack(genes, x.shape[1])
            return cls(
                x,
                resets,
                np.zeros(network.hidden),
                lambda units, seen: np.tanh(units @ loop.T + (seen @ feed.T + bias)),
                lambda units: units @ output + offset,
            )
        feed, loop, output = (each.astype(float) for each in network.unpack(genes, x.shape[1]))
        return cls(
            directions(x),
            resets,
            np.ones(network.hidden),
            lambda units, seen: directions(units @ loop.T + seen @ feed.T),
            lambda units: directions(units @ output),
        )

    def states_after(self, rows: Integers) -> Floats:
        """(rows, hidden), each from a run over the steps that led up to it."""
        units = np.tile(self.start, (len(rows), 1))
        for back in reversed(range(_RUN_UP)):
            units = self._step(units[:, None], rows - back)[:, 0]
        return units

    def expected(self, states: Floats, first: int, withheld: tuple[int, Floats] | None = None) -> Floats:
        """(rows, DELAYS): each row's mean output over runs that left `states` so many steps before it.

        `withheld` is a column, and the value that it takes instead on the first step of each run.
        """
        count, starts = len(self.x) - first, np.arange(first - DELAYS + 1, len(self.x))
        units, means = np.broadcast_to(states, (len(starts), *states.shape)), np.empty((count, DELAYS))
        for delay in range(DELAYS):
            units = self._step(units, starts + delay, None if delay else withheld)
            means[:, delay:] = self.read(units).mean(axis=1)[DELAYS - 1 - delay :][:count, None]
            if np.abs(units - units[:, :1]).max() < _SETTLED:  # every run has forgotten where it began
                break
        return means

    def _step(self, units: Floats, rows: Integers, withheld: tuple[int, Floats] | None = None) -> Floats:
        """What `units` (rows, runs, hidden) become on those rows."""
        rows = rows.clip(0, len(self.x) - 1)
        seen = self.x[rows, None]
        if withheld:
            seen = seen.repeat(units.shape[1], axis=1)
            seen[..., withheld[0]] = withheld[1]
        return self.advance(np.where(self.resets[rows, None, None], self.start, units), seen)


def _typical(states: Floats) -> Floats:
    """A stratified sample, in no order: groups are halved along their widest unit, and each gives its middle state."""
    groups = states[None]
    while len(groups) < _SAMPLES:
        widest = groups[np.arange(len(groups)), :, groups.var(axis=1).argmax(axis=1)]
        ordered = np.take_along_axis(groups, np.argsort(widest, kind="stable")[..., None], axis=1)
        groups = ordered.reshape(2 * len(groups), -1, states.shape[1])
    return np.random.default_rng(0).permutation(groups[:, groups.shape[1] // 2])
