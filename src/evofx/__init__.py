"""Evolve small neural networks to forecast exchange rates, and learn whether to believe them."""

from importlib import import_module
from typing import TYPE_CHECKING

from evofx.version import __version__ as __version__

if TYPE_CHECKING:
    from evofx.api.contests import evaluate as evaluate
    from evofx.api.contests import screen as screen
    from evofx.api.contests import train as train
    from evofx.api.estimator import EvolvedRegressor as EvolvedRegressor
    from evofx.api.explaining import ExplainResult as ExplainResult
    from evofx.api.explaining import explain as explain
    from evofx.api.forecasting import ForecastResult as ForecastResult
    from evofx.api.forecasting import forecast as forecast
    from evofx.api.judging import JudgeResult as JudgeResult
    from evofx.api.judging import StrategiesResult as StrategiesResult
    from evofx.api.judging import judge as judge
    from evofx.api.results import Result as Result
    from evofx.api.results import ScreenResult as ScreenResult
    from evofx.api.series import describe as describe
    from evofx.api.simulating import Simulation as Simulation
    from evofx.api.simulating import simulate as simulate
    from evofx.data import load as load
    from evofx.data import load_columns as load_columns
    from evofx.data import update_ecb as update_ecb
    from evofx.errors import InputError as InputError
    from evofx.models import Fitted as Fitted
    from evofx.models import Forecaster as Forecaster
    from evofx.options import Options as Options
    from evofx.search import evolve as evolve
    from evofx.studies import reproduce as reproduce
    from evofx.targets import History as History
    from evofx.targets import Window as Window

# Each name is imported on first use, so that the command starts at once.
_EXPORTS = {
    "api.contests": ("evaluate", "screen", "train"),
    "api.estimator": ("EvolvedRegressor",),
    "api.explaining": ("ExplainResult", "explain"),
    "api.forecasting": ("ForecastResult", "forecast"),
    "api.judging": ("JudgeResult", "StrategiesResult", "judge"),
    "options": ("Options",),
    "api.results": ("Result", "ScreenResult"),
    "api.series": ("describe",),
    "api.simulating": ("Simulation", "simulate"),
    "data": ("load", "load_columns", "update_ecb"),
    "errors": ("InputError",),
    "models": ("Fitted", "Forecaster"),
    "targets": ("History", "Window"),
    "search": ("evolve",),
    "studies": ("reproduce",),
}
_HOMES = {name: home for home, names in _EXPORTS.items() for name in names}


def __dir__() -> list[str]:
    return sorted(_HOMES)


if not TYPE_CHECKING:
    __all__ = [name for name in __dir__() if name != "EvolvedRegressor"]  # which needs an extra

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'evofx' has no attribute {name!r}")
        return getattr(import_module(f"evofx.{_HOMES[name]}"), name)
