"""Inputs cut into narrow bins. A curve of an input is then a short table, and its fit needs only sums by bin."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from evofx.arrays import Flags, Floats, Integers, Singles
from evofx.compute.compiling import compiled, inlined
from evofx.models.committee.sample import Sample

BINS, _BINS_PER_DEVIATION, _BINS_PER_STAIR = 60, 10, 5
_VALUES_OF_A_SIGN = 3
_LEAST_CURVE = 1e-2  # any less that is left of a curve counts as nothing
_MOST_IN_PAIRS, _MOST_IN_TRIPLES = 64, 12
_CHUNK = 2048  # rows multiplied at once

Codes = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Shape:
    """The product of one curve for each of its columns. `curves` has a row for each, and a value for each bin."""

    columns: tuple[int, ...]
    curves: Floats

    def output(self, x: Floats | Singles) -> Floats:
        """`x` holds this shape's standardised inputs alone."""
        places = np.arange(len(self.columns))
        values: Floats = self.curves[places, _coded(np.ascontiguousarray(x, np.float32), places)].prod(axis=1)
        return values


class BinnedInputs:
    """Some columns of a sample, the likeliest first. An input's place is its number among them.

    `counts` (inputs, bins) are of the rows that count, and `curves` (inputs, 4, bins) are uncorrelated over them.
    `factors` (factors, bins) are the curves that are tried in products, and `owners` their inputs' places.
    `pairs` (2, factors, factors) and `triples` (3, two signs, signs) number the factors in each such product.
    """

    def __init__(self, sample: Sample, columns: Integers) -> None:
        self.codes = _coded(sample.x, columns)
        self.counts = self.sums(sample.counted.astype(float))
        _add_inputs(self.codes, sample.x, columns, sample.counted, totals := np.zeros_like(self.counts))
        middles = (np.arange(BINS) + 0.5 - BINS / 2) / _BINS_PER_DEVIATION
        values = np.where(self.counts > 0, totals / np.maximum(self.counts, 1), middles)
        periods, filled = sample.traits.period[columns], np.count_nonzero(self.counts, axis=1)
        is_sign = filled <= _VALUES_OF_A_SIGN
        self.curves = _curves(values, self.counts, periods, is_sign)

        # A cycle, or an input of few values, has a stair for each bin.
        widths = np.where((periods > 0) | (filled <= BINS // _BINS_PER_STAIR), 1, _BINS_PER_STAIR)
        self.stairs = np.arange(BINS) // widths[:, None]

        self.owners, curve = np.nonzero(self.curves[:_MOST_IN_PAIRS, :2].any(axis=2))
        self.factors = self.curves[self.owners, curve].astype(np.float32)
        self._signs = np.flatnonzero(is_sign[self.owners] & (curve == 0))[:_MOST_IN_TRIPLES]
        self._two_signs = np.array(list(combinations(self._signs, 2)), np.intp).reshape(-1, 2).T
        self.pairs = np.indices((len(self.factors),) * 2)
        self.triples = np.stack(np.broadcast_arrays(*self._two_signs[..., None], self._signs))

    def sums(self, values: Floats) -> Floats:
        """Of one value a row, by input and bin."""
        _add_values(self.codes, values, sums := np.zeros((self.codes.shape[1], BINS)))
        return sums

    def by_stair(self, sums: Floats) -> Floats:
        """Sums by input and bin, as sums by input and stair."""
        stairs = self.stairs + BINS * np.arange(len(sums))[:, None]
        return np.bincount(stairs.ravel(), sums.ravel(), sums.size).reshape(sums.shape).astype(float)

    def products(self, values: Floats, power: int = 1) -> tuple[Floats, Floats]:
        """For the pairs and the triples: the sum over the rows of the value times each product to that power."""
        factors, (first, second) = self.factors**power, self._two_signs
        pairs, triples = np.zeros(self.pairs.shape[1:]), np.zeros(self.triples.shape[1:])
        for start in range(0, len(values), _CHUNK):
            rows = slice(start, start + _CHUNK)
            plain = np.empty((len(factors), len(values[rows])), np.float32)
            _look_up(self.codes[rows], self.owners, factors, plain)
            weighted = plain * values[rows].astype(np.float32)
            pairs += weighted @ plain.T
            triples += (weighted[first] * plain[second]) @ plain[self._signs].T
        return pairs, triples


def _curves(values: Floats, counts: Floats, periods: Floats, is_sign: Flags) -> Floats:
    """An input's value, its size and two bends or, for a cycle, its first two harmonics. A sign has only its value.

    Each has a mean of 0 and a mean square of 1, or is all 0 if the earlier ones leave nothing of it.
    """
    bounded, angle = np.clip(values, -2.5, 2.5), 2 * np.pi * values / np.where(periods > 0, periods, np.inf)[:, None]
    curves: Floats = np.where(
        periods[:, None] > 0,
        [np.sin(angle), np.cos(angle), np.sin(2 * angle), np.cos(2 * angle)],
        [bounded, np.abs(bounded), np.sin(2 * bounded), np.cos(2.5 * bounded)],
    )
    curves[1:, is_sign & (periods == 0)] = 0
    curves = np.concatenate([np.ones((1, *values.shape)), curves])
    _orthonormalise(curves, counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
    return curves[1:].transpose(1, 0, 2)


@compiled
def _orthonormalise(curves: Floats, shares: Floats) -> None:
    """Gram-Schmidt on each input's curves after the first, with its bins weighted by their `shares` of the rows."""
    for place in range(len(shares)):
        for later in range(1, len(curves)):
            for earlier in range(later):
                overlap = _inner_product(curves[earlier, place], curves[later, place], shares[place])
                for each in range(BINS):
                    curves[later, place, each] -= overlap * curves[earlier, place, each]
            size = np.sqrt(_inner_product(curves[later, place], curves[later, place], shares[place]))
            for each in range(BINS):
                curves[later, place, each] /= size if size > _LEAST_CURVE else np.inf


@inlined
def _inner_product(one: Floats, other: Floats, shares: Floats) -> float:
    total = 0.0
    for each in range(BINS):
        total += one[each] * other[each] * shares[each]
    return total


def _coded(x: Singles, columns: Integers) -> Codes:
    _code(x, columns, codes := np.empty((len(x), len(columns)), np.uint8))
    return codes


@compiled
def _code(x: Singles, columns: Integers, codes: Codes) -> None:
    for row in range(len(x)):
        for place in range(len(columns)):
            codes[row, place] = min(max(x[row, columns[place]] * _BINS_PER_DEVIATION + BINS / 2, 0), BINS - 1)


@compiled
def _add_inputs(codes: Codes, x: Singles, columns: Integers, counted: Flags, sums: Floats) -> None:
    for row in range(len(codes)):
        for place in range(len(columns)):
            sums[place, codes[row, place]] += counted[row] * x[row, columns[place]]


@compiled
def _add_values(codes: Codes, values: Floats, sums: Floats) -> None:
    for row in range(len(codes)):
        for place in range(codes.shape[1]):
            sums[place, codes[row, place]] += values[row]


@compiled
def _look_up(codes: Codes, owners: Integers, factors: Singles, values: Singles) -> None:
    for factor in range(len(factors)):
        for row in range(len(codes)):
            values[factor, row] = factors[factor, codes[row, owners[factor]]]
