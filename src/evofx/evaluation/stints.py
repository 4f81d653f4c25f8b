"""What is kept of one model's turn on one window."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

import numpy as np

from evofx.arrays import Floats
from evofx.models import MODELS, Evolved, Fitted
from evofx.models.storable import Codec, StoredArray


@dataclass(frozen=True, eq=False)
class Leader:
    """A window's weightiest network: its inputs, and how its search ended."""

    inputs: tuple[str, ...]
    weight: float
    loss: float
    diversity: float
    genes: StoredArray


def leader_of(fitted: Fitted) -> Leader | None:
    if not isinstance(fitted, Evolved) or (member := fitted.leader) is None:
        return None
    inputs = tuple(fitted.features[column].name for column in member.columns)
    loss, diversity = float(member.progress.loss[-1]), float(member.progress.diversity[-1])
    return Leader(inputs, float(member.weight), loss, diversity, member.genes)


@cache
def _adapter(class_name: str) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter({entry.fitted.__name__: entry.fitted for entry in MODELS.values()}[class_name])


StoredFit = Annotated[
    Fitted,
    Codec(
        dump=lambda fit: {"type": type(fit).__name__, "fields": _adapter(type(fit).__name__).dump_python(fit)},
        load=lambda stored: _adapter(stored["type"]).validate_python(stored["fields"]),
    ),
]


@dataclass(frozen=True, eq=False)
class Stint:
    """`peeked` marks a user's model that read later rows. Only a track's last stint keeps its `fitted`."""

    forecasts: StoredArray
    train_fit: float
    test_fit: float
    peeked: bool
    leader: Leader | None
    fitted: StoredFit | None


Tracks = dict[str, list[Stint]]


def joined(track: list[Stint]) -> Floats:
    """Every out-of-sample forecast of one model, the live one last."""
    return np.concatenate([stint.forecasts for stint in track])


def mean_train_fit(track: list[Stint]) -> float:
    fits = [stint.train_fit for stint in track if not np.isnan(stint.train_fit)]
    return float(np.mean(fits)) if fits else np.nan
