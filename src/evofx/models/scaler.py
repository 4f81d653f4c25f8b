"""Finds a fit's inputs by their features, and standardises them by what its training window showed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evofx.arrays import Floats, Integers, Singles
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
        centre = window.inputs.mean(axis=0)
        squares = sum(((block - centre) ** 2).sum(axis=0) for block in _blocks(window.inputs))
        spread = np.where(np.ptp(window.inputs, axis=0) > 0, np.sqrt(squares / len(window)), 0)
        if keep_signs:
            centre[[feature.form in ("return", "move", "sign", "gap") for feature in window.features]] = 0
        return cls(window.features, centre, spread)

    def inputs(self, history: History) -> Floats:
        """The history's columns for this fit's features, wherever they stand in it."""
        return history.inputs if history.features == self.features else history.inputs.take(self._places(history), 1)

    def apply(self, history: History, columns: Sequence[int] | None = None) -> Floats:
        """Every input, or only some `columns`. One that never varied in training becomes 0."""
        if columns is None:
            return self._standardised(self.inputs(history), slice(None))
        return self._standardised(history.inputs.take(self._places(history)[list(columns)], 1), list(columns))

    def blocks(self, history: History) -> Iterator[Floats]:
        """As `apply`, a few rows at a time, so that a long history needs little memory."""
        return (self._standardised(block, slice(None)) for block in _blocks(self.inputs(history)))

    def singles(self, history: History) -> Singles:
        """As `apply`, in single precision."""
        x = np.empty((len(history), len(self.features)), np.float32)
        for part, block in zip(_blocks(x), self.blocks(history), strict=True):
            part[:] = block
        return x

    def _standardised(self, inputs: Floats, columns: slice | list[int]) -> Floats:
        x: Floats = inputs - self.centre[columns]
        x /= np.where(self.spread[columns] > 0, self.spread[columns], np.inf)
        return np.clip(x, -FARTHEST, FARTHEST, out=x)

    def _places(self, history: History) -> Integers:
        if history.features == self.features:
            return np.arange(len(self.features))
        columns = {feature: column for column, feature in enumerate(history.features)}
        if missing := [feature.name for feature in self.features if feature not in columns]:
            raise InputError(f"The model needs the input [{missing[0]}], which this series does not give.")
        return np.array([columns[feature] for feature in self.features])


def _blocks(rows: NDArray[Any]) -> Iterator[NDArray[Any]]:
    return (rows[first : first + _BLOCK] for first in range(0, max(len(rows), 1), _BLOCK))
