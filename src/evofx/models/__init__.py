"""Everything that forecasts, behind one protocol: evolved networks, baselines and users' own models."""

from evofx.models.evolved import Evolved, Member
from evofx.models.protocol import TARGETS, Fitted, Forecaster, History, Target, Window
from evofx.models.registry import MODELS, NETWORKS, ModelOptions, benchmarks
from evofx.models.table import tabulate, tabulate_series

__all__ = [
    "MODELS",
    "NETWORKS",
    "TARGETS",
    "Evolved",
    "Fitted",
    "Forecaster",
    "History",
    "Member",
    "ModelOptions",
    "Target",
    "Window",
    "benchmarks",
    "tabulate",
    "tabulate_series",
]
