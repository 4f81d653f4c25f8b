"""A closed-form screen of simple shapes, which says where in the inputs a pattern may lie.

Each input is cut into narrow bins, so a shape is a short table and its evidence comes from sums by bin. The shapes of
one input are four smooth curves, or a staircase. Two inputs are tried as products of their first two curves, and three
as the product of their signs.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from math import factorial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evofx.arrays import Flags, Floats, Integers, Singles
from evofx.compute.compiling import compiled
from evofx.models.committee.sample import Sample, View, probability
from evofx.targets.objective import Objective

BINS, _BINS_PER_DEVIATION, _BINS_PER_STAIR = 60, 10, 5
_SHARE_OF_PRIOR = {"curves": 0.5, "stairs": 0.15, "pairs": 0.3, "triples": 0.05}
_CHANCE_OF_CURVE, _CHANCE_OF_STAIR = 0.4, 0.3  # that one coefficient matters, where its input does
_MOST_AS_FACTOR = 0.2  # an input that is likely to matter alone is no likelier to matter in a product
_EXPECTED_GAIN = 16  # the squared t statistic of one that matters
_MOST_IN_PAIRS, _MOST_IN_TRIPLES = 64, 12
_MOST_FINDINGS = 8
HOPELESS, _CERTAIN = -2.5, 2.0  # log odds
_MOST_FROM_STEPS = 6.0  # log odds
_CHUNK = 2048  # rows multiplied at once

Codes = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Shape:
    """The product of one curve for each of its columns. `curves` has a row for each, and a value for each bin."""

    columns: tuple[int, ...]
    curves: Floats

    def output(self, x: Floats | Singles) -> Floats:
        """`x` holds this shape's standardised inputs alone."""
        codes = _coded(np.ascontiguousarray(x, np.float32), np.arange(len(self.columns)))
        values: Floats = self.curves[np.arange(len(self.columns)), codes].prod(axis=1)
        return values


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
    """`places` count among the screen's own columns."""

    evidence: float
    log_prior: float
    places: Integers
    curves: Floats


class Screen:
    """The shapes open to one sample. Its first findings are kept, since every model of that sample starts from them.

    `drift` is the part of the outcomes' mean that is believed, and `centred` the objective without that mean.
    """

    def __init__(self, sample: Sample) -> None:
        self.sample, objective, prior = sample, sample.objective, _prior_of(sample)
        mean = type(objective)(objective.outcomes[sample.counted]).best_constant if sample.counted.any() else 0.0
        evidence = sample.evidence(np.sign(mean) * sample.unexplained(objective))
        self.drift, self.centred = (
            mean * probability(evidence + objective.pattern_log_odds - 1),
            objective.without(mean),
        )

        self._columns = np.argsort(-prior, kind="stable")[: np.count_nonzero(prior)]
        self._log_prior = np.log(prior[self._columns])
        self._codes = _coded(sample.x, self._columns)
        squares = sample.unexplained(self.centred) ** 2 * sample.overlap
        self._counts, totals, spreads = _tallied(self._codes, sample.x, self._columns, sample.counted, squares)
        # A few rows can be calm by luck, so no bin is taken for calmer than half the average.
        self._spreads = np.maximum(spreads, self._counts * sample.noise(sample.unexplained(self.centred)) / 2)
        middles = (np.arange(BINS) + 0.5 - BINS / 2) / _BINS_PER_DEVIATION
        values = np.where(self._counts > 0, totals / np.maximum(self._counts, 1), middles)
        periods, kinds = sample.traits.period[self._columns], np.count_nonzero(self._counts, axis=1)
        self._curves = _curves(values, self._counts, periods, two_sided=kinds <= 3)
        width = np.where((periods > 0) | (kinds <= BINS // _BINS_PER_STAIR), 1, _BINS_PER_STAIR)
        self._stairs = np.arange(BINS) // width[:, None] + BINS * np.arange(len(width))[:, None]

        owner, curve = np.nonzero(self._curves[:_MOST_IN_PAIRS, :2].any(axis=2))
        self._owners, self._factors = owner, self._curves[owner, curve].astype(np.float32)
        signs = np.flatnonzero((kinds[owner] <= 3) & (curve == 0))[:_MOST_IN_TRIPLES]
        self._signs, self._two_signs = signs, np.reshape(list(combinations(signs, 2)), (-1, 2)).astype(np.intp)
        self._product_spreads = self._products(squares, self._factors**2)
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
        log_prior = np.where(allowed[self._columns] & self._curves[:, 0].any(axis=1), self._log_prior, -np.inf)
        if not np.isfinite(log_prior).any() or not unexplained.any():
            return None
        candidates = [*self._singles(unexplained, log_prior)]
        if widest > 1:
            candidates += self._interactions(unexplained, log_prior)
        best = max((each for each in candidates if len(each.places) <= widest), key=lambda each: sum(each[:2]))
        view = View(tuple(self._columns[best.places].tolist()), best.log_prior)
        squares = (best.curves**2 * self._counts[best.places]).sum(axis=1) / self._counts[0].sum()
        log_odds = best.evidence + best.log_prior + self.centred.pattern_log_odds
        return Finding(view, Shape(view.columns, best.curves), float(np.sqrt(squares.prod())), log_odds)

    def _singles(self, unexplained: Floats, log_prior: Floats) -> Iterator[_Candidate]:
        sums = _summed(self._codes, unexplained)
        along = np.einsum("ikb,ib->ik", self._curves, sums)
        evidence, kept = _weighed(along, np.einsum("ikb,ib->ik", self._curves**2, self._spreads), _CHANCE_OF_CURVE)
        place = np.argmax(evidence + log_prior)
        curve = (kept * along)[place] @ self._curves[place] / self._counts[place].sum()
        yield _Candidate(
            evidence[place], log_prior[place] + np.log(_SHARE_OF_PRIOR["curves"]), place[None], curve[None]
        )

        sums, spreads, counts = (
            np.bincount(self._stairs.ravel(), each.ravel(), sums.size).reshape(sums.shape)
            for each in (sums, self._spreads, self._counts)
        )
        evidence, kept = _weighed(sums, spreads, _CHANCE_OF_STAIR)
        place = np.argmax(evidence + log_prior)
        curve = (kept * sums / np.maximum(counts, 1)).ravel()[self._stairs[place]]
        yield _Candidate(
            evidence[place], log_prior[place] + np.log(_SHARE_OF_PRIOR["stairs"]), place[None], curve[None]
        )

    def _interactions(self, unexplained: Floats, log_prior: Floats) -> Iterator[_Candidate]:
        owners, (first, second) = self._owners, self._two_signs.T
        of_factor = np.minimum(log_prior[owners], np.log(_MOST_AS_FACTOR)) - np.log(np.bincount(owners)[owners])
        everyone = np.arange(len(owners))
        pairs = np.stack(np.broadcast_arrays(everyone[:, None], everyone))
        triples = np.stack(np.broadcast_arrays(first[:, None], second[:, None], self._signs))
        tried = zip((pairs, triples), self._products(unexplained, self._factors), self._product_spreads, strict=True)
        for kind, (factors, sums, spreads) in zip(("pairs", "triples"), tried, strict=True):
            if not sums.size:
                continue
            priors = of_factor[factors].sum(axis=0) + np.log(_SHARE_OF_PRIOR[kind] * factorial(len(factors)))
            priors[owners[factors[-2]] >= owners[factors[-1]]] = -np.inf  # each set of different inputs, once
            evidence = _evidence(sums, spreads)
            at = np.unravel_index(np.argmax(evidence + priors), sums.shape)
            chosen = factors[:, *at]
            curves = self._factors[chosen].astype(float)
            product = curves[np.arange(len(chosen)), self._codes[:, owners[chosen]]].prod(axis=1) * self.sample.counted
            curves[0] *= sums[at] / (product @ product or np.inf)
            yield _Candidate(evidence[at], priors[at], owners[chosen], curves)

    def _products(self, weights: Floats, factors: Singles) -> tuple[Floats, Floats]:
        """Weighted sums over the rows: of each two factors' product, and of each two signs' times a third."""
        pairs, triples = np.zeros((len(factors),) * 2), np.zeros((len(self._two_signs), len(self._signs)))
        for first in range(0, len(weights), _CHUNK):
            rows = slice(first, first + _CHUNK)
            values = _looked_up(self._codes[rows], self._owners, factors)
            weighted = values * weights[rows].astype(np.float32)
            pairs += weighted @ values.T
            triples += (weighted[self._two_signs[:, 0]] * values[self._two_signs[:, 1]]) @ values[self._signs].T
        return pairs, triples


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
    lasting = np.maximum(means.var(axis=0), 1 / steps)
    prior = prior * lasting * float(prior.sum() / (prior @ lasting))
    if sample.first_steps is not None:
        single = replace(sample, objective=Objective(sample.first_steps), overlap=1)
        for finding in Screen(replace(single, traits=replace(sample.traits, prior=prior.copy()))).findings:
            if len(finding.view.columns) == 1:
                (column,) = finding.view.columns
                prior[column] += lasting[column] ** 2 * np.exp(min(finding.log_odds, _MOST_FROM_STEPS))
    return prior


def _curves(values: Floats, counts: Floats, periods: Floats, *, two_sided: Flags) -> Floats:
    """Uncorrelated curves of mean square 1, shaped (inputs, 4, bins).

    They are an input's value, its size and two bends or, for a cycle, its first two harmonics. A sign has only one.
    """
    bounded, angle = np.clip(values, -2.5, 2.5), 2 * np.pi * values / np.where(periods > 0, periods, np.inf)[:, None]
    curves: Floats = np.where(
        periods[:, None] > 0,
        [np.sin(angle), np.cos(angle), np.sin(2 * angle), np.cos(2 * angle)],
        [bounded, np.abs(bounded), np.sin(2 * bounded), np.cos(2.5 * bounded)],
    )
    curves[1:, two_sided & (periods == 0)] = 0
    shares, done = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1), [np.ones_like(values)]
    for curve in curves:
        for earlier in done:
            curve -= earlier * (earlier * curve * shares).sum(axis=1, keepdims=True)
        size = np.sqrt((curve**2 * shares).sum(axis=1, keepdims=True))
        curve /= np.where(size > 1e-2, size, np.inf)
        done.append(curve)
    return curves.transpose(1, 0, 2)


def _evidence(sums: Floats, spreads: Floats) -> Floats:
    """The log Bayes factor for each coefficient, from its sum and the variance that noise would give that sum."""
    gains = sums**2 / np.where(spreads > 0, spreads, np.inf)
    return np.where(spreads > 0, (gains * _EXPECTED_GAIN / (1 + _EXPECTED_GAIN) - np.log(1 + _EXPECTED_GAIN)) / 2, 0)


def _weighed(sums: Floats, spreads: Floats, chance: float) -> tuple[Floats, Floats]:
    """The evidence for each row of coefficients, each of which may matter, and the probability that each does."""
    matters = np.log(chance) + _evidence(sums, spreads)
    either = np.logaddexp(matters, np.log(1 - chance))
    return either.sum(axis=1), np.exp(matters - either)


@compiled
def _coded(x: Singles, columns: Integers) -> Codes:
    codes = np.empty((len(x), len(columns)), np.uint8)
    for row in range(len(x)):
        for place in range(len(columns)):
            codes[row, place] = min(max(x[row, columns[place]] * _BINS_PER_DEVIATION + BINS / 2, 0), BINS - 1)
    return codes


@compiled
def _tallied(codes: Codes, x: Singles, columns: Integers, counted: Flags, squares: Floats) -> Floats:
    """By input and bin: the rows that count, the sum of their values and the sum of their `squares`."""
    sums = np.zeros((3, len(columns), BINS))
    for row in range(len(codes)):
        if counted[row]:
            for place in range(len(columns)):
                sums[0, place, codes[row, place]] += 1
                sums[1, place, codes[row, place]] += x[row, columns[place]]
                sums[2, place, codes[row, place]] += squares[row]
    return sums


@compiled
def _summed(codes: Codes, values: Floats) -> Floats:
    sums = np.zeros((codes.shape[1], BINS))
    for row in range(len(codes)):
        for place in range(codes.shape[1]):
            sums[place, codes[row, place]] += values[row]
    return sums


@compiled
def _looked_up(codes: Codes, owners: Integers, factors: Singles) -> Singles:
    values = np.empty((len(factors), len(codes)), np.float32)
    for factor in range(len(factors)):
        for row in range(len(codes)):
            values[factor, row] = factors[factor, codes[row, owners[factor]]]
    return values
