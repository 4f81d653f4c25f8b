"""All that can be said of one kind of network in a run."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from evofx.evaluation.results import plain_data
from evofx.evaluation.run import Run
from evofx.explanation.contributions import STARTING_POINTS, contributions_of
from evofx.explanation.curves import Curve, curves_of
from evofx.explanation.influence import Driver, influence_of
from evofx.explanation.machine import Machine, machine_of
from evofx.explanation.subject import Subject
from evofx.explanation.trust import Agreement, Reading, TrackRecord, agreement_of, readings_of
from evofx.models import Evolved
from evofx.models.evolved import Progress
from evofx.networks import RBF, BinaryElman

_FAINT = 0.02  # of a usual move, which is worth an R squared of 0.04%
_LEAST_PART = 0.01  # of the largest


@dataclass(frozen=True, eq=False)
class NetworkExplanation:
    """Of the final fit. The leader is its member with the most weight."""

    forecast: float
    """The live one, in the target's units."""
    members: int
    swing: float
    """The deviation of its training signal: in usual moves or, for volatility, in log variance."""
    drivers: tuple[Driver, ...]
    fading: "pd.Series[float] | None"
    """By steps since an input, the response to it against the largest. None for a network with no state."""
    memory: int | None
    """For how many more steps an input counts. None if it outlasts `fading`."""
    contributions: pd.DataFrame
    """Each row adds up to the forecast made at that origin or, for volatility, to its log."""
    agreement: Agreement
    readings: tuple[Reading, ...]
    record: TrackRecord
    curves: tuple[Curve, ...]
    machine: Machine | None
    """The leader of a binary network."""
    search: Progress | None
    """The leader's."""
    windows: pd.DataFrame
    """The leader's `inputs`, `weight`, `loss`, `diversity` and `genes`, in each window that had one."""

    @property
    def faint(self) -> bool:
        return self.swing < _FAINT

    def parts(self, most: int) -> "pd.Series[float]":
        """The live forecast's contributions: its starting point if any, the `most` largest, and then the rest."""
        live = self.contributions.iloc[-1]
        given = live.index.isin(STARTING_POINTS)
        ranked = live[~given & (live != 0)].sort_values(key=np.abs, ascending=False)
        named = min(most, int((ranked.abs() >= _LEAST_PART * ranked.abs().max()).sum()))
        if len(ranked) > named + 1:
            ranked = pd.concat([ranked[:named], pd.Series({"all the rest": ranked[named:].sum()})])
        parts: pd.Series[float] = pd.concat([live[given], ranked])
        return parts

    def to_dict(self) -> dict[str, Any]:
        machine = self.machine and vars(self.machine) | {"states": self.machine.states.reset_index().to_dict("records")}
        fields: dict[str, Any] = plain_data(
            vars(self)
            | {
                "faint": self.faint,
                "fading": None if self.fading is None else self.fading.to_numpy(),
                "contributions": self.contributions.iloc[-1].to_dict(),
                "machine": machine,
                "search": self.search and replace(self.search, genes=self.search.genes[-1]),
                "windows": self.windows.drop(columns="genes").rename(index=str).reset_index().to_dict("records"),
            }
        )
        return fields


def explain_network(run: Run, name: str, fit: Evolved) -> NetworkExplanation:
    subject, leader = Subject.of(run, fit), fit.leader
    network, influence = leader and leader.network, influence_of(subject)
    return NetworkExplanation(
        forecast=float(run.forecasts[name][-1]),
        members=len(fit.members),
        swing=float(subject.signal[: subject.train].std()),
        drivers=influence.drivers,
        fading=None if isinstance(network, RBF) or not influence.drivers else pd.Series(influence.fading),
        memory=influence.memory,
        contributions=contributions_of(subject),
        agreement=agreement_of(subject),
        readings=readings_of(subject),
        record=TrackRecord.of(run.rows, run.forecasts[name]),
        curves=curves_of(subject),
        machine=machine_of(subject, leader, network) if leader and isinstance(network, BinaryElman) else None,
        search=leader.progress if leader else None,
        windows=_windows(run, name),
    )


def _windows(run: Run, name: str) -> pd.DataFrame:
    leaders = [stint.leader for stint in run.tracks[name]]
    starts = run.table.times[np.array(run.schedule.starts[: len(leaders)])].rename("start")
    rows = [vars(leader) for leader in leaders if leader]
    columns = ["inputs", "weight", "loss", "diversity", "genes"]
    return pd.DataFrame(rows, starts[[leader is not None for leader in leaders]], columns)
