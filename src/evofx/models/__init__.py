"""Everything that forecasts, behind one protocol: evolved networks, baselines and users' own models."""

from evofx.models.committee.evolved import Evolved, Member
from evofx.models.lineup import ENSEMBLE, MODELS, NETWORKS, Lineup, build_model, line_up
from evofx.models.protocol import Fitted, Forecaster, Model

__all__ = [
    "ENSEMBLE",
    "MODELS",
    "NETWORKS",
    "Evolved",
    "Fitted",
    "Forecaster",
    "Lineup",
    "Member",
    "Model",
    "build_model",
    "line_up",
]
