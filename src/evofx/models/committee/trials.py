"""Evolves networks on one view, and measures them on rows that they did not train on."""

from dataclasses import dataclass, replace

import numpy as np

from evofx.arrays import Flags, Floats
from evofx.models.committee.evolved import Member
from evofx.models.committee.network_model import what_to_fit
from evofx.models.committee.priors import WithPrior
from evofx.models.committee.recipes import Recipe, Training
from evofx.models.committee.views import View
from evofx.search import evolve
from evofx.targets.objective import Objective

FOLDS = 4
_BLOCK = 10  # rows left out together, so that each fold samples the whole window


@dataclass(frozen=True, eq=False)
class Trial:
    """One member for each fold, and every row's forecast by the member that did not train on it.

    Both are already scaled by the least-squares slope of those forecasts. `log_odds` is their evidence plus the
    view's prior, and is minus infinity where they did no good.
    """

    members: list[Member]
    left_out: Floats
    log_odds: float


def try_view(
    recipe: Recipe,
    training: Training,
    view: View,
    x: Floats,
    resets: Flags,
    objective: Objective,
    rng: np.random.Generator,
) -> Trial:
    network, fold_of_row = recipe.build(training.hidden), np.arange(len(x)) // _BLOCK % FOLDS
    shaped = WithPrior(network, recipe.prior + (recipe.memory_prior if view.remembered else ()))
    members, left_out = [], np.zeros(len(x))
    for fold, stream in enumerate(rng.spawn(FOLDS)):
        seen = fold_of_row != fold
        fit = evolve(
            shaped,
            training.search,
            x[:, view.columns],
            **what_to_fit(objective, seen.astype(float), signs_only=recipe.signs_only),
            resets=resets,
            penalty=1 / seen.sum() if shaped.prior else 0,
            evaluations=training.evaluations,
            seed=stream,
        )
        member = replace(Member.champion_of(fit, view.columns), network=network)
        output = member.output(x, resets)
        members.append(replace(member, offset=float(output[seen].mean())))
        left_out[~seen] = output[~seen] - members[-1].offset
    gains = left_out * objective.unexplained
    slope = float(gains.sum() / (left_out @ left_out)) if gains.sum() > 0 else 0.0
    scaled = [replace(member, weight=slope / FOLDS) for member in members]
    return Trial(scaled, slope * left_out, evidence(gains) + view.log_prior)


def evidence(gains: Floats) -> float:
    """The log likelihood ratio for a positive mean gain: half its squared t statistic."""
    return float(gains.sum() ** 2 / (2 * gains @ gains)) if gains.sum() > 0 else -np.inf
