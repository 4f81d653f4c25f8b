"""Evolves networks on one view, and measures how far to believe them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evofx.arrays import Flags, Floats, Singles
from evofx.models.committee.evolved import Member, Progress
from evofx.models.committee.network_model import what_to_fit
from evofx.models.committee.priors import WithPrior, for_signal_of
from evofx.models.committee.recipes import Recipe, Training
from evofx.models.committee.sample import Sample, View
from evofx.models.committee.screen import HOPELESS
from evofx.models.committee.state_table import STATES, StateTable, symbols_of
from evofx.models.committee.table_search import LINEAGES, TableSearch
from evofx.search import evolve
from evofx.targets.objective import Objective

FOLDS = 4
_BLOCK = 10  # rows left out together, so that each fold samples the whole window
_BINS_PER_DEVIATION = 16
_TRUST_IN_SCALE = 4.0  # one over the variance of a fit's best scale, before the left-out rows are seen
_LEAST_PRIOR_CASES = 25
_STAGES, _MOST_STAGES = 3, 9  # of a search of tables: in one budget, and while it is promising and still improving
_PROMISING = -1.0  # log odds
_ROWS_PER_BUDGET = 2000  # a longer sample gets fewer tries, since a pattern stands out from it sooner
_TABLE_TEMPER, _LEAST_TABLE_SHARE = 0.7, 0.05


@dataclass(frozen=True, eq=False)
class Trial:
    """`signal` is the members' on the sample: for networks, each row's from the one that did not train on it.

    `log_odds` is their evidence plus the view's prior.
    """

    members: list[Member]
    signal: Floats
    log_odds: float


@dataclass(frozen=True, eq=False)
class NetworkTrials:
    """Evolves the weights of networks on a sample, under a prior that suits a signal of the expected `size`."""

    recipe: Recipe
    training: Training
    sample: Sample
    rng: np.random.Generator

    def glance(self, view: View, objective: Objective, size: float) -> Trial:
        """One short search on every row, where the screen doubts that there is anything to find."""
        budget = max(self.training.evaluations // FOLDS, 1)
        member, output = self._evolved(view, objective, size, self.sample.counted, budget)
        scale = np.clip((output @ self.sample.unexplained(objective)) / (output @ output or np.inf), 0, 1)
        return Trial([replace(member, weight=float(scale))], scale * output, -np.inf)

    def attempt(self, view: View, objective: Objective, size: float, depth: int) -> Trial:
        """One network for each fold of the rows, scaled and judged by their forecasts of the rows left out.

        Each gets `depth` times the usual budget.
        """
        sample, members, budget = self.sample, [], depth * self.training.evaluations
        left_out, average = np.zeros(len(sample)), np.zeros(len(sample))
        for held, seen in folds_of(len(sample), sample.overlap):
            member, output = self._evolved(view, objective, size, seen & sample.counted, budget)
            members.append(member)
            left_out[held] = output[held]
            average += output / FOLDS
        unexplained = sample.unexplained(objective)
        gains, trust = left_out * unexplained, _TRUST_IN_SCALE * sample.noise(unexplained)
        scale = max(float((gains.sum() + trust) / (average**2 @ sample.counted + trust)), 0)
        scaled = [replace(member, weight=scale / FOLDS) for member in members]
        return Trial(scaled, scale * left_out, sample.evidence(gains) + view.log_prior)

    def _evolved(
        self, view: View, objective: Objective, size: float, seen: Flags, budget: int
    ) -> tuple[Member, Floats]:
        sample, recipe = self.sample, self.recipe
        waves = sample.traits.waves if recipe.reads_waves else {}
        columns = tuple(each for column in view.columns for each in waves.get(column, (column,)))
        network, x = recipe.build(self.training.hidden), sample.x[:, columns]
        unexplained = sample.unexplained(objective)
        if not unexplained[seen].any():
            seen = sample.counted
        prior = for_signal_of(size, recipe.prior + (recipe.memory_prior if view.remembered else ()))
        fitted = what_to_fit(objective, seen.astype(float), signs_only=recipe.signs_only)
        fitted |= {"x": x, "resets": sample.resets}
        if x.shape[1] == 1 and not recipe.remembers:
            fitted |= _binned(x[:, 0], objective.outcomes, seen)
        penalty = sample.noise(unexplained) / seen.sum() if prior else 0
        fit = evolve(
            WithPrior(network, prior),
            self.training.search,
            **fitted,
            penalty=penalty,
            evaluations=budget,
            seed=self.rng,
        )
        output = network.predict(fit.genes, x, sample.resets)
        offset = float(output[seen].mean())
        return replace(Member.champion_of(fit, columns), network=network, offset=offset), output - offset


def _binned(x: Singles, y: Floats, seen: Flags) -> dict[str, Any]:
    """The means of narrow bins of x, weighted by their rows. A curve's loss on them differs only by a constant."""
    bins = ((x - x.min()) * _BINS_PER_DEVIATION).astype(np.intp)
    rows, *sums = (np.bincount(bins, each) for each in (seen, x * seen, y * seen))
    x_means, y_means = (each[rows > 0] / rows[rows > 0] for each in sums)
    return {"x": x_means, "y": y_means, "weights": rows[rows > 0], "resets": None}


def folds_of(rows: int, overlap: int) -> list[tuple[Flags, Flags]]:
    """For each fold, the rows that it leaves out, and those whose outcomes share no step with any of them."""
    block = max(_BLOCK, min(4 * overlap, rows // FOLDS))
    place = (np.arange(rows) - block * np.arange(FOLDS)[:, None]) % (block * FOLDS)
    return list(zip(place < block, (place >= block + overlap - 1) & (place <= block * FOLDS - overlap), strict=True))


def try_tables(sample: Sample, view: View, objective: Objective, evaluations: int, rng: np.random.Generator) -> Trial:
    """The most probable automata on the signs of a view, each weighted by that probability."""
    symbols, unexplained = symbols_of(sample.x[:, view.columns]), sample.unexplained(objective)
    # The longer the sample, the fainter the pattern that it may hold.
    prior_rows = max(_LEAST_PRIOR_CASES * sample.overlap, len(sample) / 100)
    outcomes = unexplained / np.sqrt(sample.noise(unexplained))
    search = TableSearch.begin(
        symbols, 2 ** len(view.columns), sample.resets, outcomes, sample.counted, prior_rows, rng
    )

    generations = evaluations / LINEAGES * min(np.sqrt(_ROWS_PER_BUDGET / len(sample)), 1)
    stride, best, marks = int(np.ceil(generations / _STAGES)), [-np.inf] * _STAGES, []
    for stage in range(1, _MOST_STAGES + 1):
        search.run(stride)
        best.append(search.log_odds[0] + view.log_prior)
        marks.append((stage * stride * LINEAGES, -search.log_odds[0], search.diversity, search.table(0).genes))
        if stage >= _STAGES and (best[-1] < _PROMISING or best[-1] == best[-1 - _STAGES]):
            break
    if np.isinf(best[-1]):
        return Trial([], np.zeros(len(sample)), -np.inf)
    progress = Progress(*map(np.array, zip(*marks, strict=True)))

    members, signal = [], np.zeros(len(sample))
    kept = search.log_odds[: 1 if best[-1] < HOPELESS else None]
    for rank, share in enumerate(shares_of(kept, _TABLE_TEMPER, _LEAST_TABLE_SHARE)):
        if share:
            path = (table := search.table(rank)).path(symbols, sample.resets)
            table.outputs[:] = np.bincount(path, unexplained, STATES) / (
                np.bincount(path, sample.counted, STATES) + prior_rows
            )
            members.append(Member(StateTable(), table.genes, view.columns, progress, float(share)))
            signal += share * table.outputs[path]
    return Trial(members, signal, float(np.logaddexp.reduce(search.log_odds)) + view.log_prior)


def shares_of(log_odds: Floats, temper: float, least: float) -> Floats:
    """Tempered probabilities that add up to 1. Those under `least` of the largest are dropped."""
    if np.isinf(log_odds).all():
        return np.full(len(log_odds), 1 / len(log_odds))
    shares: Floats = np.exp(temper * (log_odds - log_odds.max()))
    shares[shares < least] = 0
    return shares / float(shares.sum())
