"""The default way to train any of the networks: many small ones, each trusted only as far as it has earned.

In each round a view of a few inputs is chosen, and one network is evolved on it for each left-out part of the window.
Their forecasts of the left-out rows set the round's weight: the least-squares slope, times the probability that the
pattern is real given how many views could have shown one by luck. The next round fits what remains.
"""

from dataclasses import dataclass, replace

import numpy as np

from evofx.arrays import Flags, Floats
from evofx.models.evolved import Evolved, Member
from evofx.models.objective import Objective
from evofx.models.protocol import Window
from evofx.models.recipes import Recipe, Training
from evofx.models.scaler import Scaler
from evofx.models.units import Units
from evofx.models.views import View, Views
from evofx.search import evolve

FOLDS = 4
_BLOCK = 10  # rows left out together, so that each fold samples the whole window
_MOST_ROUNDS = 5
_PENALTY = 4.0  # on a squared weight, in rows' worth of squared error
_LOG_ODDS_OF_PATTERN = {False: -1.0, True: 3.0}  # by `variance`: direction is rarely predictable, volatility usually


@dataclass(frozen=True)
class Committee:
    recipe: Recipe
    training: Training

    def fit(self, window: Window, rng: np.random.Generator) -> Evolved:
        scaler, units = Scaler.fit(window, keep_signs=True), Units()
        x, objective = scaler.apply(window.inputs), Objective(units.outcomes(window), window.target == "volatility")
        log_odds = _LOG_ODDS_OF_PATTERN[objective.variance]
        drift = objective.best_constant
        trusted_drift = drift * _belief(np.sign(drift) * objective.unexplained, log_odds - 1)
        objective = objective.without(drift)

        views = Views(x, window.features, widest=self.recipe.widest_view, signs_only=self.recipe.signs_only)
        members: list[Member] = []
        taken: list[View] = []
        doubted = 0
        while doubted < 2 and len(taken) < _MOST_ROUNDS and objective.unexplained.any():
            view = views.best(objective.unexplained, taken)
            if doubted and self.recipe.remembers and views.likeliest() not in taken:
                view = views.likeliest()  # a network with memory may find in one input what no view shows
            if view is None:
                break
            trained, left_out = self._train(view, x, window.resets, objective, rng)
            gains = left_out * objective.unexplained
            belief = _belief(gains, log_odds + view.log_prior)
            if belief > 0:
                weight = belief * gains.sum() / (left_out @ left_out)
                members += [replace(member, weight=weight / FOLDS) for member in trained]
                objective = objective.without(weight * left_out)
            taken.append(view)
            doubted += belief < 0.5
        return Evolved(window.features, scaler, units, tuple(members), trusted_drift)

    def _train(
        self, view: View, x: Floats, resets: Flags, objective: Objective, rng: np.random.Generator
    ) -> tuple[list[Member], Floats]:
        """One member for each fold, and every row's forecast by the member that did not train on it."""
        network, fold_of_row = self.recipe.build(self.training.hidden), np.arange(len(x)) // _BLOCK % FOLDS
        members, left_out = [], np.zeros(len(x))
        for fold, stream in enumerate(rng.spawn(FOLDS)):
            seen = fold_of_row != fold
            fit = evolve(
                network,
                self.training.search,
                x[:, view.columns],
                **objective.task(seen.astype(float), signs_only=self.recipe.signs_only),
                resets=resets,
                penalty=0.0 if self.recipe.signs_only else _PENALTY / seen.sum(),
                evaluations=self.training.evaluations,
                seed=stream,
            )
            member = Member.champion_of(fit, view.columns)
            output = member.output(x, resets)
            members.append(replace(member, offset=float(output[seen].mean())))
            left_out[~seen] = output[~seen] - members[-1].offset
        return members, left_out


def _belief(gains: Floats, log_odds: float) -> float:
    """The probability that the gains are more than luck, from the prior odds and their t statistic."""
    if gains.sum() <= 0:
        return 0.0
    evidence = gains.sum() ** 2 / (2 * gains @ gains)
    return float(1 / (1 + np.exp(-evidence - log_odds)))
