"""What committees and champions share: a network's recipe, with the user's choices in place of its own."""

from dataclasses import replace
from typing import Any

import numpy as np

from evofx.arrays import Floats
from evofx.models.committee.evolved import Evolved
from evofx.models.committee.recipes import RECIPES, Recipe, Training
from evofx.models.protocol import Fitted, Leader, Model
from evofx.models.signals import directions
from evofx.search import SEARCHES
from evofx.targets.objective import Objective


class NetworkModel(Model):
    directional = None
    slow = True

    @property
    def recipe(self) -> Recipe:
        return RECIPES[self.name]

    @property
    def training(self) -> Training:
        usual, search = self.recipe.published if self.settings["plain"] else self.recipe.member, self.settings["search"]
        return replace(
            usual,
            hidden=self.settings["hidden"] or usual.hidden,
            search=(SEARCHES[search]() if isinstance(search, str) else search) or usual.search,
            evaluations=self.settings["evaluations"] or usual.evaluations,
        )

    def leader(self, fitted: Fitted) -> Leader | None:
        if not isinstance(fitted, Evolved) or (member := fitted.leader) is None:
            return None
        inputs = tuple(fitted.features[column].name for column in member.columns)
        loss, diversity = float(member.progress.loss[-1]), float(member.progress.diversity[-1])
        return Leader(inputs, float(member.weight), loss, diversity, member.genes)


def what_to_fit(objective: Objective, weights: Floats, *, signs_only: bool) -> dict[str, Any]:
    """As arguments of `evolve`."""
    if signs_only:
        # Misses weighted by size: for an output of +1 or -1, the same ranking as squared error.
        missed = objective.unexplained
        return {"y": directions(missed), "loss": "misses", "weights": weights * np.abs(missed)}
    return {"y": objective.outcomes, "loss": objective.loss, "weights": weights}
