"""Puts a binary network's behaviour in words, where some simple rule nearly always makes the same call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evofx.arrays import Floats
from evofx.explanation.final_fit import DIRECTIONS, Cause
from evofx.features.feature import Feature
from evofx.features.moves import lagged
from evofx.models.signals import directions
from evofx.targets import Target

_DELAYS, _MOST_TERMS, _MOST_ROWS = 8, 256, 5000
_LEAST_MATCH = 0.85
_COST_OF_TERM = 0.02  # the share of steps that one more term must explain


@dataclass(frozen=True)
class Rule:
    """`text` follows the word "forecasts". `match` is the share of steps on which the network did just that."""

    text: str
    match: float


class _Term(NamedTuple):
    feature: Feature
    delay: int

    def __str__(self) -> str:
        lag = Cause.of(self.feature, self.delay).lag
        if lag is None or self.feature.form not in DIRECTIONS:
            return f"[{self.feature.name}]" + (f" at lag {self.delay + 1}" if self.delay else "")
        return f"the last move of {self.feature.source}" if lag == 1 else f"the lag-{lag} move of {self.feature.source}"

    def state(self, positive: bool) -> str:
        return sign_words(self.feature)[positive]


class _Candidate(NamedTuple):
    """`agreement` is the mean product of the calls with +1 where the condition holds and -1 elsewhere."""

    agreement: float
    terms: int
    condition: str
    echoes: _Term | None = None


def sign_words(feature: Feature) -> tuple[str, str]:
    """For an input that the network reads as -1, and as +1."""
    return ("down", "up") if feature.form in DIRECTIONS else ("low", "high")


def simple_rule(calls: Floats, x: Floats, features: Sequence[Feature], target: Target) -> Rule | None:
    """`calls` are the network's outputs on x, whose columns are the `features`."""
    delays = range(min(_DELAYS, max(_MOST_TERMS // len(features), 1)))
    terms = [_Term(feature, delay) for delay in delays for feature in features]
    recent = directions(x[-_MOST_ROWS:])
    signs = np.column_stack([lagged(column, delay) for delay in delays for column in recent.T])[_DELAYS:]
    candidates = _candidates(calls[-len(signs) :], signs, terms)
    best = max(candidates, key=lambda each: abs(each.agreement) / 2 - _COST_OF_TERM * each.terms)
    match, up = round(float(1 + abs(best.agreement)) / 2, 9), bool(best.agreement > 0)
    if match < _LEAST_MATCH:
        return None
    words = target.words.calls
    if not best.terms:
        return Rule(f"{words[up]}, whatever it sees", match)
    if best.echoes and best.echoes.feature.form in DIRECTIONS and target.directional:
        return Rule(f"{'the same direction as' if up else 'the opposite of'} {best.echoes}", match)
    return Rule(f"{words[up]} when {best.condition}, and {words[not up]} otherwise", match)


def _candidates(calls: Floats, signs: Floats, terms: list[_Term]) -> Iterator[_Candidate]:
    """The best rule of each kind: a constant, one term, two that agree, two together, and a vote."""
    shares, count = calls[:, None] / len(calls), len(terms)
    yield _Candidate(calls.mean(), 0, "")

    agreement, (one,) = _strongest((shares * signs).sum(axis=0))
    yield _Candidate(agreement, 1, f"{terms[one]} is {terms[one].state(True)}", terms[one])

    agreement, (one, other) = _strongest((shares * signs).T @ signs)
    yield _Candidate(agreement, 2, f"{terms[one]} and {terms[other]} go the same way")

    holds = np.hstack([signs > 0, signs < 0]).astype(float)
    agreement, pair = _strongest(2 * (shares * holds).T @ holds - calls.mean())
    states = (f"{terms[each % count]} is {terms[each % count].state(each < count)}" for each in pair)
    yield _Candidate(agreement, 2, " and ".join(states))

    for first in (term for term in terms if not term.delay):
        past = signs[:, [term.feature == first.feature for term in terms]]
        for voters in range(3, past.shape[1] + 1, 2):
            agreement = float(np.mean(calls * np.sign(past[:, :voters].sum(axis=1))))
            yield _Candidate(agreement, 2, f"{first} and the {voters - 1} before it are mostly {first.state(True)}")


def _strongest(agreements: Floats) -> tuple[float, list[int]]:
    at = np.unravel_index(np.abs(agreements).round(9).argmax(), agreements.shape)  # ties go to the nearest lag
    return float(agreements[at]), [int(index) for index in at]
