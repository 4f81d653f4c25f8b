"""All that can be said of one kind of network in a run."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from evofx.backtest.walk_forward import WalkForward
from evofx.explanation.contributions import STARTING_POINTS, contributions_of
from evofx.explanation.curves import Curve, curves_of
from evofx.explanation.final_fit import FinalFit
from evofx.explanation.influence import Driver, influence_of
from evofx.explanation.machine import Machine, machine_of
from evofx.explanation.trust import Agreement, Reading, TrackRecord, agreement_of, readings_of
from evofx.jsonable import jsonable
from evofx.models.committee.evolved import Progress
from evofx.models.committee.state_table import StateTable
from evofx.networks import RBF, BinaryElman

_FAINT = 0.02  # of a usual move, which is worth an R squared of 0.04%
_LEAST_PART = 0.01  # of the largest


@dataclass(frozen=True, eq=False)
class NetworkExplanation:
    """Of the final fit that counts for more. The leader is its member with the most weight."""

    forecast: float
    """The live one, in the target's units."""
    steps: int
    """How many it learnt from."""
    share: float
    """Its part in the live forecast, where the model also has another fit, on recent steps or on all."""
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
        fields: dict[str, Any] = jsonable(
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


def explain_network(walk: WalkForward, name: str) -> NetworkExplanation:
    final = FinalFit.of(walk, name)
    fit, leader = final.fit, final.fit.leader
    network, influence = leader and leader.network, influence_of(final)
    return NetworkExplanation(
        forecast=float(walk.forecasts[name][-1]),
        steps=final.train,
        share=final.share,
        members=len(fit.members),
        swing=float(final.signal[: final.train].std()),
        drivers=influence.drivers,
        fading=None if isinstance(network, RBF) or not influence.drivers else pd.Series(influence.fading),
        memory=influence.memory,
        contributions=contributions_of(final, walk.forecasts[name]),
        agreement=agreement_of(final),
        readings=readings_of(final),
        record=TrackRecord.of(walk.rows, walk.forecasts[name]),
        curves=curves_of(final),
        machine=machine_of(final, leader, network)
        if leader and isinstance(network, BinaryElman | StateTable)
        else None,
        search=leader.progress if leader else None,
        windows=_windows(walk, name),
    )


def _windows(walk: WalkForward, name: str) -> pd.DataFrame:
    leaders = [fold.leader for fold in walk.folds[name]]
    starts = walk.table.times[np.array(walk.schedule.starts[: len(leaders)])].rename("start")
    rows = [vars(leader) for leader in leaders if leader]
    columns = ["inputs", "weight", "loss", "diversity", "genes"]
    return pd.DataFrame(rows, starts[[leader is not None for leader in leaders]], columns)
