"""A binary network's automaton at work: where it spends its time, and how often each state is right."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from evofx.arrays import Floats, Integers
from evofx.explanation.automaton import Automaton, extract, from_table
from evofx.explanation.final_fit import FinalFit
from evofx.explanation.rules import Rule, simple_rule
from evofx.features.feature import Feature
from evofx.models import Member
from evofx.models.committee.state_table import StateTable, Table
from evofx.models.signals import directions
from evofx.networks import BinaryElman


@dataclass(frozen=True, eq=False)
class Machine:
    """`automaton` is None where it is too large to extract. Its states are numbered from the busiest, which is 0.

    `states` has a row for each one visited: its `call`, its `visits` and `hit_rate` in training, and its `test_visits`
    and `test_hit_rate` since. `current` is the state that makes the live forecast.
    """

    inputs: tuple[Feature, ...]
    rule: Rule | None
    automaton: Automaton | None
    states: pd.DataFrame
    current: int | None


def machine_of(final: FinalFit, member: Member, network: BinaryElman | StateTable) -> Machine:
    x, rows, train = final.x[:, member.columns], final.rows, final.train
    features = tuple(final.fit.features[column] for column in member.columns)
    rule = simple_rule(directions(member.output(final.x, rows.resets)), x, features, rows.target)
    weights = network.unpack(member.genes, len(features))
    if (automaton := from_table(weights) if isinstance(weights, Table) else extract(weights)) is None:
        return Machine(features, rule, None, pd.DataFrame(), None)

    path = automaton.states(x, rows.resets)
    ranks = np.argsort(np.argsort(-np.bincount(path[:train], minlength=len(automaton.calls)), kind="stable"))
    automaton, path = automaton.renumbered(ranks), ranks[path]
    outcomes = np.sign(rows.actual) if rows.target.directional else _sizes(final)
    right = np.where(np.abs(outcomes) == 1, outcomes == automaton.calls[path], np.nan)
    seen, tested = np.unique(path), slice(final.start, -rows.target.horizon)
    states = pd.DataFrame({"call": automaton.calls[seen]}, pd.Index(seen, name="state"))
    states = states.join(_record(path[:train], right[:train], seen))
    states = states.join(_record(path[tested], right[tested], seen).add_prefix("test_"))
    return Machine(features, rule, automaton, states, int(path[-1]))


def _record(path: Integers, right: Floats, seen: Integers) -> pd.DataFrame:
    by_state = pd.Series(right).groupby(path)
    return pd.DataFrame(
        {"visits": by_state.size().reindex(seen, fill_value=0), "hit_rate": by_state.mean().reindex(seen)}
    )


def _sizes(final: FinalFit) -> Floats:
    """+1 above the training median and otherwise -1, so that a blind call is right half the time, as for a rise."""
    sizes = final.fit.units.objective(final.rows).outcomes
    return np.where(np.isnan(final.rows.next_returns), np.nan, directions(sizes - np.median(sizes[: final.train])))
