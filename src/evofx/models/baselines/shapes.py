"""The committees' screen alone, fitted by least squares with no network: what evolution has to improve on."""

from dataclasses import dataclass, replace

import numpy as np

from evofx.arrays import Floats
from evofx.models.committee.bins import Shape
from evofx.models.preparation import prepared
from evofx.models.protocol import Model
from evofx.models.scaler import Scaler
from evofx.models.units import Units
from evofx.targets import History, Window


@dataclass(frozen=True, eq=False)
class ShapesFit:
    scaler: Scaler
    units: Units
    shapes: tuple[Shape, ...]
    drift: float

    def predict(self, history: History) -> Floats:
        signal = np.full(len(history), self.drift)
        for shape in self.shapes:
            x, heard = self.scaler.apply(history, shape.columns), self.scaler.heard(history, shape.columns)
            signal += heard * shape.output(x)
        return self.units.forecast(signal, history)


class Shapes(Model):
    """Each shape counts by the probability that it is real, as a round of a committee does."""

    directional = None
    published = False
    learns_from_all = True

    def fit(self, window: Window, rng: np.random.Generator) -> ShapesFit:
        ready = prepared(window)
        screen = ready.screen()
        shapes = tuple(
            replace(each.shape, curves=np.vstack([each.belief * each.shape.curves[:1], each.shape.curves[1:]]))
            for each in screen.findings
        )
        return ShapesFit(ready.scaler, ready.units, shapes, screen.drift)
