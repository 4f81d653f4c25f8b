"""Splits each forecast of a final fit into parts that add up to it."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.explanation.curves import bells
from evofx.explanation.subject import Cause, Subject
from evofx.explanation.unrolling import unroll
from evofx.models import Member
from evofx.networks import RBF, Elman
from evofx.stats.losses import LEAST_VARIANCE

CONSTANT, OLDER = "constant", "older steps"
STARTING_POINTS = KNOWN, USUAL = "known part", "usual variance"
_MOST_ROWS = 5000


def contributions_of(subject: Subject) -> pd.DataFrame:
    """A row for each of the fit's latest forecasts, by origin, in the target's units; for volatility, in logs."""
    fit, first = subject.fit, max(subject.train, len(subject.rows) - _MOST_ROWS)
    rows = subject.rows[first:]
    parts: dict[str, Floats] = defaultdict(lambda: np.zeros(len(rows)))
    parts[CONSTANT] += fit.drift
    for member in fit.members:
        parts[CONSTANT] -= member.weight * member.offset
        for name, share in _shares(subject, member, first):
            parts[name] += member.weight * share

    silent, unit = (fit.units.forecast(np.full(len(rows), signal), rows) for signal in (0.0, 1.0))
    if subject.of_variance:
        parts = {USUAL: np.log(np.maximum(silent, LEAST_VARIANCE))} | parts
    else:
        parts = ({KNOWN: silent} if silent.any() else {}) | {name: (unit - silent) * parts[name] for name in parts}
    return pd.DataFrame(parts, rows.times.rename("origin"))


def _shares(subject: Subject, member: Member, first: int) -> Iterator[tuple[str, Floats]]:
    """Named parts of the member's output, on the rows from `first` on."""
    network, x, resets = member.network, subject.x, subject.rows.resets
    features = [subject.fit.features[column] for column in member.columns]
    if isinstance(network, RBF):
        for column, feature in zip(member.columns, features, strict=True):
            level = bells(member, network, column, x[: subject.train, column]).mean()
            yield CONSTANT, np.full(len(x) - first, level)
            yield Cause.of(feature).name, bells(member, network, column, x[first:, column]) - level
    elif isinstance(network, Elman):
        unrolled = unroll(network, member.genes, x[:, member.columns], resets, first)
        yield CONSTANT, unrolled.resting
        for delay, place in np.ndindex(unrolled.shares.shape[1:]):
            yield Cause.of(features[place], delay).name, unrolled.shares[:, delay, place]
        yield OLDER, unrolled.older
    else:
        names = [Cause.of(feature).name for feature in features]
        inputs = " & ".join(names) if len(names) <= 3 else f"{len(names)} inputs"
        yield f"state after {inputs}", member.output(x, resets)[first:]
