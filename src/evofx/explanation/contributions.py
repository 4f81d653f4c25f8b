"""Splits each forecast of a final fit into parts that add up to it."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.explanation.attribution import attribute
from evofx.explanation.curves import bells
from evofx.explanation.final_fit import Cause, FinalFit
from evofx.models import Member
from evofx.models.committee.state_table import StateTable
from evofx.networks import RBF, BinaryElman, Elman
from evofx.stats.losses import LEAST_VARIANCE

CONSTANT, OLDER, LIMIT = "constant", "older steps", "limit on the forecast"
OTHER_FIT = "blending with the other fit"
STARTING_POINTS = KNOWN, USUAL = "known part", "usual variance"
_MOST_ROWS = 1000


def contributions_of(final: FinalFit, forecasts: Floats) -> pd.DataFrame:
    """A row for each of the model's latest `forecasts`, by origin, in the target's units; for volatility, in logs."""
    fit, first = final.fit, max(final.start, len(final.rows) - _MOST_ROWS)
    rows = final.rows[first:]
    parts: dict[str, Floats] = defaultdict(lambda: np.zeros(len(rows)))
    parts[CONSTANT] += fit.drift
    for member in fit.members:
        weight = member.weight * fit.scaler.heard(rows, member.columns)
        parts[CONSTANT] -= weight * member.offset
        for name, share in _shares(final, member, first):
            parts[name] += weight * share

    silent, unit = (fit.units.forecast(np.full(len(rows), signal), rows) for signal in (0.0, 1.0))
    if rows.target.objective.logarithmic:
        usual, whole = np.log(np.maximum([silent, fit.units.forecast(final.signal[first:], rows)], LEAST_VARIANCE))
        limited = (whole - usual - final.signal[first:]).round(9)  # a variance has a floor and a ceiling
        for feature, effect in fit.units.baseline.effects(rows) if fit.units.baseline else ():
            if feature:
                parts[Cause.of(feature).name] += effect
                usual -= effect
        other = np.log(np.maximum(forecasts[-len(rows) :], LEAST_VARIANCE)) - whole
        parts = {USUAL: usual} | parts | ({LIMIT: limited} if limited.any() else {})
    else:
        other = forecasts[-len(rows) :] - fit.units.forecast(final.signal[first:], rows)
        parts = ({KNOWN: silent} if silent.any() else {}) | {name: (unit - silent) * parts[name] for name in parts}
    return pd.DataFrame(parts | ({OTHER_FIT: other} if other.any() else {}), rows.times.rename("origin"))


def _shares(final: FinalFit, member: Member, first: int) -> Iterator[tuple[str, Floats]]:
    """Named parts of the member's output, on the rows from `first` on."""
    network, x, resets = member.network, final.x, final.rows.resets
    features = [final.fit.features[column] for column in member.columns]
    if isinstance(network, RBF):
        for column, feature in zip(member.columns, features, strict=True):
            level = bells(member, network, column, x[: final.train, column]).mean()
            yield CONSTANT, np.full(len(x) - first, level)
            yield Cause.of(feature).name, bells(member, network, column, x[first:, column]) - level
    elif isinstance(network, Elman | BinaryElman | StateTable):
        found = attribute(network, member.genes, x[:, member.columns], resets, final.train, first)
        yield CONSTANT, np.full(len(x) - first, found.mean)
        for delay, place in np.ndindex(found.shares.shape[1:]):
            if (share := found.shares[:, delay, place]).any():
                yield Cause.of(features[place], delay).name, share
        yield OLDER, found.older
