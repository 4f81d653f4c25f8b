"""The kernels under other processors' code generation, each in a process of its own."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

from evofx.compute.vectors import LANES

ON_X86 = platform.machine().lower() in {"x86_64", "amd64"}


@pytest.mark.parametrize(
    ("settings", "lanes"),
    [
        pytest.param(
            {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"},
            8,
            marks=pytest.mark.skipif(not ON_X86 or LANES < 8, reason="needs AVX2"),
            id="AVX2",
        ),
        pytest.param({"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}, 4, id="four lanes, as on Arm"),
    ],
)
def test_the_kernels_follow_their_formulas(settings, lanes):
    command, root = [sys.executable, "-m", "tests.networks.any_processor"], Path(__file__).parents[2]
    output = subprocess.check_output(command, cwd=root, env=os.environ | settings, text=True)
    assert f"{lanes} lanes" in output
