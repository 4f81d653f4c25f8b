"""Training as the studies did it: one search a window, on raw inputs, and its champion taken at its word."""

from dataclasses import replace

import numpy as np

from evofx.models.committee.evolved import Evolved, Member
from evofx.models.committee.network_model import NetworkModel, what_to_fit
from evofx.models.protocol import Fitted
from evofx.models.scaler import Scaler
from evofx.models.signals import signal_size
from evofx.models.units import Units
from evofx.networks import Profit
from evofx.search import evolve
from evofx.search.saving import SavedState
from evofx.targets import Window


class Champion(NetworkModel):
    @property
    def inherits(self) -> bool:
        return self.settings["inherit"]

    def fit(self, window: Window, rng: np.random.Generator) -> Evolved:
        return self.refit(window, rng, None)

    def refit(self, window: Window, rng: np.random.Generator, earlier: Fitted | None) -> Evolved:
        scaler = Scaler.fit(window, keep_signs=self.recipe.signs_only)
        return self.fit_scaled(window, scaler, rng, earlier.population if isinstance(earlier, Evolved) else None)

    def fit_scaled(
        self, window: Window, scaler: Scaler, rng: np.random.Generator, population: SavedState | None = None
    ) -> Evolved:
        signs_only, training = self.recipe.signs_only, self.training
        for_profit = self.settings["objective"] == "profit"
        units = Units.fixed_by(window, whole=not (signs_only or for_profit))
        x, columns = scaler.apply(window), self._columns(window)
        objective = units.objective(window)
        task = what_to_fit(objective, np.ones(len(x)), signs_only=signs_only)
        task["weights"] = None  # every miss counts as one
        if for_profit:
            task |= {"y": objective.outcomes, "loss": Profit(units.costs(window))}
        fit = evolve(
            self.recipe.build(training.hidden),
            training.search,
            x[:, columns],
            **task,
            resets=window.resets,
            evaluations=training.evaluations,
            seed=rng,
            start=population,
        )
        member = Member.champion_of(fit, columns)
        if signs_only or for_profit:
            size = signal_size(member.output(x, window.resets), objective.unexplained, keep_sign=True)
            member = replace(member, weight=size)
        return Evolved(scaler, units, (member,), population=fit.state if self.inherits else None)

    def _columns(self, window: Window) -> tuple[int, ...]:
        lags = self.settings["lags"] or 1  # for a network with memory
        return tuple(
            column
            for column, feature in enumerate(window.features)
            if (self.recipe.sees_mean if feature.span > 1 else feature.lag <= lags or not self.recipe.remembers)
        )
