"""What a run leaves behind, as dated tables."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.market.facts import real_returns, stylised_facts
from evofx.market.scenario import MARKET_MAKER, Forecasters, Scenario
from evofx.market.state import FIRST_FORECASTERS, Accounts, Tape
from evofx.stats.losses import ratio


@dataclass(frozen=True)
class BlowUp:
    """`step` is the one that could not be traded. The path ends just before it."""

    step: int
    cause: str

    def __str__(self) -> str:
        return f"The market blew up at step {self.step:,}: {self.cause}. The path up to then is kept."


@dataclass(frozen=True, eq=False, repr=False)
class SimulatedMarket:
    """`limits` are the traders' own at the opening."""

    scenario: Scenario
    times: pd.DatetimeIndex
    tape: Tape
    accounts: Accounts
    limits: Floats
    blow_up: BlowUp | None

    @property
    def prices(self) -> pd.DataFrame:
        """Each step's closing `price` and `fundamental`."""
        return self._dated({"price": self.tape.price, "fundamental": self.tape.fundamental})

    @property
    def returns(self) -> Floats:
        return np.diff(np.log(self.tape.price))

    @property
    def shares(self) -> pd.DataFrame:
        """The shares of the rule followers who were `fundamentalists` and `chartists` at each step."""
        chartists = self.tape.chartists / (self.scenario.rule_followers.count or np.nan)
        return self._dated({"fundamentalists": 1 - chartists, "chartists": chartists})

    @cached_property
    def wealth(self) -> pd.DataFrame:
        """Each group's cash plus its position at the close. The market maker starts from nothing."""
        held = self.tape.cash + self.tape.position * self.tape.price[:, None]
        groups = {name: held[:, number] for number, name in self._present()}
        return self._dated(groups | {MARKET_MAKER: (held[0] - held).sum(axis=1)})

    @property
    def traders(self) -> pd.DataFrame:
        """Every trader at the end: its `group`, `cash`, `position`, opening `limit`, and whether it is `ruined`."""
        accounts = self.accounts
        group = pd.Categorical(list(self.scenario.groups)).repeat(np.diff(accounts.edges))
        columns = {
            "cash": accounts.cash,
            "position": accounts.position,
            "limit": self.limits,
            "ruined": accounts.limit == 0,
        }
        return pd.DataFrame({"group": group} | columns)

    @cached_property
    def groups(self) -> pd.DataFrame:
        """How each group fared; docs/simulator.md defines the columns."""
        return pd.DataFrame.from_dict({name: self._fared(number, name) for number, name in self._present()}, "index")

    @cached_property
    def facts(self) -> pd.DataFrame:
        """The stylised facts of this `market` and of real `EURUSD`."""
        return pd.DataFrame({"market": stylised_facts(self.returns), "EURUSD": stylised_facts(real_returns())})

    @property
    def notices(self) -> tuple[str, ...]:
        if self.blow_up:
            return (str(self.blow_up),)
        traded = self.tape.traded.sum(axis=0)
        idle = [name for number, name in self._present() if number >= FIRST_FORECASTERS and not traded[number]]
        why = "Forecasters wait until their `start`, and then for a forecast beyond their `threshold_bp`."
        return (f"These never traded: {', '.join(idle)}. {why}",) if idle else ()

    def to_dict(self) -> dict[str, Any]:
        cash, inventory = self.accounts.maker.tolist()
        return {
            "steps": len(self.times),
            "blow_up": asdict(self.blow_up) if self.blow_up else None,
            "notices": list(self.notices),
            "facts": _plain(self.facts.T),
            "groups": _plain(self.groups),
            "market_maker": {"cash": cash, "inventory": inventory, "profit": float(self.wealth[MARKET_MAKER].iloc[-1])},
            "scenario": self.scenario.to_dict(),
        }

    def _present(self) -> Iterator[tuple[int, str]]:
        return ((number, name) for number, (name, group) in enumerate(self.scenario.groups.items()) if group.count)

    def _fared(self, number: int, name: str) -> dict[str, float]:
        group, tape, wealth = self.scenario.groups[name], self.tape, self.wealth[name].to_numpy()
        forecasts = isinstance(group, Forecasters)
        first = group.start if isinstance(group, Forecasters) else 1
        stake = group.count * group.limit * tape.price[first - 1 : -1]
        edges = np.diff(wealth[first - 1 :]) / stake
        on_paper = tape.position[first:, number] * np.diff(tape.price[first - 1 :]) / stake
        return {
            "count": group.count,
            "ruined": int(np.sum(self.accounts.limit[slice(*self.accounts.edges[number : number + 2])] == 0)),
            "volume_share": ratio(tape.traded[:, number].sum(), tape.traded.sum()),
            "total_return": wealth[-1] / wealth[0] - 1,
            "edge": ratio(edges.sum(), len(edges)),
            "edge_error": edges.std(ddof=1) / np.sqrt(len(edges)) if len(edges) > 1 else np.nan,
            "paper_edge": ratio(on_paper.sum(), len(on_paper)) if forecasts else np.nan,
        }

    def _dated(self, columns: dict[str, Floats]) -> pd.DataFrame:
        return pd.DataFrame(columns, self.times.rename("date"))


def _plain(table: pd.DataFrame) -> dict[Any, Any]:
    """Row by row, with None where a figure is undefined."""
    return table.astype(object).where(table.notna(), None).to_dict("index")
