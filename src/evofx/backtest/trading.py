"""The terms on which forecasts are traded, and the step-by-step account of it."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.data import Panel
from evofx.options import Settings
from evofx.stats.backtest import Ledger, carry, positions, trade
from evofx.targets import Window

HOLDING = "buy-and-hold"
DEFAULT_COST_BP = 1.0
_BASIS_POINT = 1e-4
_TWO_DECIMAL_RATES = 70  # yen, forint and won are quoted above this; rand, peso and lira below


@dataclass(frozen=True, eq=False)
class Positions:
    """The signed share of capital `held` from each origin until the next."""

    held: Floats


@dataclass(frozen=True, eq=False)
class TradingTerms:
    """One entry a step. `cost` is a fraction of each unit traded, and `long_carry` what a long position earns."""

    returns: Floats
    cost: Floats
    long_carry: Floats
    threshold: float
    steps_per_year: float
    has_carry: bool
    cost_text: str
    notice: str

    @classmethod
    def of(cls, panel: Panel, rows: Window, times: pd.DatetimeIndex, settings: Settings) -> Self:
        """`times` is when each row's position was closed."""
        if (pips := settings["cost_pips"]) is None:
            points = DEFAULT_COST_BP if settings["cost_bp"] is None else settings["cost_bp"]
            cost, cost_text = np.full(len(rows), points * _BASIS_POINT), f"{points:g} bp"
        else:
            in_yen = re.search(r"(?i)[a-z]{3}[-/_]?jpy", panel.name)
            pip = 0.01 if in_yen or np.median(rows.prices) > _TWO_DECIMAL_RATES else 0.0001
            cost, cost_text = pips * pip / rows.prices, f"{pips:g} x {pip:g} (a pip)"
        notice = "The backtest deals at the price that each forecast starts from, which nobody can do after seeing it"
        if panel.rates is None:
            long_carry, notice = np.zeros(len(rows)), f"{notice}, and carry is left out (add --rates)."
        else:
            base, quote = panel.rates[panel.times.get_indexer(rows.times)].T
            long_carry = carry(base, quote, ((times - rows.times) / pd.Timedelta(days=1)).to_numpy())
            unknown = int(np.isnan(base + quote).sum())
            notice += f", and carry is left out of {unknown:,} steps with no interest rate." if unknown else "."
        threshold, has_carry = (
            settings["threshold_bp"] * _BASIS_POINT,
            panel.rates is not None and unknown < len(rows) / 2,
        )
        return cls(rows.step_returns, cost, long_carry, threshold, panel.steps_per_year, has_carry, cost_text, notice)

    def trade(self, positions: Positions) -> Ledger:
        return trade(positions.held, self.returns, self.cost, self.long_carry)

    def follow(self, expected: Floats) -> Ledger:
        return self.trade(Positions(positions(expected, self.threshold)))

    def hold(self) -> Ledger:
        return self.trade(Positions(np.ones(len(self.returns))))

    def account(self, expected: dict[str, Floats]) -> dict[str, Floats]:
        """The columns of backtest.csv: the step's return, then each model's position, costs, carry and equity."""
        columns = {"return": self.returns}
        for name, ledger in (
            {name: self.follow(each) for name, each in expected.items()} | {HOLDING: self.hold()}
        ).items():
            columns |= {
                f"{name} {part}": getattr(ledger, part) + 0.0 for part in ("position", "costs", "carry", "equity")
            }
        return columns
