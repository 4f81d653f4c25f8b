"""The typed results. In tables an undefined figure is NaN; in `to_dict` it is None."""

from dataclasses import asdict, dataclass, is_dataclass
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd


def plain_data(value: Any) -> Any:
    """Results as what JSON can hold."""
    if is_dataclass(value) and not isinstance(value, type):
        return plain_data(asdict(value))
    if isinstance(value, dict):
        return {str(key): plain_data(each) for key, each in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain_data(each) for each in value]
    if isinstance(value, np.generic):
        return plain_data(value.item())
    return None if value is pd.NA or (isinstance(value, float) and not isfinite(value)) else value


@dataclass(frozen=True)
class Verdict:
    """`best` is the model with the least corrected p-value, and `p_value` is that value.

    `drift` says that the skill is no more than the past mean's.
    """

    skill: bool
    tradable: bool | None
    best: str | None
    p_value: float | None
    text: str
    drift: bool = False

    @property
    def headline(self) -> str:
        """The first sentence, on skill."""
        return self.text.split(". ")[0].removesuffix(".") + "."

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Forecast:
    """The ensemble's forecast of the rate at `time`, `horizon` steps after `origin`.

    `coverage` is the share of past ranges of this horizon and level that held the outcome. `volatility`, the
    deviation of the next return, is given for that target only.
    """

    origin: str
    time: str
    last: float
    rate: float
    low: float
    high: float
    level: float
    p_up: float | None
    horizon: int
    coverage: float | None
    volatility: float | None


@dataclass(frozen=True)
class Reruns:
    """The whole training, repeated on histories whose returns had their signs flipped at random.

    `statistic` is the real history's largest Clark-West statistic and `statistics` are the reruns'. `significant`
    counts the reruns that would have been called skilful; `look_ahead` says that they are too many for chance.
    `train_fit` and `noise_train_fit` are each model's mean R squared in training, on the real and flipped histories.
    """

    count: int
    p_value: float
    statistic: float
    statistics: tuple[float, ...]
    significant: int
    look_ahead: bool
    train_fit: dict[str, float]
    noise_train_fit: dict[str, float]


@dataclass(frozen=True)
class Outlook:
    """The next forecast, with the verdict on the models that made it."""

    series: str
    target: str
    forecast: Forecast
    verdict: Verdict
    notices: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = plain_data({name: getattr(self, name) for name in Outlook.__annotations__})
        return fields
