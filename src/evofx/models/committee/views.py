"""Chooses which few inputs a network should look at.

A network that sees everything spends a small window on fitting noise. So each one gets a view of one to three
inputs, picked here by a quick closed-form guess at its evidence. Whether the view earns any weight is settled later,
by the evolved networks' forecasts of rows that they did not train on.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from evofx.arrays import Flags, Floats, Integers
from evofx.features.feature import Feature

_SHARE_OF_PRIOR = {1: 0.65, 2: 0.3, 3: 0.05}  # by the number of inputs in the view
_COST_OF_TERM = 1.2  # the evidence, in nats, that one more fitted coefficient must bring
_MOST_IN_PAIRS = 80
_MOST_IN_TRIPLES = 8
_MOST_SIGNS_IN_TRIPLES = 16
_WORST_RIVAL = 10  # nats behind the best


@dataclass(frozen=True)
class View:
    """Columns of the inputs, and the log of the prior chance that a pattern, if there is one, lies in them.

    With `remembered`, the pattern is expected in what the network remembers of them.
    """

    columns: tuple[int, ...]
    log_prior: float
    remembered: bool = False


class Views:
    """The views open to one network on one window, of standardised inputs `x`."""

    def __init__(self, x: Floats, features: Sequence[Feature], *, widest: int, signs_only: bool) -> None:
        is_sign = np.array([feature.form == "sign" for feature in features])
        # Recent steps are likelier to matter than old ones.
        prior = np.array([0.25 if feature.span > 1 else 1 / feature.lag for feature in features])
        prior[np.ptp(x, axis=0) == 0] = 0
        if signs_only:
            signed = {(feature.source, feature.lag) for feature in features if feature.form == "sign"}
            prior[[f.form == "move" and f.span == 1 and (f.source, f.lag) in signed for f in features]] = 0
            x, is_sign = np.where(x > 0, 1.0, -1.0), np.ones_like(is_sign)
        self._usable = np.argsort(-prior, kind="stable")[: np.count_nonzero(prior)]
        self._log_prior = np.log(prior[self._usable] / prior.sum())
        self._x, self._is_sign, self._widest = x[:, self._usable], is_sign[self._usable], widest
        self._curves = _curves(self._x, self._is_sign)
        self._likeness = (self._curves[:, :, 0].T @ self._curves[:, :, 0]) ** 2

    def remembered(self) -> View:
        """The single input that the prior favours: the target's latest move."""
        return replace(self._view((0,)), remembered=True)

    def rivals(self, unexplained: Floats, taken: Collection[View], log_odds: float, most: int) -> list[View]:
        """The most probable views not yet taken, best first: only one, unless a pattern looks likelier than not."""
        if not len(self._usable) or not unexplained.any():
            return []
        found = self._candidates(unexplained, len(taken) + most)
        odds = {view: evidence + view.log_prior + log_odds for evidence, view in found if view not in taken}
        ranked = sorted(odds, key=lambda view: -odds[view])[:most]
        return ranked[:1] + [view for view in ranked[1:] if 0 < odds[ranked[0]] < odds[view] + _WORST_RIVAL]

    def _candidates(self, y: Floats, count: int) -> Iterator[tuple[float, View]]:
        """The evidence for the best `count` views of each width."""
        rows, inputs, shapes = self._curves.shape
        terms = _evidence(y, np.ones((rows, 1)), self._curves.reshape(rows, -1)).reshape(inputs, shapes)
        alone = np.maximum(terms, 0).sum(axis=1) + np.minimum(terms.max(axis=1), 0)
        yield from self._top(alone, np.arange(inputs)[:, None], count)
        if self._widest >= 2:
            yield from self._pairs(y, np.maximum(alone, 0), count)
        if self._widest >= 3:
            yield from self._triples(y, np.maximum(alone, 0), count)

    def _pairs(self, y: Floats, alone: Floats, count: int) -> Iterator[tuple[float, View]]:
        """Two inputs matter together if the product of their values or sizes does."""
        factors = self._curves[:, :_MOST_IN_PAIRS, :2]
        rows, inputs, _ = factors.shape
        flat = factors.reshape(rows, -1)
        together = _evidence(y, flat, flat).reshape(inputs, 2, inputs, 2).max(axis=(1, 3)) - _COST_OF_TERM
        pairs = np.column_stack(np.triu_indices(inputs, 1))
        yield from self._top(together[*pairs.T] + self._side_by_side(alone, pairs), pairs, count)

    def _triples(self, y: Floats, alone: Floats, count: int) -> Iterator[tuple[float, View]]:
        """Three inputs matter together if the product of their signs does, or if each does alone."""
        signs, strongest = np.flatnonzero(self._is_sign), np.argsort(-alone, kind="stable")
        groups = signs[:_MOST_SIGNS_IN_TRIPLES].tolist(), sorted(strongest[:_MOST_IN_TRIPLES].tolist())
        triples = np.array(sorted({each for group in groups for each in combinations(group, 3)}))
        if len(triples):
            first, second, third = np.sign(self._x).T.astype(np.int8)[triples.T]
            products = (first * second * third).T
            together = _evidence(y, np.ones((len(y), 1)), products)[0] - _COST_OF_TERM
            yield from self._top(together + self._side_by_side(alone, triples), triples, count)

    def _side_by_side(self, alone: Floats, members: Integers) -> Floats:
        """Each view's inputs' own evidence, less what a stronger, correlated one among them already accounts for."""
        own = alone[members]
        overlap = self._likeness[members[:, :, None], members[:, None, :]] * own[:, None, :]
        stronger = own[:, None, :] > own[:, :, None]
        added: Floats = np.maximum(own - (overlap * stronger).sum(axis=2), 0).sum(axis=1)
        return added

    def _top(self, evidence: Floats, members: Integers, count: int) -> Iterator[tuple[float, View]]:
        for index in np.argsort(-evidence - self._log_prior[members].sum(axis=1), kind="stable")[:count]:
            yield float(evidence[index]), self._view(members[index].tolist())

    def _view(self, members: Sequence[int]) -> View:
        orders = np.prod(np.arange(1, len(members) + 1))
        log_prior = np.log(_SHARE_OF_PRIOR[len(members)] * orders) + self._log_prior[list(members)].sum()
        return View(tuple(self._usable[list(members)].tolist()), float(log_prior))


def _curves(x: Floats, is_sign: Flags) -> Floats:
    """Uncorrelated shapes of each input, (rows, inputs, 4): its value, its size and two bends. A sign has one."""
    bounded = np.clip(x, -2.5, 2.5)
    shapes = np.stack([bounded, np.abs(bounded), np.sin(2 * bounded), np.cos(2.5 * bounded)])
    shapes[1:, :, is_sign] = 0
    shapes -= shapes.mean(axis=1, keepdims=True)
    for index, shape in enumerate(shapes):
        for earlier in shapes[:index]:
            shape -= earlier * (earlier * shape).sum(axis=0)
        length = np.linalg.norm(shape, axis=0)
        shape /= np.where(length > 1e-6, length, np.inf)
    return np.ascontiguousarray(shapes.transpose(1, 2, 0))


def _evidence(y: Floats, left: Floats, right: Floats) -> Floats:
    """A rough log Bayes factor for each left column times each right one: half a robust t squared, less a cost."""
    weighted = left * y[:, None]
    variance = (weighted * weighted).T @ (right * right)
    return (weighted.T @ right) ** 2 / np.where(variance > 0, 2 * variance, np.inf) - _COST_OF_TERM
