"""Finds a fit's inputs by their features, and standardises them by what its training window showed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from evofx.arrays import Flags, Floats, Integers, Singles
from evofx.compute.compiling import compiled
from evofx.errors import InputError
from evofx.features.feature import Feature
from evofx.targets import History

FARTHEST = 6.0  # deviations; a level that leaves its old range must not drag the forecast with it
_BLOCK = 2048  # rows


@dataclass(frozen=True, eq=False)
class Scaler:
    features: tuple[Feature, ...]
    centre: Floats
    spread: Floats

    @classmethod
    def fit(cls, window: History, *, keep_signs: bool = False) -> Self:
        """With `keep_signs`, zero stays zero in every input whose sign is a direction."""
        centre, squares = np.zeros((2, len(window.features)))
        _add_moments(window.inputs, centre, squares, varies := np.zeros(len(centre), bool))
        spread = np.where(varies, np.sqrt(squares / len(window)), 0)
        if keep_signs:
            centre[[feature.form in ("return", "move", "sign", "gap") for feature in window.features]] = 0
        return cls(window.features, centre, spread)

    def inputs(self, history: History) -> Floats:
        """The history's columns for this fit's features, wherever they stand in it."""
        return history.inputs if history.features == self.features else history.inputs.take(self._places(history), 1)

    def apply(self, history: History, columns: Sequence[int] | None = None) -> Floats:
        """Every input, or only some `columns`. One that never varied in training, or has stopped, becomes 0."""
        return self._standardised(history, slice(None), columns)

    def heard(self, history: History, columns: Sequence[int]) -> Flags:
        """The rows on which none of those inputs has stopped."""
        return np.asarray(~history.stopped[:, self._places(history)[list(columns)]].any(axis=1))

    def blocks(self, history: History) -> Iterator[Floats]:
        """As `apply`, a few rows at a time, so that a long history needs little memory."""
        return (self._standardised(history, rows) for rows in _blocks(history))

    def singles(self, history: History) -> Singles:
        """As `apply`, in single precision."""
        x = np.empty((len(history), len(self.features)), np.float32)
        for rows in _blocks(history):
            x[rows] = self._standardised(history, rows)
        return x

    def _standardised(self, history: History, rows: slice, columns: Sequence[int] | None = None) -> Floats:
        own = np.arange(len(self.features)) if columns is None else np.array(columns, np.intp)
        inputs = history.inputs[rows]
        x = np.empty((len(inputs), len(own)))
        _standardise(inputs, history.stopped[rows], self._places(history)[own], self.centre[own], self.spread[own], x)
        return x

    def _places(self, history: History) -> Integers:
        if history.features == self.features:
            return np.arange(len(self.features))
        columns = {feature: column for column, feature in enumerate(history.features)}
        if missing := [feature.name for feature in self.features if feature not in columns]:
            raise InputError(f"The model needs the input [{missing[0]}], which this series does not give.")
        return np.array([columns[feature] for feature in self.features])


@compiled
def _add_moments(inputs: Floats, means: Floats, squares: Floats, varies: Flags) -> None:
    """Each column's mean, its sum of squares about that, and whether it has two different values."""
    rows, columns = inputs.shape
    for row in range(rows):
        for column in range(columns):
            means[column] += inputs[row, column]
            varies[column] |= inputs[row, column] != inputs[0, column]
    for column in range(columns):
        means[column] /= rows
    for row in range(rows):
        for column in range(columns):
            squares[column] += (inputs[row, column] - means[column]) ** 2


@compiled
def _standardise(inputs: Floats, stopped: Flags, places: Integers, centre: Floats, spread: Floats, x: Floats) -> None:
    for row in range(len(x)):
        for column in range(len(places)):
            place = np.uintp(places[column])
            bounded = min(max((inputs[row, place] - centre[column]) / spread[column], -FARTHEST), FARTHEST)
            x[row, column] = bounded if spread[column] > 0 and not stopped[row, place] else 0


def _blocks(history: History) -> Iterator[slice]:
    return (slice(first, first + _BLOCK) for first in range(0, max(len(history), 1), _BLOCK))
