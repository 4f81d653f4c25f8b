"""Everything that defines a market. Each class is one table of a scenario file, and docs/simulator.md explains it."""

import json
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from evofx.backtest.splits import FEWEST_OBSERVATIONS, MOST_WINDOWS
from evofx.errors import require_choice
from evofx.models import Model, build_model, line_up
from evofx.models.own import admit
from evofx.networks.network import MAX_HIDDEN
from evofx.options import FEWEST_TRAIN, settings_of
from evofx.search import SEARCHES

MOST_STEPS, MOST_TRADERS, MOST_GROUPS, MOST_REPLAYED_ROWS = 100_000, 1_000_000, 20, 10**10
RULE_FOLLOWERS, NOISE_TRADERS, MARKET_MAKER = "rule followers", "noise traders", "market maker"
TRADED_MODELS = list(line_up(None, settings_of({}), has_rates=False))

Count = Annotated[int, Field(ge=0, le=MOST_TRADERS)]
Amount = Annotated[float, Field(ge=1e-6, le=1e15)]
Share = Annotated[float, Field(ge=0, le=1)]
Decay = Annotated[float, Field(ge=0, lt=1)]
Strength = Annotated[float, Field(ge=0, le=1e6)]
Name = Annotated[str, Field(min_length=1, max_length=80)]


def _plain_number(value: object) -> object:
    """NumPy's numbers count as Python's, and 1e5 as a whole number."""
    value = value.item() if isinstance(value, np.generic) else value
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


class ScenarioPart(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for key in given:
            if key in ("steps", "seed") and key not in cls.model_fields:
                raise ValueError(f"`{key}` belongs at the top of the file, above the first table.")
            require_choice("field", key, cls.model_fields)
        return {key: _plain_number(value) for key, value in given.items()}


class Fundamental(ScenarioPart):
    start: Annotated[float, Field(ge=1e-6, le=1e6)] = 1.0
    drift: Annotated[float, Field(ge=-0.1, le=0.1)] = 0.0
    volatility: Annotated[float, Field(ge=0, le=0.1)] = 0.002


class MarketMaker(ScenarioPart):
    impact: Strength = 1.0
    spread_bp: Annotated[float, Field(ge=0, le=1000)] = 2.0
    news: Share = 1.0
    fill: Literal["mean", "last"] = "mean"


class Traders(ScenarioPart):
    """`cash` and `limit` are the group's means; `variety` is the deviation of a trader's log size."""

    count: Count
    cash: Amount = 2e6
    limit: Amount = 1e6
    variety: Annotated[float, Field(ge=0, le=3)] = 0.5


class RuleFollowers(Traders):
    count: Count = 900
    pace: Share = 0.01
    intensity: Strength = 4500.0
    bias: Annotated[float, Field(ge=-100, le=100)] = 2.0
    memory: Decay = 0.987
    risk_aversion: Strength = 0.5


class Fundamentalists(ScenarioPart):
    strength: Strength = 1.0
    band: Share = 0.0
    noise: Strength = 0.45


class Chartists(ScenarioPart):
    strength: Strength = 0.9
    memory: Decay = 0.6
    noise: Strength = 1.45


class NoiseTraders(Traders):
    count: Count = 100
    pace: Share = 0.01
    herding: Share = 0.5


class Forecasters(Traders):
    """Traders who hold one kind of model: a built-in one by name or, from Python, any `Forecaster` or regressor."""

    model: Any
    name: Name | None = None
    count: Count = 10
    cash: Amount = 2e4
    limit: Amount = 1e4
    fits: Annotated[int, Field(ge=1, le=100)] = 1
    start: Annotated[int, Field(ge=FEWEST_TRAIN + 2, le=MOST_STEPS)] = 200
    train: Annotated[int, Field(ge=FEWEST_TRAIN, le=20_000)] = 1000
    refit: Annotated[int, Field(ge=1, le=20_000)] = 500
    threshold_bp: Annotated[float, Field(ge=0, le=10_000)] = 0.0
    plain: bool = False
    hidden: Annotated[int, Field(ge=1, le=MAX_HIDDEN)] | None = None
    lags: Annotated[int, Field(ge=1, le=100)] | None = None
    evaluations: Annotated[int, Field(ge=1, le=10**7)] | None = None
    search: str | None = None

    @field_validator("model")
    @classmethod
    def _can_trade(cls, model: object) -> object:
        if isinstance(model, str):
            require_choice("model", model, TRADED_MODELS)
        else:
            admit(model, settings_of({}))
        return model

    @field_validator("search")
    @classmethod
    def _is_search(cls, search: str | None) -> str | None:
        if search is not None:
            require_choice("search", search, SEARCHES)
        return search

    @property
    def model_name(self) -> str:
        return self.model if isinstance(self.model, str) else self.forecaster().name

    @property
    def models(self) -> int:
        """How many separately trained models its traders share."""
        return min(self.fits, self.count)

    def trainings(self, steps: int) -> int:
        return self.models * len(range(self.start, steps, self.refit))

    def replayed_rows(self, steps: int) -> int:
        """About how many rows its models read in a run: at each step, their window and all that has followed it."""
        return self.models * max(steps - self.start, 0) * min(self.train + self.refit // 2, steps)

    def forecaster(self) -> Model:
        settings = settings_of(
            {key: getattr(self, key) for key in ("plain", "hidden", "lags", "evaluations", "search")}
        )
        return build_model(self.model, settings) if isinstance(self.model, str) else admit(self.model, settings)


class Scenario(ScenarioPart):
    """A whole market. A table or field that is left out keeps its default; there are no forecasters unless listed."""

    name: Name = "custom"
    steps: Annotated[int, Field(ge=FEWEST_OBSERVATIONS, le=MOST_STEPS)] = 5000
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    fundamental: Fundamental = Fundamental()
    market_maker: MarketMaker = MarketMaker()
    rule_followers: RuleFollowers = RuleFollowers()
    fundamentalists: Fundamentalists = Fundamentalists()
    chartists: Chartists = Chartists()
    noise_traders: NoiseTraders = NoiseTraders()
    forecasters: Annotated[list[Forecasters], Field(max_length=MOST_GROUPS)] = []

    @property
    def groups(self) -> dict[str, Traders]:
        """Every group, empty or not: rule followers, noise traders, then forecasters. A taken name gets a number."""
        groups: dict[str, Traders] = {RULE_FOLLOWERS: self.rule_followers, NOISE_TRADERS: self.noise_traders}
        for group in self.forecasters:
            wanted = group.name or group.model_name
            names = (wanted, *(f"{wanted} {number}" for number in range(2, MOST_GROUPS + 2)))
            groups[next(name for name in names if name not in groups and name != MARKET_MAKER)] = group
        return groups

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        traders = sum(group.count for group in self.groups.values())
        if not 1 <= traders <= MOST_TRADERS:
            raise ValueError(f"The `count` fields add up to {traders:,} traders. Have from 1 to {MOST_TRADERS:,}.")
        if (fits := sum(group.trainings(self.steps) for group in self.forecasters)) > MOST_WINDOWS:
            raise ValueError(
                f"forecasters: they would train {fits:,} times, and the limit is {MOST_WINDOWS:,}. "
                "Raise `refit`, or lower `fits` or `steps`."
            )
        if (rows := sum(group.replayed_rows(self.steps) for group in self.forecasters)) > MOST_REPLAYED_ROWS:
            raise ValueError(
                f"forecasters: their models would read {rows:,} rows, and the limit is {MOST_REPLAYED_ROWS:,}. "
                "Lower `steps`, `fits`, `train` or `refit`."
            )
        return self

    def to_dict(self) -> dict[str, Any]:
        """Every field, with a user's own model standing as its name."""
        forecasters = [{"model": group.model_name} | group.model_dump(exclude={"model"}) for group in self.forecasters]
        return self.model_dump(exclude={"forecasters"}) | {"forecasters": forecasters}

    def to_toml(self) -> str:
        fields = self.to_dict()
        groups = [("[[forecasters]]\n", group) for group in fields.pop("forecasters")]
        tables = [(f"[{name}]\n", fields.pop(name)) for name in list(fields) if isinstance(fields[name], dict)]
        return "\n".join(header + _toml_lines(table) for header, table in [("", fields), *tables, *groups])


def _toml_lines(table: dict[str, Any]) -> str:
    """TOML writes numbers, flags and strings as JSON does, and has no None."""
    given = {key: value for key, value in table.items() if value is not None}
    return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in given.items())
