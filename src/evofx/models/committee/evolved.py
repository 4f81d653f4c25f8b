"""Trained networks as a forecaster: a weighted sum of members, each on a few inputs. A champion is a sum of one."""

from dataclasses import dataclass
from itertools import groupby
from typing import Self

import numpy as np

from evofx.arrays import Flags, Floats, Integers
from evofx.features.feature import Feature
from evofx.models.committee.recipes import kind_of
from evofx.models.committee.state_table import StateTable
from evofx.models.scaler import Scaler
from evofx.models.units import Units
from evofx.networks import Network
from evofx.search import Fit
from evofx.search.saving import SavedState
from evofx.targets import History


@dataclass(frozen=True, eq=False)
class Progress:
    """How a search went: after so many evaluations, the least loss, the population's diversity and the champion."""

    evaluations: Integers
    loss: Floats
    diversity: Floats
    genes: Floats


@dataclass(frozen=True, eq=False)
class Member:
    """One evolved network. It adds `weight * (output - offset)` to the signal."""

    network: Network | StateTable
    genes: Floats
    columns: tuple[int, ...]
    progress: Progress
    weight: float = 1.0
    offset: float = 0.0

    @classmethod
    def champion_of(cls, fit: Fit, columns: tuple[int, ...]) -> Self:
        history = fit.history
        progress = Progress(history.evaluations, history.loss, history.diversity, history.genes)
        return cls(fit.network, fit.genes, columns, progress)

    @property
    def kind(self) -> str:
        return kind_of(self.network)

    @property
    def hidden(self) -> int:
        return int(vars(self.network)["hidden"])

    def output(self, x: Floats, resets: Flags) -> Floats:
        """`x` holds every standardised input, not only this member's."""
        return self.network.predict(self.genes, x[:, self.columns], resets)

    def contribution(self, x: Floats, resets: Flags) -> Floats:
        return self.weight * (self.output(x, resets) - self.offset)


@dataclass(frozen=True, eq=False)
class Evolved:
    """The signal is `drift` plus every member's contribution; `units` turns it into a forecast.

    A member says nothing on rows where one of its inputs has stopped.

    `population` is the search's state, kept only where the next window inherits it.
    """

    scaler: Scaler
    units: Units
    members: tuple[Member, ...]
    drift: float = 0.0
    population: SavedState | None = None

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.scaler.features

    def signal(self, history: History) -> Floats:
        signal = np.full(len(history), self.drift)
        for columns, members in groupby(self.members, key=lambda member: member.columns):
            x, heard = self.scaler.apply(history, columns), self.scaler.heard(history, columns)
            for member in members:
                output = member.network.predict(member.genes, x, history.resets)
                signal += heard * member.weight * (output - member.offset)
        return signal

    def predict(self, history: History) -> Floats:
        return self.units.forecast(self.signal(history), history)

    @property
    def leader(self) -> Member | None:
        """The member with the most weight."""
        return max(self.members, key=lambda member: member.weight, default=None)
