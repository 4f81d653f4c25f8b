"""Standardises inputs by what the training window showed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from evofx.arrays import Floats
from evofx.features.columns import in_units
from evofx.models.protocol import History
from evofx.models.storable import StoredArray

_FARTHEST = 6.0  # deviations; a level that leaves its old range must not drag the forecast with it


@dataclass(frozen=True, eq=False)
class Scaler:
    centre: StoredArray
    spread: StoredArray

    @classmethod
    def fit(cls, window: History, *, keep_signs: bool = False) -> Self:
        """With `keep_signs`, zero stays zero in every input whose sign is a direction."""
        centre = window.inputs.mean(axis=0)
        if keep_signs:
            centre[[feature.form in ("return", "move", "sign") for feature in window.features]] = 0
        return cls(centre, np.where(np.ptp(window.inputs, axis=0) > 0, window.inputs.std(axis=0), 0))

    def apply(self, inputs: Floats) -> Floats:
        """An input that never varied in training becomes 0."""
        return in_units(inputs - self.centre, self.spread, _FARTHEST)
