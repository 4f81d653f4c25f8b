"""Networks evolved for their return after costs. A network's output is its position, and luck is guarded against as
in any committee: a few inputs, a prior on the weights, and proof on rows that were left out."""

from dataclasses import replace

import numpy as np

from evofx.arrays import Floats
from evofx.models.committee.evolved import Member
from evofx.models.committee.priors import WithPrior, for_signal_of
from evofx.models.committee.recipes import Recipe, Training
from evofx.models.committee.sample import Sample, View
from evofx.models.committee.screen import Screen, columns_of
from evofx.models.committee.trials import FOLDS, folds_of
from evofx.networks import Profit
from evofx.search import evolve
from evofx.stats.backtest import trade

_LEAST_SIZE = 0.02  # of a signal, in usual moves


def grow_traders(
    screen: Screen, costs: Floats, recipe: Recipe, training: Training, rng: np.random.Generator
) -> tuple[Member, ...]:
    """The believable team that earned most on rows left out, if any earned. `costs` are in the outcomes' units."""
    sample, found = screen.sample, [each for each in screen.findings if each.log_odds > 0]
    views = dict.fromkeys(sample.traits.memories[: recipe.remembers], -np.inf)
    if found:
        view = View(columns_of(found)[: recipe.widest_view], found[0].view.log_prior)
        views |= dict.fromkeys([view, view._replace(remembered=recipe.remembers)], found[0].log_odds)
    size = max(float(np.sqrt(sum(each.size**2 for each in found))), _LEAST_SIZE)
    best = 0.0
    team: tuple[Member, ...] = ()
    for view, screened in views.items():
        members, gross, net = _evolved_team(sample, view, size, costs, recipe, training, rng)
        log_odds = max(screened, sample.evidence(gross) + view.log_prior + sample.objective.pattern_log_odds)
        if log_odds > 0 and net.sum() > best:
            best, team = net.sum(), members
    return team


def _evolved_team(
    sample: Sample,
    view: View,
    size: float,
    costs: Floats,
    recipe: Recipe,
    training: Training,
    rng: np.random.Generator,
) -> tuple[tuple[Member, ...], Floats, Floats]:
    """A network for each fold, scaled to forecast the return, and what each earned on the rows that it left out."""
    network, x, returns = recipe.build(training.hidden), sample.x[:, view.columns], sample.unexplained(sample.objective)
    prior = for_signal_of(1, recipe.prior + (recipe.memory_prior if view.remembered else ()))
    members, (outputs, gross, net) = [], np.zeros((3, len(sample)))
    for held, seen in folds_of(len(sample), sample.overlap):
        fit = evolve(
            WithPrior(network, prior),
            training.search,
            x,
            returns,
            loss=Profit(costs),
            weights=seen.astype(float),
            resets=sample.resets,
            # A gain of `size` a row is worth 2 * size in squared error, which is what priors are measured in.
            penalty=sample.noise(returns) / (2 * size * seen.sum()) if prior else 0,
            evaluations=2 * training.evaluations,
            seed=rng,
        )
        members.append(replace(Member.champion_of(fit, view.columns), network=network))
        output = network.predict(fit.genes, x, sample.resets)
        ledger = trade(Profit.positions(output), returns, costs)
        outputs[held], gross[held], net[held] = output[held], ledger.spot[held], ledger.net[held]
    slope = max(float(outputs @ returns / (outputs @ outputs or np.inf)), 0)
    return tuple(replace(member, weight=slope / FOLDS) for member in members), gross, net
