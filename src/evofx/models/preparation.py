"""Turns a window into a committee's plain sample, once for all the models that are fitted on it."""

from weakref import WeakKeyDictionary

import numpy as np

from evofx.features.calendar import HOUR, SEASON, WEEKDAY
from evofx.features.feature import Feature
from evofx.features.moves import in_units
from evofx.models.committee.sample import Sample, Traits, View
from evofx.models.committee.screen import Screen
from evofx.models.scaler import Scaler
from evofx.models.units import Units
from evofx.targets import Window

# How likely a feature is to matter, against the latest move. Older steps count for less, by their lag.
_PRIOR_OF_FORM = {
    "level": 2,
    "gap": 0.5,
    "range": 0.5,
    "volume": 0.5,
    "size": 0.25,
    "sine": 0,
    "cosine": 0,
    "calendar": 0,
}
_PRIOR_OF_CYCLE = {HOUR: 0, WEEKDAY: 0.5, SEASON: 0.1}
_PRIOR_OF_SUMMARY = 0.25
# Currencies tend to fall in their own business hours, so the clock is no long shot among many.
_PRIOR_OF_CLOCK = 3.0
_MOST_REMEMBERED_INPUTS = 2


class Prepared:
    def __init__(self, window: Window) -> None:
        self.scaler, self.units = Scaler.fit(window, keep_signs=True), Units.usual(window)
        horizon = window.target.horizon
        stepwise = horizon > 1 and window.target.directional
        self.sample = Sample(
            x=self.scaler.singles(window),
            objective=self.units.objective(window),
            traits=_traits(self.scaler),
            counted=window.counted,
            resets=window.resets,
            overlap=horizon,
            first_steps=in_units(window.step_returns, window.scale / np.sqrt(horizon)) if stepwise else None,
        )
        self._screen: Screen | None = None

    def screen(self) -> Screen:
        # Not a cached property, whose one lock would make the threads of different windows wait for each other.
        self._screen = self._screen or Screen(self.sample)
        return self._screen


_PREPARED: WeakKeyDictionary[Window, Prepared] = WeakKeyDictionary()


def prepared(window: Window) -> Prepared:
    """Kept for as long as the window is."""
    if (ready := _PREPARED.get(window)) is None:
        ready = _PREPARED[window] = Prepared(window)
    return ready


def _traits(scaler: Scaler) -> Traits:
    features, varies = scaler.features, scaler.spread > 0
    column = {feature: place for place, feature in enumerate(features)}
    periods = [feature.span * (feature.form == "cycle") for feature in features]
    prior = np.array([_prior(feature) for feature in features]) * varies
    prior, waves = prior / (prior.sum() or 1), {}
    if HOUR in column:
        prior[column[HOUR]] = _PRIOR_OF_CLOCK * varies[column[HOUR]]
        waves[column[HOUR]] = tuple(column[each] for each in features if each.source == HOUR.source and each != HOUR)
    newest = [Feature(each.source, "move") if each.sums_up or each.form == "move" else each for each in features]
    return Traits(
        prior=prior,
        period=periods / np.where(varies, scaler.spread, np.inf),
        derived=np.array([feature.sums_up for feature in features]),
        latest=np.array([column[feature] for feature in newest]),
        waves=waves,
        memories=_memories({feature: place for feature, place in column.items() if varies[place]}),
    )


def _prior(feature: Feature) -> float:
    if feature.form == "cycle":
        return _PRIOR_OF_CYCLE.get(feature, _PRIOR_OF_SUMMARY)
    return _PRIOR_OF_FORM.get(feature.form, _PRIOR_OF_SUMMARY if feature.span > 1 else 1) / feature.lag


def _memories(column: dict[Feature, int]) -> tuple[View, ...]:
    """The target's rises and falls: alone, with whether each was large, and then those of the first other series."""
    moves = [feature for feature in column if feature == Feature(feature.source, "move")]
    if not moves:
        return ()
    own, *others = moves[: 1 + _MOST_REMEMBERED_INPUTS]
    chances = {(own,): 5.0, (own, Feature(own.source, "size")): 1.0}
    for other in others:
        chances |= {(other,): 2 / len(others), (own, other): 1 / len(others)}
    chances = {view: chance for view, chance in chances.items() if column.keys() >= set(view)}
    return tuple(
        View(tuple(column[feature] for feature in view), float(np.log(chance / sum(chances.values()))), remembered=True)
        for view, chance in chances.items()
    )
