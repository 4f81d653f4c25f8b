"""A binary Elman network as the smallest finite automaton that gives the same outputs."""

from dataclasses import dataclass

import numpy as np

from evofx.arrays import Flags, Floats, Integers
from evofx.models.committee.state_table import Table
from evofx.models.signals import directions
from evofx.networks import BinaryWeights

MOST_INPUTS = 10
MOST_MOVES = 2**18  # states times symbols, before minimising


@dataclass(frozen=True, eq=False)
class Automaton:
    """It reads one symbol a step, whose bit i says that input i is positive, moves, and gives its new state's call."""

    entry: Integers
    """(symbols,): the state after the first symbol, and after a reset."""
    moves: Integers
    """(states, symbols)"""
    calls: Floats
    """(states,): +1 or -1."""

    def states(self, x: Floats, resets: Flags) -> Integers:
        """The state after each row of x (steps, inputs)."""
        symbols = (x > 0) @ 2 ** np.arange(x.shape[1])
        moves, path = [*self.moves.tolist(), self.entry.tolist()], []
        state = start = len(self.moves)
        for symbol, reset in zip(symbols.tolist(), resets.tolist(), strict=True):
            state = moves[start if reset else state][symbol]
            path.append(state)
        return np.array(path, np.int64)

    def renumbered(self, numbers: Integers) -> "Automaton":
        """State s becomes `numbers[s]`. States that are given one number must behave alike."""
        _, kept = np.unique(numbers, return_index=True)
        return Automaton(numbers[self.entry], numbers[self.moves[kept]], self.calls[kept])

    def minimised(self) -> "Automaton":
        """Moore's method: split the states by their calls, then by where they lead, until nothing more splits."""
        kinds, count = (self.calls > 0).astype(np.int64), 0
        while True:
            found, kinds = np.unique(np.column_stack([kinds, kinds[self.moves]]), axis=0, return_inverse=True)
            kinds = kinds.ravel()
            if len(found) == count:
                return self.renumbered(kinds)
            count = len(found)


def symbol_signs(inputs: int) -> Floats:
    """(symbols, inputs): the signs that each symbol stands for."""
    return np.where(np.arange(2**inputs)[:, None] >> np.arange(inputs) & 1, 1.0, -1.0)


def from_table(table: Table) -> Automaton:
    """The states that can be reached, each calling the way of its output."""
    reached = np.unique(table.moves[:, table.start])
    for _ in table.outputs:
        reached = np.union1d(reached, table.moves[:, reached])
    entry, moves = (np.searchsorted(reached, table.moves[:, states].T) for states in (table.start, reached))
    return Automaton(entry, moves, directions(table.outputs[reached])).minimised()


def extract(weights: BinaryWeights) -> Automaton | None:
    """Follows every symbol from every state that can be reached. None if they are too many."""
    hidden, inputs = weights.input.shape
    if inputs > MOST_INPUTS:
        return None
    pushes = symbol_signs(inputs) @ weights.input.T
    numbers: dict[bytes, int] = {}
    moves, calls, fresh = [], [], np.ones((1, hidden))
    while len(fresh):
        if (known := len(numbers)) * len(pushes) > MOST_MOVES:
            return None
        units = ((fresh @ weights.recurrent.T)[:, None] > -pushes).reshape(-1, hidden)
        reached = np.array([numbers.setdefault(each.tobytes(), len(numbers)) for each in units])
        distinct, first = np.unique(reached, return_index=True)
        fresh = np.where(units[first[distinct >= known]], 1.0, -1.0)
        moves.append(reached.reshape(-1, len(pushes)))
        calls.append(directions(fresh @ weights.output))
    return Automaton(moves[0][0], np.concatenate(moves)[1:], np.concatenate(calls)).minimised()
