"""Finds a fit's inputs by their features, and standardises them by what its training window showed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from evofx.arrays import Floats
from evofx.errors import InputError
from evofx.features.feature import Feature
from evofx.features.moves import in_units
from evofx.targets import History

_FARTHEST = 6.0  # deviations; a level that leaves its old range must not drag the forecast with it


@dataclass(frozen=True, eq=False)
class Scaler:
    features: tuple[Feature, ...]
    centre: Floats
    spread: Floats

    @classmethod
    def fit(cls, window: History, *, keep_signs: bool = False) -> Self:
        """With `keep_signs`, zero stays zero in every input whose sign is a direction."""
        centre = window.inputs.mean(axis=0)
        if keep_signs:
            centre[[feature.form in ("return", "move", "sign") for feature in window.features]] = 0
        return cls(window.features, centre, np.where(np.ptp(window.inputs, axis=0) > 0, window.inputs.std(axis=0), 0))

    def inputs(self, history: History) -> Floats:
        """The history's columns for this fit's features, wherever they stand in it."""
        if history.features == self.features:
            return history.inputs
        columns = {feature: column for column, feature in enumerate(history.features)}
        if missing := [feature.name for feature in self.features if feature not in columns]:
            raise InputError(f"The model needs the input [{missing[0]}], which this series does not give.")
        return history.inputs.take([columns[feature] for feature in self.features], axis=1)

    def apply(self, history: History) -> Floats:
        """An input that never varied in training becomes 0."""
        return in_units(self.inputs(history) - self.centre, self.spread, _FARTHEST)
