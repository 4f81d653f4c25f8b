"""What a model must do: little for a user's own, and a little more for the walk."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Protocol, runtime_checkable

import numpy as np

from evofx.arrays import Floats
from evofx.options import Settings
from evofx.targets import History, Window


class Fitted(Protocol):
    def predict(self, history: History) -> Floats:
        """One forecast a row, in the target's units, each from that row and earlier ones.

        `history` starts with the rows of the fit's window, so a model with memory arrives warm.
        """
        ...


@runtime_checkable
class Forecaster(Protocol):
    """A user's model in the contest. It is named by its `name` attribute, or else by its class."""

    def fit(self, window: Window, rng: np.random.Generator) -> Fitted:
        """Learn from the window, drawing only on `rng`. Windows are fitted at once on threads, so change no state."""
        ...


@dataclass(frozen=True, eq=False)
class Leader:
    """A fit's weightiest network: its inputs, and how its search ended."""

    inputs: tuple[str, ...]
    weight: float
    loss: float
    diversity: float
    genes: Floats


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """A contestant as the walk sees it."""

    name: str
    settings: Settings

    directional: ClassVar[bool | None] = True
    """Whether it forecasts directional targets or the others; None for both."""
    needs_rates: ClassVar[bool] = False
    published: ClassVar[bool] = True
    """Whether it runs under `--plain` without being asked for."""
    learns_from_all: ClassVar[bool] = False
    """Whether it is also fitted on all earlier rows, to learn what is faint but lasts."""
    slow: ClassVar[bool] = False
    """Whether a fit takes long enough to be worth another process."""

    @property
    def inherits(self) -> bool:
        """Whether each fit builds on the one before, and so must wait for it."""
        return False

    @property
    def causal(self) -> bool:
        """Whether it is built so that a row's forecast uses no later row."""
        return True

    @abstractmethod
    def fit(self, window: Window, rng: np.random.Generator) -> Fitted: ...

    def refit(self, window: Window, rng: np.random.Generator, earlier: Fitted | None) -> Fitted:
        return self.fit(window, rng)

    def forecast(self, fitted: Fitted, history: History, first: int, *, singly: bool = False) -> tuple[Floats, bool]:
        """Forecasts for every row, and whether those from `first` on were made singly, to stop a look-ahead."""
        return fitted.predict(history), False

    def leader(self, fitted: Fitted) -> Leader | None:
        return None


class Formula(ABC):
    """A baseline's fit: a frozen dataclass of a few numbers, which model files keep under its `tag`."""

    tagged: ClassVar[dict[str, type["Formula"]]] = {}
    tag: ClassVar[str]

    def __init_subclass__(cls, tag: str) -> None:
        cls.tag, Formula.tagged[tag] = tag, cls

    @property
    def coefficients(self) -> dict[str, float]:
        return vars(self)

    @abstractmethod
    def predict(self, history: History) -> Floats: ...
