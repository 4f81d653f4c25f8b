"""Grows a committee on plain arrays: many small networks, each trusted only as far as it has earned.

In each round a few rival views of the inputs are tried. Their evidence sets each one's share of the round, and the
round's weight: the probability that the pattern is real, given how many views could have shown one by luck. The next
round fits what remains, while there is hope. Searches are deep only where the screen or a first search shows promise.
"""

from dataclasses import replace

import numpy as np

from evofx.models.committee.evolved import Member
from evofx.models.committee.recipes import Recipe, Training
from evofx.models.committee.sample import View, probability
from evofx.models.committee.screen import HOPELESS, Finding, Screen, columns_of
from evofx.models.committee.trials import NetworkTrials, Trial, shares_of, try_tables
from evofx.targets.objective import Objective

_MOST_ROUNDS, _SUSPECTS, _MOST_REMEMBERED = 5, 4, 3
_PROMISING = 0.0  # log odds
_TEMPER = 0.3  # rivals' evidence is noisy, and their average is usually better than the winner
_LEAST_SHARE = 0.05  # of the winner's
_PICKED = 3.0  # nats that a view gains by having been picked on the very rows that then judge it
_DEPTH_OF_MEMORY, _DEPTH_OF_PRODUCT = 2, 4  # in budgets: both are slow for a network to learn
_SIDE_SEARCH = 4  # every view of the tables but the likeliest starts with this many times fewer evaluations


def grow_committee(screen: Screen, recipe: Recipe, training: Training, rng: np.random.Generator) -> tuple[Member, ...]:
    """Its signal is `screen.drift` plus every member's contribution."""
    sample, objective = screen.sample, screen.centred
    members: list[Member] = []
    open_columns = np.ones(sample.x.shape[1], bool)
    for number in range(_MOST_ROUNDS):
        if number == 0 and screen.findings and len(screen.findings[0].view.columns) <= recipe.widest_view:
            finding: Finding | None = screen.findings[0]
        else:
            finding = screen.best(sample.unexplained(objective), open_columns, recipe.widest_view)
        if finding is None or (number and finding.log_odds < HOPELESS):
            break
        contest = _tables if recipe.as_tables else _networks
        trials, log_odds = contest(screen, finding, objective, recipe, training, rng, first=number == 0)
        shares = shares_of(np.array([trial.log_odds for trial in trials]), _TEMPER, _LEAST_SHARE)
        for trial, share in zip(trials, probability(log_odds) * shares, strict=True):
            members += [
                replace(each, weight=float(share * each.weight)) for each in trial.members if share * each.weight
            ]
            objective = objective.without(share * trial.signal)
        if log_odds < 0 and len(screen.findings) <= number + 1:
            break
        if number or log_odds < 0 or not recipe.remembers:
            open_columns[list(finding.view.columns)] = False
    return tuple(members)


def _networks(
    screen: Screen,
    finding: Finding,
    objective: Objective,
    recipe: Recipe,
    training: Training,
    rng: np.random.Generator,
    *,
    first: bool,
) -> tuple[list[Trial], float]:
    """One round's trials, and the log odds that its pattern is real."""
    trials = NetworkTrials(recipe, training, screen.sample, rng)
    if finding.log_odds < _PROMISING:
        return [trials.glance(finding.view, objective, finding.size)], finding.log_odds
    views, size = [finding.view], finding.size
    if first and recipe.remembers:
        views = _joint_views(screen, finding, recipe.widest_view)
        size = float(np.sqrt(size**2 + sum(each.belief * each.size**2 for each in screen.findings[1:])))
    depths = [_DEPTH_OF_MEMORY if view.remembered else 1 for view in views]
    if len(finding.view.columns) > 1:
        depths[0] = _DEPTH_OF_PRODUCT
    done = [trials.attempt(view, objective, size, depth) for view, depth in zip(views, depths, strict=True)]
    return done, max(finding.log_odds, max(trial.log_odds for trial in done) + objective.pattern_log_odds)


def _joint_views(screen: Screen, finding: Finding, widest: int) -> list[View]:
    """Views for one network: all that the screen believes, all that it suspects, and their series with memory."""
    traits, log_prior = screen.sample.traits, finding.view.log_prior
    found = columns_of([finding, *(each for each in screen.findings if each.log_odds > 0)])
    views = [View(columns, log_prior - _PICKED) for columns in (found[:widest], screen.suspects(_SUSPECTS))]
    streams = [view.columns[0] for view in traits.memories if len(view.columns) == 1]
    named = [column for column in dict.fromkeys(traits.latest[list(found)].tolist()) if column in streams]
    if named:
        remembered = named, list(dict.fromkeys([*named, *streams[:2]]))
        views += [View(tuple(each[:_MOST_REMEMBERED]), log_prior, remembered=True) for each in remembered]
    distinct = {(frozenset(view.columns), view.remembered): view for view in views if view.columns}
    return list(distinct.values())


def _tables(
    screen: Screen,
    finding: Finding,
    objective: Objective,
    recipe: Recipe,
    training: Training,
    rng: np.random.Generator,
    *,
    first: bool,
) -> tuple[list[Trial], float]:
    """As `_networks`. No screen can see an automaton, so the first round searches the memories whatever it says."""
    views = list(screen.sample.traits.memories if first else ())
    if not views or (finding.log_odds > _PROMISING and finding.view.columns not in [view.columns for view in views]):
        views.append(finding.view)
    done = [
        try_tables(screen.sample, view, objective, training.evaluations // (_SIDE_SEARCH if rank else 1) or 1, rng)
        for rank, view in enumerate(views)
    ]
    return done, float(np.logaddexp.reduce([trial.log_odds for trial in done])) + objective.pattern_log_odds
