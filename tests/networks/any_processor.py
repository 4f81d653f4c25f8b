"""A short check of every kernel that needs no pytest, for other code generation or an emulator."""

import platform

from evofx.compute.vectors import LANES
from evofx.networks import RBF, BinaryElman, Elman
from tests.models.automata import check_odds
from tests.networks.references import check_extreme_gaussians, check_kernel

if __name__ == "__main__":
    for network, inputs in (Elman(10), 2), (Elman(101), 3), (RBF(5), 3), (BinaryElman(4), 2), (BinaryElman(33), 7):
        check_kernel(network, inputs, steps=101, count=35 if network.hidden < 100 else 2)
    check_kernel(Elman(7), 1, steps=41, count=20, batch=16)
    check_extreme_gaussians()
    check_odds(rows=1100, alphabet=4)
    print(f"The kernels follow their formulas on {platform.machine()}, with {LANES} lanes.")
