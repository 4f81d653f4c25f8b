"""The market as plain arrays, which the compiled steps read and write. Row t of a record is step t + 1."""

from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from evofx.arrays import Floats, Integers
from evofx.market.scenario import Scenario

RULES, NOISE, FIRST_FORECASTERS = 0, 1, 2  # the order of `Scenario.groups`
SIZES, EAGERNESS, SHOCKS, TRAINING, PRIVATE_SHOCKS = range(5)  # what has a random stream of its own
POOL = 2**16


class Accounts(NamedTuple):
    """One entry a trader, group after group: group g is `edges[g]:edges[g + 1]`.

    Cash is in the quote currency; positions, limits and orders are in the base currency.
    """

    edges: Integers
    cash: Floats
    position: Floats
    limit: Floats
    """Falls to 0 for good when the trader is ruined."""
    eagerness: Floats
    """How strongly a rule follower heeds the rules' recent profits; 1 on average."""
    model: Integers
    """Which column of `sides` each forecaster follows. The other traders have no entry."""
    order: Floats
    maker: Floats
    """The market maker's cash and inventory."""


class Shocks(NamedTuple):
    """The chance that is drawn before a run.

    A fresh logistic number for each rule follower and step would cost more than the rest of the step. So they read
    consecutive entries of a pool, from an offset that is drawn anew each step.
    """

    shared: Floats
    """Standard normal, (steps, 4): the news, and the moods of fundamentalists, chartists and noise traders."""
    offsets: Integers
    preferences: Floats
    """The rule followers' pool; logistic, so that each one's choice is a logit."""


class RuleState(NamedTuple):
    """What the two rules remember. The first three hold the fundamentalists' figure, then the chartists'."""

    advice: Floats
    mean_profit: Floats
    mean_square: Floats
    trend: Floats


class Tape(NamedTuple):
    """Each step's close. The last three have a column for each group."""

    price: Floats
    fundamental: Floats
    chartists: Floats
    """How many rule followers took the chartists' advice."""
    cash: Floats
    position: Floats
    traded: Floats


class Parameters(NamedTuple):
    """The scenario's numbers."""

    drift: float
    volatility: float
    depth: float
    """All the traders' limits together."""
    impact: float
    half_spread: float
    fills_last: bool
    news: float
    pace: float
    intensity: float
    bias: float
    memory: float
    risk_aversion: float
    value_strength: float
    value_band: float
    value_noise: float
    trend_strength: float
    trend_memory: float
    trend_noise: float
    noise_pace: float
    herding: float


def stream(seed: int, *purpose: int) -> np.random.Generator:
    """Each purpose has its own stream, so a longer run or another group leaves the other draws as they were."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=purpose))


def model_columns(scenario: Scenario) -> list[slice]:
    """Where each group of forecasters has its models among the columns of `sides`."""
    edges = accumulate((group.models for group in scenario.forecasters), initial=0)
    return [slice(*pair) for pair in pairwise(edges)]


def open_accounts(scenario: Scenario) -> Accounts:
    groups = scenario.groups.values()
    edges = np.cumsum([0, *(group.count for group in groups)], dtype=np.int64)
    cash, limit, position, order = np.zeros((4, edges[-1]))
    for number, group in enumerate(groups):
        sizes = stream(scenario.seed, SIZES, number).lognormal(0, group.variety, group.count)
        members, shares = slice(*edges[number : number + 2]), sizes * group.count / sizes.sum()
        cash[members], limit[members] = group.cash * shares * scenario.fundamental.start, group.limit * shares
    eagerness = stream(scenario.seed, EAGERNESS).uniform(0.5, 1.5, scenario.rule_followers.count)
    model = np.zeros(0, np.int64)
    for group, columns in zip(scenario.forecasters, model_columns(scenario), strict=True):
        model = np.append(model, np.resize(np.r_[columns], group.count))
    return Accounts(edges, cash, position, limit, eagerness, model, order, np.zeros(2))


def blank_rules() -> RuleState:
    return RuleState(np.zeros(2), np.zeros(2), np.zeros(2), np.zeros(1))


def draw_shocks(scenario: Scenario) -> Shocks:
    shared, offsets, preferences = stream(scenario.seed, SHOCKS).spawn(3)
    return Shocks(
        shared.standard_normal((scenario.steps, 4)),
        offsets.integers(POOL, size=scenario.steps),
        preferences.logistic(size=POOL + scenario.rule_followers.count),
    )


def start_tape(scenario: Scenario, accounts: Accounts) -> Tape:
    """The first step is the opening, at which the price is the fundamental and nobody has traded."""
    tape = Tape(*np.zeros((3, scenario.steps)), *np.zeros((3, scenario.steps, len(accounts.edges) - 1)))
    tape.price[0] = tape.fundamental[0] = scenario.fundamental.start
    tape.chartists[0] = np.nan
    tape.cash[0] = [part.sum() for part in np.split(accounts.cash, accounts.edges[1:-1])]
    return tape


def parameters_of(scenario: Scenario, accounts: Accounts) -> Parameters:
    maker, followers = scenario.market_maker, scenario.rule_followers
    value, trend = scenario.fundamentalists, scenario.chartists
    return Parameters(
        drift=scenario.fundamental.drift,
        volatility=scenario.fundamental.volatility,
        depth=float(accounts.limit.sum()),
        impact=maker.impact,
        half_spread=maker.spread_bp / 2e4,
        fills_last=maker.fill == "last",
        news=maker.news,
        pace=followers.pace,
        intensity=followers.intensity,
        bias=followers.bias,
        memory=followers.memory,
        risk_aversion=followers.risk_aversion,
        value_strength=value.strength,
        value_band=value.band,
        value_noise=value.noise,
        trend_strength=trend.strength,
        trend_memory=trend.memory,
        trend_noise=trend.noise,
        noise_pace=scenario.noise_traders.pace,
        herding=scenario.noise_traders.herding,
    )
