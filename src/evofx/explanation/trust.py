"""How far to trust the live forecast: by the record of its like, the members' agreement, and the inputs' novelty."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from evofx.arrays import Floats
from evofx.explanation.final_fit import FinalFit
from evofx.targets import Window
from evofx.verdict.diagnostics import Group, by_strength


@dataclass(frozen=True)
class TrackRecord:
    """Past forecasts by strength, the live one's `strength`, and the group that it is most like, if it has any."""

    groups: tuple[Group, ...]
    strength: float
    alike: Group | None

    @classmethod
    def of(cls, rows: Window, forecasts: Floats) -> Self:
        groups, live = by_strength(rows, forecasts), float(rows.target.strength(rows[-1:], forecasts[-1:])[0])
        nearest = min(groups, key=lambda group: max(group.least - live, live - group.most), default=None)
        return cls(groups, live, nearest if live else None)


@dataclass(frozen=True)
class Agreement:
    """How many members push the live forecast each way, and the share of all their pushing that is `upward`."""

    up: int
    down: int
    upward: float | None


@dataclass(frozen=True)
class Reading:
    """An input's latest value, its range in training, and the share of training values below it (ties count half)."""

    input: str
    value: float
    least: float
    most: float
    rank: float
    outside: bool


def agreement_of(final: FinalFit) -> Agreement:
    pushes = np.array([member.contribution(final.x, final.rows.resets)[-1] for member in final.members])
    upward = pushes[pushes > 0].sum() / np.abs(pushes).sum() if pushes.any() else None
    return Agreement(int(np.sum(pushes > 0)), int(np.sum(pushes < 0)), upward)


def readings_of(final: FinalFit) -> tuple[Reading, ...]:
    """Of every input that a member reads, the most unusual first."""
    readings, inputs = [], final.fit.scaler.inputs(final.rows)
    for column in final.columns:
        past, value = inputs[: final.train, column], inputs[-1, column]
        least, most, rank = past.min(), past.max(), (1 + np.sign(value - past).mean()) / 2
        readings.append(Reading(final.fit.features[column].name, value, least, most, rank, not least <= value <= most))
    return tuple(sorted(readings, key=lambda reading: -abs(reading.rank - 0.5)))
