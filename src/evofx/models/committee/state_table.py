"""A binary network written as the table of its automaton, with an output for each state."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evofx.arrays import Flags, Floats, Integers
from evofx.compute.compiling import compiled

STATES = 8


class Table(NamedTuple):
    start: int
    """The state before the first step, and after a reset."""
    outputs: Floats
    moves: Integers
    """(symbols, states): the state that follows."""

    @property
    def genes(self) -> Floats:
        return np.concatenate([[self.start], self.outputs, self.moves.ravel()])

    def path(self, symbols: NDArray[np.uint8], resets: Flags) -> Integers:
        """The state after each symbol."""
        _follow(self.start, np.ascontiguousarray(self.moves), symbols, resets, path := np.empty(len(symbols), np.int64))
        return path


@dataclass(frozen=True)
class StateTable:
    """On each step it reads the signs of its inputs as one symbol, moves to a state, and gives that state's output.

    Every binary Elman network is such an automaton. In a table a mutation changes one move, where one weight of a
    network changes many, so tables are far easier to search.
    """

    hidden: int = STATES

    def unpack(self, genes: ArrayLike, inputs: int) -> Table:
        values = np.asarray(genes, float).reshape(1 + self.hidden * (1 + 2**inputs))
        # Kept within the table, since compiled code follows these moves unchecked.
        states = np.nan_to_num(values).astype(np.int64) % self.hidden
        return Table(int(states[0]), values[1 : 1 + self.hidden], states[1 + self.hidden :].reshape(-1, self.hidden))

    def predict(self, genes: ArrayLike, x: ArrayLike, resets: Flags) -> Floats:
        table = self.unpack(genes, np.shape(x)[1])
        return table.outputs[table.path(symbols_of(x), resets)]


def symbols_of(x: ArrayLike) -> NDArray[np.uint8]:
    """Bit i of a row's symbol says that its input i is positive."""
    rises = np.asarray(x) > 0
    symbols = np.zeros(rises.shape[:-1], np.uint8)
    for bit in range(rises.shape[-1]):
        symbols |= rises[..., bit] * np.uint8(2**bit)
    return symbols


@compiled
def _follow(start: int, moves: Integers, symbols: NDArray[np.uint8], resets: Flags, path: Integers) -> None:
    state = start
    for row in range(len(symbols)):
        path[row] = state = moves[symbols[row], start if resets[row] else state]
