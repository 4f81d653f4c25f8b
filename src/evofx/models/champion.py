"""Training as the studies did it: one search a window, on raw inputs, and its champion taken at its word."""

from dataclasses import dataclass, replace

import numpy as np

from evofx.models.evolved import Evolved, Member
from evofx.models.objective import Objective
from evofx.models.protocol import Window
from evofx.models.recipes import Recipe, Training
from evofx.models.scaler import Scaler
from evofx.models.signals import signal_size
from evofx.models.units import Units
from evofx.search import evolve


@dataclass(frozen=True)
class Champion:
    """`lags` is how many past steps a network with memory is shown. With `inherit`, the fit keeps its population."""

    recipe: Recipe
    training: Training
    lags: int = 1
    inherit: bool = False

    def fit(self, window: Window, rng: np.random.Generator, earlier: Evolved | None = None) -> Evolved:
        return self.fit_scaled(window, Scaler.fit(window, keep_signs=self.recipe.signs_only), rng, earlier)

    def fit_scaled(
        self, window: Window, scaler: Scaler, rng: np.random.Generator, earlier: Evolved | None = None
    ) -> Evolved:
        signs_only, variance = self.recipe.signs_only, window.target == "volatility"
        units = Units.fixed_by(window, whole=not signs_only)
        x, columns = scaler.apply(window.inputs), self._columns(window)
        objective = Objective(units.outcomes(window), variance)
        task = objective.task(np.ones(len(x)), signs_only=signs_only)
        task["weights"] = None  # every miss counts as one
        fit = evolve(
            self.recipe.build(self.training.hidden),
            self.training.search,
            x[:, columns],
            **task,
            resets=window.resets,
            evaluations=self.training.evaluations,
            seed=rng,
            start=earlier.population if earlier else None,
        )
        member = Member.champion_of(fit, columns)
        if signs_only:
            size = signal_size(member.output(x, window.resets), objective.unexplained, keep_sign=True)
            member = replace(member, weight=size)
        return Evolved(window.features, scaler, units, (member,), population=fit.state if self.inherit else None)

    def _columns(self, window: Window) -> tuple[int, ...]:
        return tuple(
            column
            for column, feature in enumerate(window.features)
            if (self.recipe.sees_mean if feature.span > 1 else feature.lag <= self.lags or not self.recipe.remembers)
        )
