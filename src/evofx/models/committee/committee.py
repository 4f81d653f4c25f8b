"""The default way to train any of the networks: many small ones, each trusted only as far as it has earned.

In each round a few rival views of the inputs are tried. Their forecasts of left-out rows set each one's share of the
round, and the round's weight: the probability that the pattern is real, given how many views could have shown one by
luck. The next round fits what remains, until one is doubted.
"""

from dataclasses import replace

import numpy as np

from evofx.arrays import Floats
from evofx.models.committee.champion import Champion
from evofx.models.committee.evolved import Evolved, Member
from evofx.models.committee.network_model import NetworkModel
from evofx.models.committee.trials import evidence, try_view
from evofx.models.committee.views import View, Views
from evofx.models.scaler import Scaler
from evofx.models.units import Units
from evofx.options import Settings
from evofx.targets import Window

_MOST_ROUNDS = 5
_TEMPER = 0.3  # rivals' evidence is noisy, and their average is usually better than the winner
_LEAST_SHARE = 0.05  # of the winner's


def network_model(name: str, settings: Settings) -> NetworkModel:
    return (Champion if settings["plain"] else Committee)(name, settings)


class Committee(NetworkModel):
    def fit(self, window: Window, rng: np.random.Generator) -> Evolved:
        scaler, units = Scaler.fit(window, keep_signs=True), Units()
        x, objective = scaler.apply(window), units.objective(window)
        log_odds, drift = objective.pattern_log_odds, objective.best_constant
        trusted_drift = drift * _probability(evidence(np.sign(drift) * objective.unexplained) + log_odds - 1)
        objective = objective.without(drift)

        views = Views(x, window.features, widest=self.recipe.widest_view, signs_only=self.recipe.signs_only)
        members: list[Member] = []
        taken: list[View] = []
        for _ in range(_MOST_ROUNDS):
            if not (rivals := views.rivals(objective.unexplained, taken, log_odds, objective.most_rivals)):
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
        return Evolved(scaler, units, tuple(members), trusted_drift)


def _probability(log_odds: float) -> float:
    return float(np.exp(-np.logaddexp(0, -log_odds)))


def _shares(log_odds: Floats) -> Floats:
    if np.isinf(log_odds).all():
        return np.zeros(len(log_odds))
    shares: Floats = np.exp(_TEMPER * (log_odds - log_odds.max()))
    shares[shares < _LEAST_SHARE] = 0
    return shares / float(shares.sum())
