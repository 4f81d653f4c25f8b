"""The default way to train any of the networks: many small ones, each trusted only as far as it has earned.

In each round a few rival views of the inputs are tried. Their forecasts of left-out rows set each one's share of the
round, and the round's weight: the probability that the pattern is real, given how many views could have shown one by
luck. The next round fits what remains, until one is doubted.
"""

from dataclasses import dataclass, replace

import numpy as np

from evofx.arrays import Floats
from evofx.models.evolved import Evolved, Member
from evofx.models.objective import Objective
from evofx.models.protocol import Window
from evofx.models.recipes import Recipe, Training
from evofx.models.scaler import Scaler
from evofx.models.trials import evidence, try_view
from evofx.models.units import Units
from evofx.models.views import View, Views

_MOST_ROUNDS = 5
# By `variance`. Direction is rarely predictable. Volatility usually is, and from many inputs, so its rounds suffice.
_LOG_ODDS_OF_PATTERN = {False: -1.0, True: 3.0}
_MOST_RIVALS = {False: 3, True: 1}
_TEMPER = 0.3  # rivals' evidence is noisy, and their average is usually better than the winner
_LEAST_SHARE = 0.05  # of the winner's


@dataclass(frozen=True)
class Committee:
    recipe: Recipe
    training: Training

    def fit(self, window: Window, rng: np.random.Generator) -> Evolved:
        scaler, units = Scaler.fit(window, keep_signs=True), Units()
        x, objective = scaler.apply(window.inputs), Objective(units.outcomes(window), window.target == "volatility")
        log_odds, drift = _LOG_ODDS_OF_PATTERN[objective.variance], objective.best_constant
        trusted_drift = drift * _probability(evidence(np.sign(drift) * objective.unexplained) + log_odds - 1)
        objective = objective.without(drift)

        views = Views(x, window.features, widest=self.recipe.widest_view, signs_only=self.recipe.signs_only)
        members: list[Member] = []
        taken: list[View] = []
        for _ in range(_MOST_ROUNDS):
            if not (rivals := views.rivals(objective.unexplained, taken, log_odds, _MOST_RIVALS[objective.variance])):
                break
            if self.recipe.remembers and not taken:
                rivals.append(views.remembered())  # a network with memory may find in one input what no view shows
            trials = [try_view(self.recipe, self.training, view, x, window.resets, objective, rng) for view in rivals]
            odds = np.array([trial.log_odds for trial in trials])
            belief = _probability(odds.max() + log_odds)
            for trial, share in zip(trials, belief * _shares(odds), strict=True):
                members += [replace(each, weight=float(share * each.weight)) for each in trial.members if share]
                objective = objective.without(share * trial.left_out)
            taken.append(rivals[0])
            if belief < 0.5:
                break
        return Evolved(window.features, scaler, units, tuple(members), trusted_drift)


def _probability(log_odds: float) -> float:
    return float(np.exp(-np.logaddexp(0, -log_odds)))


def _shares(log_odds: Floats) -> Floats:
    if np.isinf(log_odds).all():
        return np.zeros(len(log_odds))
    shares: Floats = np.exp(_TEMPER * (log_odds - log_odds.max()))
    shares[shares < _LEAST_SHARE] = 0
    return shares / float(shares.sum())
