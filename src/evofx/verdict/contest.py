"""Forecasts beside their outcomes, and the tests between them."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.backtest.walk_forward import WalkForward
from evofx.stats.significance import Test, diebold_mariano, max_adjusted
from evofx.targets import Target, Window

_ROUNDING = 1e-14  # a forecast this near to no change is no change, written to a file and read back


@dataclass(frozen=True, eq=False)
class Contest:
    """Forecasts, in the target's units, of rows whose outcomes came at `times`."""

    rows: Window
    times: pd.DatetimeIndex
    forecasts: dict[str, Floats]
    made_elsewhere: bool = False

    @classmethod
    def of(cls, walk: WalkForward) -> Self:
        scored = slice(len(walk.times))
        return cls(walk.rows[scored], walk.times, {name: each[scored] for name, each in walk.forecasts.items()})

    @property
    def target(self) -> Target:
        return self.rows.target

    @property
    def contenders(self) -> list[str]:
        return [name for name in self.forecasts if name not in self.target.benchmarks]

    @property
    def actual(self) -> Floats:
        return self.rows.actual

    @cached_property
    def expected(self) -> dict[str, Floats]:
        """Each model's forecasts of `actual`."""
        unknown = {name: self.rows.unknown_part(each) for name, each in self.forecasts.items()}
        least = _ROUNDING**self.target.power
        return {name: np.where(np.abs(each) < least, 0, each) for name, each in unknown.items()}

    @property
    def benchmark(self) -> Floats:
        """The forecasts that ratios are taken to."""
        return self.expected[self.target.benchmarks[-1]]

    def loss(self, expected: Floats) -> Floats:
        return self.target.loss(self.actual, expected)

    def more_accurate(self, names: list[str], rival: Floats) -> pd.DataFrame:
        """Diebold-Mariano tests of the named models against the rival's forecasts, corrected across them."""
        rival_loss, losses = self.loss(rival), {name: self.loss(self.expected[name]) for name in names}
        tests = {name: diebold_mariano(rival_loss, loss) for name, loss in losses.items()}
        return corrected({name: rival_loss - loss for name, loss in losses.items()}, tests)

    def skill(self) -> pd.DataFrame:
        """Each contender's `statistic`, `p_value` and `p_adjusted`, against the benchmark that it does worst on."""
        tests = pd.concat(self._against(self.expected[name]) for name in self.target.benchmarks)
        return tests.groupby(level=0, sort=False).agg({"statistic": "min", "p_value": "max", "p_adjusted": "max"})

    def _against(self, benchmark: Floats) -> pd.DataFrame:
        cases = {name: (self.actual, benchmark, self.expected[name]) for name in self.contenders}
        gains = {name: self.target.gains(*case) for name, case in cases.items()}
        return corrected(gains, {name: self.target.test(*case) for name, case in cases.items()})


def corrected(gains: dict[str, Floats], tests: dict[str, Test]) -> pd.DataFrame:
    """The tests of those gains, with `p_adjusted` for having tried them all."""
    table = pd.DataFrame.from_dict({name: asdict(test) for name, test in tests.items()}, orient="index")
    return table.assign(p_adjusted=max_adjusted(np.column_stack(list(gains.values())), table.p_value.to_numpy()))
