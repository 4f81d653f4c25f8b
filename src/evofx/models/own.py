"""Lets users' own models into the contest, and keeps them from seeing the future."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from evofx.arrays import Floats
from evofx.errors import InputError
from evofx.models.protocol import Fitted, Forecaster, Model
from evofx.models.scaler import Scaler
from evofx.models.units import Units
from evofx.options import Settings
from evofx.targets import History, Window

_CHECKS = 5  # in each window: this many rows spread evenly, and as many of the boldest
_MOST_REPLAYED = 2000  # rows shown for each forecast that is made singly, so that time stays linear


@dataclass(frozen=True)
class RegressorFit:
    regressor: Any
    scaler: Scaler
    units: Units

    def predict(self, history: History) -> Floats:
        signal = np.ravel(self.regressor.predict(self.scaler.apply(history)))
        return self.units.forecast(history.target.objective.signal_of(signal), history)


@dataclass(frozen=True)
class Regressor:
    """A scikit-learn regressor, given the standardised inputs and outcomes that the networks get."""

    regressor: Any
    plain: bool = False

    def fit(self, window: Window, rng: np.random.Generator) -> RegressorFit:
        from sklearn.base import clone

        regressor, scaler = clone(self.regressor), Scaler.fit(window)
        units = Units.fixed_by(window) if self.plain else Units()
        unseeded = [key for key, value in regressor.get_params().items() if "random_state" in key and value is None]
        regressor.set_params(**{key: int(rng.integers(2**31)) for key in unseeded})
        rows = window.counted if window.counted.any() else slice(None)
        regressor.fit(scaler.apply(window)[rows], (window.counted * units.objective(window).outcomes)[rows])
        return RegressorFit(regressor, scaler, units)


@dataclass(frozen=True, eq=False)
class OwnModel(Model):
    """A user's model. It is copied for each window and shown copies of the rows, so it may write to either."""

    forecaster: Forecaster

    learns_from_all = True

    @property
    def causal(self) -> bool:
        return isinstance(self.forecaster, Regressor)  # which maps each row of inputs to a forecast on its own

    def fit(self, window: Window, rng: np.random.Generator) -> Fitted:
        fitted = deepcopy(self.forecaster).fit(deepcopy(window), rng)
        if not hasattr(fitted, "predict"):
            raise InputError(f"{self.name}.fit must return an object with a predict(history) method.")
        return fitted

    def forecast(self, fitted: Fitted, history: History, first: int, *, singly: bool = False) -> tuple[Floats, bool]:
        forecasts = self._predict(fitted, history)
        if singly := singly or self._peeks(fitted, history, forecasts, first):
            ends = range(first + 1, len(history) + 1)
            forecasts[first:] = [self._predict(fitted, history[max(end - _MOST_REPLAYED, 0) : end])[-1] for end in ends]
        return forecasts, singly

    def _peeks(self, fitted: Fitted, history: History, forecasts: Floats, first: int) -> bool:
        """Whether forecasts move when later rows are withheld. A rare leak shows best on the boldest ones."""
        rows = np.arange(first, len(history) - 1)
        if not len(rows):
            return False
        boldest = rows[np.argsort(-np.abs(forecasts - history.known)[rows], kind="stable")[:_CHECKS]]
        tolerance = 1e-5 * np.abs(forecasts).max()  # single precision, summed in another order
        return any(
            np.abs(self._predict(fitted, history[: row + 1]) - forecasts[: row + 1]).max() > tolerance
            for row in {*boldest, *rows[:: len(rows) // _CHECKS + 1]}
        )

    def _predict(self, fitted: Fitted, history: History) -> Floats:
        forecasts = np.array(deepcopy(fitted).predict(deepcopy(history)), dtype=float)
        if forecasts.shape != (len(history),):
            raise InputError(
                f"{self.name} returned forecasts of shape {forecasts.shape} for {len(history)} rows. "
                "predict must return one forecast for each row of its history."
            )
        if not np.isfinite(forecasts).all():
            raise InputError(f"{self.name} returned NaN or infinity. Return history.expecting(0) where it has no view.")
        if not history.target.directional and (forecasts < 0).any():
            raise InputError(f"{self.name} returned a negative variance. For volatility, forecast the squared return.")
        return forecasts


def admit(model: object, settings: Settings) -> OwnModel:
    """Wrap a `Forecaster` or a scikit-learn regressor."""
    name = str(getattr(model, "name", type(model).__name__))
    if isinstance(model, type) or not isinstance(model, Forecaster):
        raise InputError(
            f"{model!r} is not a model. Give a model's name, a scikit-learn regressor, "
            "or an object (not its class) with a fit(window, rng) method."
        )
    return OwnModel(name, settings, Regressor(model, settings["plain"]) if hasattr(model, "get_params") else model)
