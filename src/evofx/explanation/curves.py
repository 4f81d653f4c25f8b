"""An RBF network as a sum of one curve for each input."""

from dataclasses import dataclass

import numpy as np

from evofx.arrays import Flags, Floats
from evofx.explanation.final_fit import FinalFit
from evofx.models import Member
from evofx.networks import RBF
from evofx.verdict.diagnostics import Estimate, Group, grouped, mean_interval

_POINTS, _MOST_GROUPS = 121, 12
_LEAST_LOG = np.log(0.01)


@dataclass(frozen=True, eq=False)
class Curve:
    """What one input adds to the signal, over all members, at each of `values` and at the `latest` one.

    Values are in the input's own units, and effects average zero in training. `data` is what the other inputs left
    unexplained of the training outcomes. `unshrunk` is the curve of a committee's leader taken at its word, if the
    leader reads this input.
    """

    input: str
    values: Floats
    effects: Floats
    unshrunk: Floats | None
    data: tuple[Group, ...]
    latest: float
    latest_effect: float


def bells(member: Member, network: RBF, column: int, x: Floats) -> Floats:
    """The part of the member's output that is due to one column, at its standardised values `x`."""
    weights, at = network.unpack(member.genes, len(member.columns)), member.columns.index(column)
    heights: Floats = np.exp(-0.5 * ((x[:, None] - weights.centre[at]) / weights.width[at]) ** 2)
    return heights @ weights.output


def curves_of(final: FinalFit) -> tuple[Curve, ...]:
    """The input with the largest effect comes first."""
    training = final.rows[: final.train]
    outcomes, signal = final.fit.units.objective(training).outcomes, final.signal[: final.train]
    effects = {column: _effect(final, column, final.x[: final.train, column]) for column in final.columns}
    return tuple(
        _curve(final, column, outcomes, signal - effect + effect.mean(), float(effect.mean()))
        for column, effect in sorted(effects.items(), key=lambda pair: -pair[1].std())
        if effect.std() > 0
    )


def _effect(final: FinalFit, column: int, x: Floats) -> Floats:
    effect = np.zeros(len(x))
    for member in final.fit.members:
        if isinstance(member.network, RBF) and column in member.columns:
            effect += member.weight * bells(member, member.network, column, x)
    return effect


def _unshrunk(final: FinalFit, column: int, x: Floats) -> Floats | None:
    leader = final.fit.leader if len(final.fit.members) > 1 else None
    if leader is None or not isinstance(leader.network, RBF) or column not in leader.columns:
        return None
    level = float(bells(leader, leader.network, column, final.x[: final.train, column]).mean())
    return bells(leader, leader.network, column, x) - level


def _curve(final: FinalFit, column: int, outcomes: Floats, others: Floats, level: float) -> Curve:
    """`others` is the training signal without this input's effect, and `level` is that effect's mean."""

    def unexplained(chosen: Flags) -> Estimate:
        objective = final.rows.target.objective
        means = np.array(mean_interval(objective(outcomes).without(others).outcomes[chosen]))
        centre, low, high = np.maximum(objective.signal_of(means), _LEAST_LOG if objective.logarithmic else -np.inf)
        return centre, low, high

    x, scaler = final.x[:, column], final.fit.scaler
    centre, spread = scaler.centre[column], scaler.spread[column]
    grid = distinct if len(distinct := np.unique(x)) <= _MOST_GROUPS else np.linspace(x.min(), x.max(), _POINTS)
    return Curve(
        input=final.fit.features[column].name,
        values=centre + spread * grid,
        effects=_effect(final, column, grid) - level,
        unshrunk=_unshrunk(final, column, grid),
        data=grouped(centre + spread * x[: final.train], unexplained, most=_MOST_GROUPS),
        latest=centre + spread * x[-1],
        latest_effect=_effect(final, column, x[-1:])[0] - level,
    )
