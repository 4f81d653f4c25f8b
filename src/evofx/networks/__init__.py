"""Small neural networks: each one's genome, its forecasts, and a kernel that scores a population."""

from evofx.compute.caching import on_first_compile
from evofx.networks.binary_elman import BinaryElman, BinaryWeights
from evofx.networks.elman import Elman, ElmanWeights
from evofx.networks.genome import Genome
from evofx.networks.losses import Loss, Profit
from evofx.networks.network import Network
from evofx.networks.rbf import RBF, RBFWeights

__all__ = [
    "RBF",
    "BinaryElman",
    "BinaryWeights",
    "Elman",
    "ElmanWeights",
    "Genome",
    "Loss",
    "Network",
    "Profit",
    "RBFWeights",
    "on_first_compile",
]
