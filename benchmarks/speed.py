"""How fast and how good the searches are, on one pinned core. With no part named, all run, the races twice."""

import argparse
import os
import subprocess
import sys
from importlib import import_module

PARTS = {
    "throughput": "speed_peers",
    "loss": "speed_peers",
    "sizes": "speed_sizes",
    "small": "speed_small",
    "start": "speed_small",
    "quality": "speed_quality",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for part in PARTS:
        parser.add_argument(f"--{part}", action="append_const", dest="parts", const=part)
    parser.add_argument("--avx2", action="store_true", help="hold both sides to AVX2")
    options = parser.parse_args()

    # All of this has to come before NumPy, Numba and JAX are imported.
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if options.avx2:
        os.environ |= {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
        os.environ["XLA_FLAGS"] = "--xla_cpu_max_isa=AVX2"
    for part in options.parts or PARTS:
        print(f"\n### --{part}{' --avx2' * options.avx2}", flush=True)
        getattr(import_module(f"benchmarks.{PARTS[part]}"), part)()
    if not options.parts and import_module("evofx.compute.vectors").LANES == 16:
        subprocess.run([sys.executable, "-m", "benchmarks.speed", "--throughput", "--loss", "--avx2"], check=True)


if __name__ == "__main__":
    main()
