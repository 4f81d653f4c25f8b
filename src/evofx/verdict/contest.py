"""Forecasts beside their outcomes, and the tests between them."""

from bisect import bisect
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Floats, Integers
from evofx.backtest.walk_forward import WalkForward
from evofx.data import Panel
from evofx.stats.contests import Bets, Tests, accuracy_tests, bets_on, information_tests
from evofx.stats.significance import mean_test
from evofx.targets import Target, Window

_ROUNDING = 1e-14  # a forecast this near to no change is no change, written to a file and read back


@dataclass(frozen=True, eq=False)
class Contest:
    """Forecasts, in the target's units, of rows whose outcomes came at `times`. Rows need not be consecutive.

    `learnt_from` is the number of rows in the fit that forecast the middle row, if the forecasts are evofx's own.
    """

    panel: Panel
    rows: Window
    times: pd.DatetimeIndex
    forecasts: dict[str, Floats]
    made_elsewhere: bool = False
    learnt_from: int | None = None

    @classmethod
    def of(cls, walk: WalkForward) -> Self:
        over, schedule = slice(len(walk.times)), walk.schedule
        middle = schedule.split(bisect(schedule.starts, (schedule.train + schedule.rows) // 2) - 1)
        forecasts = {name: each[over] for name, each in walk.forecasts.items()}
        return cls(walk.panel, walk.rows[over], walk.times, forecasts, learnt_from=middle.learnt - middle.first)

    @property
    def target(self) -> Target:
        return self.rows.target

    @cached_property
    def contenders(self) -> list[str]:
        return [name for name in self.forecasts if name not in self.target.benchmarks]

    @cached_property
    def origins(self) -> Integers:
        """The panel's row at which each forecast was made."""
        return self.panel.times.searchsorted(self.rows.times)

    @cached_property
    def ends(self) -> Integers:
        """The panel's row at which each outcome came."""
        return self.panel.times.searchsorted(self.times)

    @cached_property
    def overlap(self) -> int:
        """How many forecasts are open at once: 1 if each outcome is in before the next forecast is made."""
        still_open = np.searchsorted(self.origins, self.ends) - np.arange(len(self.ends))
        return max(int(np.median(still_open)), 1)

    @cached_property
    def counted(self) -> Flags:
        """False where a forecast of direction starts or ends at the rollover, when the spread moves the quote."""
        return ~(self._rollover[self.origins] | self._rollover[self.ends])

    @cached_property
    def expected(self) -> dict[str, Floats]:
        """Each model's forecasts of the unknown part of the outcome."""
        unknown = {name: self.rows.unknown_part(each) for name, each in self.forecasts.items()}
        least = _ROUNDING**self.target.power
        return {
            name: np.where(rounding, 0, each) if (rounding := (each != 0) & (np.abs(each) < least)).any() else each
            for name, each in unknown.items()
        }

    @cached_property
    def actual(self) -> Floats:
        """The unknown part of each outcome, as it is scored."""
        return self.as_scored(self.rows.actual)

    @cached_property
    def scored(self) -> dict[str, Floats]:
        """Each model's forecasts of `actual`."""
        return {name: self.as_scored(each) for name, each in self.expected.items()}

    @property
    def benchmark(self) -> Floats:
        """The forecasts that ratios are taken to."""
        return self.scored[self.target.benchmarks[-1]]

    @cached_property
    def skill(self) -> Tests:
        """Of the contenders. A direction must carry information; anything else must beat every benchmark."""
        if self.target.directional:
            return information_tests(self.bets_on([self.scored[name] for name in self.contenders]))
        *weaker, strongest = sorted(self.target.benchmarks, key=lambda name: -self.loss(self.scored[name]).mean())
        tests = self.more_accurate(self.contenders, self.scored[strongest])
        # A lead on a weaker benchmark comes in a few long spells, which the test for lasting luck would not believe.
        for rival in (self.loss(self.scored[name]) for name in weaker):
            leads = [mean_test(rival - self.loss(self.scored[name])).statistic for name in self.contenders]
            tests = tests.and_also(np.array(leads) / np.sqrt(self.overlap))
        return tests

    @cached_property
    def ranked(self) -> list[str]:
        """The contenders, with the best evidence of skill first."""
        return [self.contenders[place] for place in np.lexsort([-self.skill.statistic, self.skill.p_adjusted])]

    def as_scored(self, values: Floats) -> Floats:
        """A forecast and an outcome of zero add to no error and are no hit or miss, which leaves their row out."""
        return values if self.counted.all() else np.where(self.counted, values, 0)

    def loss(self, scored: Floats) -> Floats:
        return self.target.loss(self.actual, scored)

    def more_accurate(self, names: list[str], rival: Floats) -> Tests:
        """Whether the named models lose less than the rival's forecasts, corrected across them."""
        return accuracy_tests(self.loss(rival), (self.loss(self.scored[name]) for name in names), self.overlap)

    def bets_on(self, forecasts: list[Floats]) -> Bets:
        at_rollover = self._rollover | np.append(False, self._rollover[:-1])
        return bets_on(self.panel.returns * ~at_rollover, forecasts, self.origins, self.ends)

    def gains(self, name: str) -> tuple[Floats, Integers, int]:
        """What a contender's evidence of skill is the sum of, the panel's row for each, and how many overlap."""
        if self.target.directional:
            bets = self.bets_on([self.scored[name]])
            return bets.gains[:, 0], bets.steps, 1
        return self.loss(self.benchmark) - self.loss(self.scored[name]), self.ends, self.overlap

    @cached_property
    def _rollover(self) -> Flags:
        return self.panel.rollover & self.target.directional
