"""The default way to train any of the networks: a committee, grown on the window's standardised rows."""

from dataclasses import replace

import numpy as np

from evofx.models.committee.champion import Champion
from evofx.models.committee.evolved import Evolved, Member
from evofx.models.committee.network_model import NetworkModel
from evofx.models.committee.profit import grow_traders
from evofx.models.committee.recipes import TABLE_EVALUATIONS
from evofx.models.committee.rounds import grow_committee
from evofx.models.committee.screen import Screen
from evofx.models.preparation import prepared
from evofx.options import Settings
from evofx.targets import Window


def network_model(name: str, settings: Settings) -> NetworkModel:
    return (Champion if settings["plain"] else Committee)(name, settings)


class Committee(NetworkModel):
    learns_from_all = True

    def fit(self, window: Window, rng: np.random.Generator) -> Evolved:
        ready = prepared(window)
        if self.settings["objective"] == "profit":
            members = grow_traders(ready.screen(), ready.units.costs(window), self.recipe, self.training, rng)
            return Evolved(ready.scaler, ready.units, members)
        return Evolved(ready.scaler, ready.units, self.grow(ready.screen(), rng), ready.screen().drift)

    def grow(self, screen: Screen, rng: np.random.Generator) -> tuple[Member, ...]:
        recipe, training = self.recipe, self.training
        if self.settings["hidden"] or self.settings["search"]:  # both are about weights, which a table has none of
            recipe = replace(recipe, as_tables=False)
        if recipe.as_tables:
            training = replace(training, evaluations=self.settings["evaluations"] or TABLE_EVALUATIONS)
        return grow_committee(screen, recipe, training, rng)
