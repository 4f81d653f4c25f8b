"""A closed-form screen of simple shapes, which says where in the inputs a pattern may lie.

The shapes of one input are four smooth curves, or a staircase. Two inputs are tried as products of their first two
curves, and three as the product of their signs. A shape's evidence is a Bayes factor, and its prior says how many
others could have shown as much by luck.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from math import factorial
from typing import NamedTuple

import numpy as np

from evofx.arrays import Flags, Floats, Integers
from evofx.models.committee.bins import BinnedInputs, Shape
from evofx.models.committee.sample import Sample, View, probability
from evofx.targets.objective import Objective

_SHARE_OF_PRIOR = {"curves": 0.5, "stairs": 0.15, "pairs": 0.3, "triples": 0.05}
_CHANCE_OF_CURVE, _CHANCE_OF_STAIR = 0.4, 0.3  # that one coefficient matters, where its input does
_MOST_AS_FACTOR = 0.2  # an input that is likely to matter alone is no likelier to matter in a product
_EXPECTED_GAIN = 16  # the squared t statistic of a coefficient that matters
_MOST_FINDINGS = 8
HOPELESS, _CERTAIN, _MOST_FROM_STEPS = -2.5, 2.0, 6.0  # log odds


class Finding(NamedTuple):
    """`shape` is fitted by least squares. `size` is the deviation of its output, and `log_odds` that it is real."""

    view: View
    shape: Shape
    size: float
    log_odds: float

    @property
    def belief(self) -> float:
        return probability(self.log_odds)


class _Candidate(NamedTuple):
    """`places` count among the binned inputs."""

    evidence: float
    log_prior: float
    places: Integers
    curves: Floats


class Screen:
    """The shapes open to one sample. Its `findings` are kept, since every model of that sample starts from them.

    `drift` is the part of the outcomes' mean that is believed, and `centred` the objective without that mean.
    """

    def __init__(self, sample: Sample) -> None:
        self.sample, objective, prior = sample, sample.objective, _prior_of(sample)
        mean = type(objective)(objective.outcomes[sample.counted]).best_constant if sample.counted.any() else 0.0
        evidence = sample.evidence(np.sign(mean) * sample.unexplained(objective))
        self.drift = mean * probability(evidence + objective.pattern_log_odds - 1)
        self.centred = objective.without(mean)

        self._columns = np.argsort(-prior, kind="stable")[: np.count_nonzero(prior)]
        self._log_prior = np.log(prior[self._columns])
        self._inputs = inputs = BinnedInputs(sample, self._columns)
        # The variance that noise would give each sum. A few rows can be calm by luck, so a bin's has a floor.
        unexplained = sample.unexplained(self.centred)
        squares = sample.overlap * unexplained**2
        self._spreads = np.maximum(inputs.sums(squares), inputs.counts * sample.noise(unexplained) / 2)
        self._product_spreads = inputs.products(squares, power=2)
        self.findings = self._found()

    def _found(self) -> list[Finding]:
        """The best shape, then the best for what it leaves, for as long as there is hope."""
        found: list[Finding] = []
        left, allowed = self.centred, self.sample.traits.prior > 0
        while len(found) < _MOST_FINDINGS and (best := self.best(self.sample.unexplained(left), allowed)):
            if best.log_odds < HOPELESS:
                return found or [best]
            found.append(best)
            left = left.without(best.belief * best.shape.output(self.sample.x[:, best.view.columns]))
            if best.log_odds < _CERTAIN:  # or what is left of it would be found again
                allowed[list(best.view.columns)] = False
        return found

    def suspects(self, count: int) -> tuple[int, ...]:
        """The likeliest columns that do not sum up others, however doubtful. A network can use what no shape shows."""
        found: list[Finding] = []
        left, allowed = self.centred, ~self.sample.traits.derived
        while len(found) < _MOST_FINDINGS and len(columns_of(found)) < count:
            if (best := self.best(self.sample.unexplained(left), allowed)) is None:
                break
            found.append(best)
            left = left.without(best.shape.output(self.sample.x[:, best.view.columns]))
        return columns_of(found)[:count]

    def best(self, unexplained: Floats, allowed: Flags, widest: int = 3) -> Finding | None:
        """The likeliest shape of up to `widest` of the `allowed` columns. None if there is nothing to try."""
        inputs = self._inputs
        log_prior = np.where(allowed[self._columns] & inputs.curves.any(axis=(1, 2)), self._log_prior, -np.inf)
        if not np.isfinite(log_prior).any() or not unexplained.any():
            return None
        sums = inputs.sums(unexplained)
        candidates = [self._curve(sums, log_prior), self._staircase(sums, log_prior)]
        if widest > 1:
            candidates += [each for each in self._products(unexplained, log_prior) if len(each.places) <= widest]
        best = max(candidates, key=lambda each: each.evidence + each.log_prior)
        view = View(tuple(self._columns[best.places].tolist()), best.log_prior)
        squares = (best.curves**2 * inputs.counts[best.places]).sum(axis=1) / inputs.counts[0].sum()
        log_odds = best.evidence + best.log_prior + self.centred.pattern_log_odds
        return Finding(view, Shape(view.columns, best.curves), float(np.sqrt(squares.prod())), log_odds)

    def _curve(self, sums: Floats, log_prior: Floats) -> _Candidate:
        curves, log_prior = self._inputs.curves, log_prior + np.log(_SHARE_OF_PRIOR["curves"])
        along = np.einsum("ikb,ib->ik", curves, sums)
        evidence, kept = _weighed(along, np.einsum("ikb,ib->ik", curves**2, self._spreads), _CHANCE_OF_CURVE)
        place = np.argmax(evidence + log_prior)
        curve = (kept * along)[place] @ curves[place] / self._inputs.counts[place].sum()
        return _Candidate(evidence[place], log_prior[place], np.array([place]), curve[None])

    def _staircase(self, sums: Floats, log_prior: Floats) -> _Candidate:
        inputs, log_prior = self._inputs, log_prior + np.log(_SHARE_OF_PRIOR["stairs"])
        sums, spreads, counts = map(inputs.by_stair, (sums, self._spreads, inputs.counts))
        evidence, kept = _weighed(sums, spreads, _CHANCE_OF_STAIR)
        place = np.argmax(evidence + log_prior)
        curve = (kept * sums / np.maximum(counts, 1))[place, inputs.stairs[place]]
        return _Candidate(evidence[place], log_prior[place], np.array([place]), curve[None])

    def _products(self, unexplained: Floats, log_prior: Floats) -> Iterator[_Candidate]:
        """The best pair, and the best triple."""
        inputs, owners = self._inputs, self._inputs.owners
        of_factor = np.minimum(log_prior[owners], np.log(_MOST_AS_FACTOR)) - np.log(np.bincount(owners)[owners])
        kinds = {"pairs": inputs.pairs, "triples": inputs.triples}
        for kind, sums, spreads in zip(kinds, inputs.products(unexplained), self._product_spreads, strict=True):
            if not sums.size:
                continue
            factors, evidence = kinds[kind].reshape(-1, sums.size), _evidence(sums, spreads).ravel()
            priors = of_factor[factors].sum(axis=0) + np.log(_SHARE_OF_PRIOR[kind] * factorial(len(factors)))
            priors[owners[factors[-2]] >= owners[factors[-1]]] = -np.inf  # each set of different inputs, once
            best = np.argmax(evidence + priors)
            places, curves = owners[factors[:, best]], inputs.factors[factors[:, best]].astype(float)
            product = curves[np.arange(len(places)), inputs.codes[:, places]].prod(axis=1) * self.sample.counted
            curves[0] *= sums.flat[best] / (product @ product or np.inf)
            yield _Candidate(evidence[best], priors[best], places, curves)


def columns_of(findings: Collection[Finding]) -> tuple[int, ...]:
    """Every column that they read, in the order found."""
    return tuple(dict.fromkeys(column for finding in findings for column in finding.view.columns))


def _prior_of(sample: Sample) -> Floats:
    """Where outcomes span many steps, the prior moves toward inputs that outlast them, since only those can say much.

    Such outcomes make few independent cases. Single steps make many, so a slow input that shows there is expected too.
    """
    prior, steps, spans = sample.traits.prior, sample.overlap, len(sample) // sample.overlap
    if steps == 1 or spans < 2 or not prior.any():
        return prior
    means = sample.x[: spans * steps].reshape(spans, steps, -1).mean(axis=1, dtype=float)
    lasting: Floats = np.maximum(means.var(axis=0), 1 / steps)
    prior = prior * lasting
    prior *= sample.traits.prior.sum() / prior.sum()
    if sample.first_steps is not None:
        single = replace(sample, objective=Objective(sample.first_steps), overlap=1)
        for finding in Screen(replace(single, traits=replace(sample.traits, prior=prior.copy()))).findings:
            if len(finding.view.columns) == 1:
                (column,) = finding.view.columns
                prior[column] += lasting[column] ** 2 * np.exp(min(finding.log_odds, _MOST_FROM_STEPS))
    return prior


def _evidence(sums: Floats, spreads: Floats) -> Floats:
    """The log Bayes factor for each coefficient, from its sum and the variance that noise would give that sum."""
    gains = sums**2 / np.where(spreads > 0, spreads, np.inf)
    return np.where(spreads > 0, (gains * _EXPECTED_GAIN / (1 + _EXPECTED_GAIN) - np.log(1 + _EXPECTED_GAIN)) / 2, 0)


def _weighed(sums: Floats, spreads: Floats, chance: float) -> tuple[Floats, Floats]:
    """The evidence for each row of coefficients, each of which may matter, and the probability that each does."""
    matters = np.log(chance) + _evidence(sums, spreads)
    either = np.logaddexp(matters, np.log(1 - chance))
    return either.sum(axis=1), np.exp(matters - either)
