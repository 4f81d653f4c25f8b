"""The terms on which positions are traded, and the step-by-step account of it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Floats, Integers
from evofx.backtest.costs import BASIS_POINT, costs_of
from evofx.backtest.positions import Positions, paying_positions
from evofx.data import Panel
from evofx.features.moves import usual_move
from evofx.models import NETWORKS
from evofx.options import Settings
from evofx.stats.backtest import Ledger, carry, growth, trade
from evofx.stats.smoothing import running_mean

HOLDING = "buy-and-hold"
_STRETCH = 50_000  # rows of an account, which is too wide to hold whole on a long history
_CLEAR = 0.5  # of the recent size of a forecast


@dataclass(frozen=True, eq=False)
class TradingTerms:
    """Each array has an entry for every step that is traded. Returns and costs are fractions of one unit.

    `steps` are the panel's rows that those start from, and `forecast_steps` says which of them have a forecast.
    """

    panel: Panel
    settings: Settings
    horizon: int
    steps: Integers
    forecast_steps: Integers
    returns: Floats
    gaps: Floats
    """The log return from the origin's price to the one at which its order is filled."""
    cost: Floats
    long_carry: Floats
    expected_carry: Floats
    """Over the horizon, as known at the origin."""
    risk: Floats
    rollover: Flags
    cost_text: str

    @classmethod
    def of(cls, panel: Panel, origins: Integers, settings: Settings, horizon: int = 1) -> Self:
        """From the first of the panel's rows in `origins` to the last, through any steps between them."""
        every = np.flatnonzero(np.append(~np.isnan(panel.returns[1:]), True))
        places = np.searchsorted(every, origins)
        spacing = int(places[-1] - places[-2]) if len(places) > 1 else 1
        steps = every[places[0] : places[-1] + min(spacing, horizon)]
        long_carry, expected_carry = _carries(panel, steps, horizon)
        cost, cost_text = costs_of(panel, settings)
        return cls(
            panel=panel,
            settings=settings,
            horizon=horizon,
            steps=steps,
            forecast_steps=places - places[0],
            returns=np.append(panel.returns, np.nan)[steps + 1],
            gaps=_gaps(panel, steps),
            cost=cost[steps],
            long_carry=long_carry,
            expected_carry=expected_carry,
            risk=horizon * usual_move(panel.returns)[steps] ** 2,
            rollover=panel.rollover[steps],
            cost_text=cost_text,
        )

    @property
    def steps_per_year(self) -> float:
        return self.panel.steps_per_year

    @property
    def times(self) -> pd.DatetimeIndex:
        """When each step ends."""
        return self.panel.times[self.steps + 1]

    @property
    def boundaries(self) -> pd.DatetimeIndex:
        """The start, and then the end of each step."""
        return self.panel.times[np.append(self.steps[0], self.steps + 1)]

    @property
    def has_carry(self) -> bool:
        return self._without_rates < len(self.steps) / 2

    @property
    def _without_rates(self) -> int:
        rates = self.panel.rates
        return len(self.steps) if rates is None else int(np.isnan(rates[self.steps]).any(axis=1).sum())

    @property
    def rule_text(self) -> str:
        """How a forecast becomes a position."""
        held = f", and is then held for at least {self.horizon:,} steps" if self.horizon > 1 else ""
        rollover = " It stays as it is while spreads are wide around 17:00 in New York." if self.rollover.any() else ""
        if self.settings["plain"]:
            return f"A position follows the sign of each forecast{held}.{rollover}"
        return f"A position is taken only when its expected gain pays for the change{held}.{rollover}"

    @property
    def notice(self) -> str:
        """All that the backtest assumes about dealing."""
        if self.gaps.any():
            dealing = "fills each order at the next bar's open"
        else:
            dealing = "deals at the price on which each position is decided, which nobody can do after seeing it"
        if self.panel.rates is None:
            interest = "and carry is left out, since no interest rates were given"
        elif self._without_rates:
            interest = f"and carry is left out of {self._without_rates:,} steps with no interest rate"
        else:
            interest = "and carry is included"
        return f"The backtest {dealing}. Each unit traded costs {self.cost_text}, {interest}."

    def on_steps(self, expected: Floats) -> Floats:
        """Forecasts, with NaN on the steps that have none."""
        spread = np.full(len(self.steps), np.nan)
        spread[self.forecast_steps] = expected
        return spread

    def positions(self, model: str, expected: Floats) -> Positions:
        """For forecasts of the return over the horizon. Each depends on its own step and earlier ones."""
        forecast = self.on_steps(expected)
        flat = np.abs(forecast) < self.settings["threshold_bp"] * BASIS_POINT
        gain, cost = (
            (forecast, 0 * self.cost) if self.settings["plain"] else (forecast + self.expected_carry, self.cost)
        )
        if self.settings["objective"] == "profit" and model in NETWORKS:
            # Evolution has weighed the costs already, so any clear output is followed, and none means staying out.
            cost, flat = np.minimum(cost, _CLEAR * np.sqrt(running_mean(gain**2, 0.99))), flat | (forecast == 0)
        return Positions(paying_positions(gain, cost, self.risk, flat, self.rollover, self.horizon))

    def trade(self, positions: Positions) -> Ledger:
        return trade(positions.held, self.returns, self.cost, self.long_carry, self.gaps)

    def follow(self, model: str, expected: Floats) -> Ledger:
        return self.trade(self.positions(model, expected))

    @property
    def holding(self) -> Positions:
        return Positions(np.ones(len(self.steps), np.int8))

    def hold(self) -> Ledger:
        return self.trade(self.holding)

    def account(self, positions: Mapping[str, Positions]) -> Iterator[pd.DataFrame]:
        """A stretch of steps at a time: the price and return, then each position, costs, carry and equity."""
        wealth, filled = dict.fromkeys(positions, 0.0), self.gaps.any()
        for first in range(0, len(self.steps), _STRETCH):
            rows, lead = slice(first, first + _STRETCH), min(first, 1)
            starts, led = self.steps[rows], slice(first - lead, rows.stop)
            times, prices = self.panel.times, self.panel.prices[starts]
            columns = {
                "origin": times[starts],
                "time": times[starts + 1],
                "price": prices,
                "return": self.returns[rows],
            }
            columns |= {"fill": prices * np.exp(self.gaps[rows])} if filled else {}
            for name, each in positions.items():
                ledger = trade(each.held[led], self.returns[led], self.cost[led], self.long_carry[led], self.gaps[led])
                ledger = ledger[lead:]
                path = np.cumsum(np.append(wealth[name], ledger.net))[1:]
                wealth[name] = path[-1]
                columns |= {f"{name} {part}": getattr(ledger, part) + 0.0 for part in ("position", "costs", "carry")}
                columns[f"{name} equity"] = growth(path) + 1
            yield pd.DataFrame(columns)


def _carries(panel: Panel, steps: Integers, horizon: int) -> tuple[Floats, Floats]:
    """What a long position earned over each step, and what it could expect over the horizon, from past steps' days."""
    if panel.rates is None:
        return (nothing := np.broadcast_to(0.0, len(steps))), nothing
    days = np.append(np.nan, (panel.times[1:] - panel.times[:-1]) / pd.Timedelta(days=1))
    usual_days = running_mean(np.where(np.isnan(panel.returns), np.nan, days), 0.999)
    base, quote = panel.rates[steps].T
    return carry(base, quote, np.append(days, np.nan)[steps + 1]), carry(base, quote, horizon * usual_days[steps])


def _gaps(panel: Panel, steps: Integers) -> Floats:
    """A bid dips as spreads widen at the rollover, where every daily bar opens, and nobody can buy at that dip."""
    if panel.next_open is None or (panel.side == "bid" and not panel.spacing.intraday):
        return np.broadcast_to(0.0, len(steps))
    return np.where(panel.rollover, 0, np.nan_to_num(np.log(panel.next_open / panel.prices)))[steps]
