"""Each feature's time through the command and in Python, on the usual number of rows and on ten times as many.

The series are simulated hours that nothing was tuned on. Linux only, on an idle machine.
"""

import compileall
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import evofx
from benchmarks.commands import HERE, run
from benchmarks.tables import print_table
from benchmarks.timing import timed

SIZES = (7_000, 70_000)
RATE = "rate.csv"
FEATURES: dict[str, Callable[[], object]] = {
    "evaluate": lambda: evofx.evaluate(RATE),
    "evaluate --horizon 120": lambda: evofx.evaluate(RATE, horizon=120),
    "evaluate --train all": lambda: evofx.evaluate(RATE, train="all"),
    "evaluate --with other.csv": lambda: evofx.evaluate(RATE, inputs=["other.csv"]),
    "evaluate --objective profit": lambda: evofx.evaluate(RATE, objective="profit"),
    "evaluate --target volatility": lambda: evofx.evaluate(RATE, target="volatility"),
    "evaluate --out results": lambda: evofx.evaluate(RATE).save("results"),
    "forecast --horizon 24 --horizon 120": lambda: evofx.forecast(RATE, horizon=[24, 120]),
    "train --save model": lambda: evofx.train(RATE, "model"),
    "forecast --using model --horizon 480": lambda: evofx.forecast(RATE, using="model", horizon=480),
    "judge 200-strategies.csv --as positions": lambda: evofx.judge(RATE, "200-strategies.csv", units="positions"),
}


def write_files(rows: int) -> None:
    rng, times = np.random.default_rng(77), pd.date_range("1950", periods=rows, freq="h", name="time")
    for name in RATE, "other.csv":
        pd.Series(np.exp(0.001 * rng.standard_t(4, rows).cumsum()).round(6), times, name="close").to_csv(name)
    sides = np.sign(rng.normal(size=(rows, 200)).cumsum(axis=0)).astype(int)
    pd.DataFrame(sides, times.rename("origin")).add_prefix("rule ").to_csv("200-strategies.csv")


def main() -> None:
    compileall.compile_dir(HERE, quiet=1)  # as installing does
    cells: dict[str, list[str]] = {line: [] for line in FEATURES}
    for rows in SIZES:
        with TemporaryDirectory() as folder, chdir(folder):
            write_files(rows)
            for line, call in FEATURES.items():
                in_python = min(timed(call).wall for _ in range(2))
                command, _, options = line.partition(" ")
                seconds = min(run(f"{command} {RATE} {options}", HERE, Path())[0] for _ in range(2))
                cells[line] += f"{seconds:.1f}", f"{in_python:.2f}"
    headers = [f"{rows:,} rows, {way}" for rows in SIZES for way in ("command", "Python")]
    print_table(["Feature", *headers], ([f"`{line}`", *each] for line, each in cells.items()))


if __name__ == "__main__":
    main()
