"""A variance forecast from its own means over several spans, after Corsi's heterogeneous autoregression.

It starts from a fixed blend of those means. A regression under QLIKE then scales that by how each mean stands to the
blend, by the latest move, and by the hour and the weekday. It learns from the best measure of each step's variance,
which for bars is far less noisy than the squared return.
"""

from collections.abc import Iterator

import numpy as np

from evofx.arrays import Floats, Integers
from evofx.features.calendar import HOUR, WEEKDAY
from evofx.features.feature import Feature
from evofx.features.moves import in_units
from evofx.models.protocol import Formula, Model
from evofx.targets import History, Window

_BLEND = {4: 0.2, 16: 0.4, 64: 0.3, 500: 0.1}  # by span
_SLOTS_PER_UNIT = {HOUR: 2, WEEKDAY: 1}
_MOVE_SCALE, _FARTHEST, _LARGEST_RATIO = 0.2, 2.0, 25.0
# In rows of a noise whose variance is 1: how firmly each slope, and each slot of a cycle, is held to no effect.
_SLOPE_PRIOR, _SLOT_PRIOR = 10, 60
_PASSES = 5
CONSTANT = "constant"


class HarFit(Formula, tag="har"):
    """Its coefficients are named after the terms that they multiply, or the cycle and slot that they belong to."""

    def __init__(self, **coefficients: float) -> None:
        vars(self).update(coefficients)

    def predict(self, history: History) -> Floats:
        variance: Floats = history.scale**2 * np.exp(sum(effect for _, effect in self.effects(history)))
        return variance

    def effects(self, history: History) -> Iterator[tuple[Feature | None, Floats]]:
        """The parts of the log of the forecast over the usual variance, each with its feature if it has one."""
        blend, terms = _terms(history)
        yield None, blend + self.coefficients[CONSTANT]
        for name, (feature, values) in terms.items():
            yield feature, self.coefficients.get(name, 0) * values
        for cycle, slots in _slots(history).items():
            levels = [self.coefficients.get(f"{cycle.name} {slot}", 0.0) for slot in range(slots.max(initial=0) + 1)]
            yield cycle, np.array(levels)[slots]


def fit_har(window: Window, measured: Floats, squares: Floats) -> HarFit:
    """Forecasts the `squares` of the window's next returns, of which `measured` is the less noisy measure."""
    blend, terms = _terms(window)
    x, slots = np.array([values for _, values in terms.values()]).reshape(-1, len(window)), _slots(window)
    ratios = in_units(measured, window.scale**2 * np.exp(blend), _LARGEST_RATIO)
    if not ratios.any():
        return HarFit(**{CONSTANT: 0.0})
    ratios /= ratios.mean()
    centres, slopes = x.mean(axis=1), np.zeros(len(x))
    x -= centres[:, None]
    levels, fitted = {cycle: np.zeros(each.max() + 1) for cycle, each in slots.items()}, np.zeros(len(window))
    for _ in range(_PASSES):
        noise = window.target.horizon * max(float(np.var(ratios * np.exp(-fitted))), 0.01)
        for cycle, slot in slots.items():
            others, prior = fitted - levels[cycle][slot], _SLOT_PRIOR * min(noise, len(window))
            levels[cycle] = np.log((np.bincount(slot, ratios * np.exp(-others)) + prior) / (np.bincount(slot) + prior))
            fitted = others + levels[cycle][slot]
        missed = ratios * np.exp(-fitted)
        hold = _SLOPE_PRIOR * noise
        step = np.linalg.solve(x @ x.T + hold * np.eye(len(x)), x @ (missed / missed.mean() - 1) - hold * slopes)
        slopes += step
        fitted += step @ x
        fitted += np.log(np.mean(ratios * np.exp(-fitted)))
    named = dict(zip(terms, slopes.tolist(), strict=True))
    named |= {f"{cycle.name} {slot}": level for cycle in slots for slot, level in enumerate(levels[cycle].tolist())}
    # The measure may run above or below the squared return, which is what is forecast.
    bias = in_units(squares, HarFit(**named, constant=0.0).predict(window), _LARGEST_RATIO).mean()
    return HarFit(**named, constant=float(np.log(max(bias, 1e-4))))


class Har(Model):
    directional = False
    published = False
    learns_from_all = True

    def fit(self, window: Window, rng: np.random.Generator) -> HarFit:
        return fit_har(window, window.measured, window.actual)


def _terms(history: History) -> tuple[Floats, dict[str, tuple[Feature, Floats]]]:
    """The log of the blend over the usual variance, and the regression's terms by name."""
    columns = dict(zip(history.features, history.inputs.T, strict=True))
    means = {feature: values for feature, values in columns.items() if feature.form == "variance"}
    if not means:
        return np.zeros(len(history)), {}
    blend = np.log(sum(_BLEND.get(feature.span, 0) * np.exp(values) for feature, values in means.items()))
    terms = {each.name: (each, np.clip(values - blend, -_FARTHEST, _FARTHEST)) for each, values in means.items()}
    move = Feature(next(iter(means)).source, "move")
    latest = _MOVE_SCALE * columns[move]
    return blend, terms | {move.name: (move, latest), f"size of {move.name}": (move, np.abs(latest))}


def _slots(history: History) -> dict[Feature, Integers]:
    return {
        cycle: (history.inputs[:, history.features.index(cycle)] * per_unit).astype(np.int64)
        for cycle, per_unit in _SLOTS_PER_UNIT.items()
        if cycle in history.features
    }
