"""Runs a scenario from its opening to its last step, or until it blows up.

Asking a model for one forecast costs about as much as asking it for hundreds. So the market first trades some steps
ahead on trial, with a guess at the side that each model will take, and then asks the models about all those prices at
once. Up to the first wrong guess the trial prices were the true ones, so those steps are traded for real, and the
later answers become the next guess. The result is exactly that of going one step at a time.
"""

from copy import deepcopy

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.compute.workers import Workers
from evofx.market.forecasters import ForecastingTraders
from evofx.market.results import BlowUp, SimulatedMarket
from evofx.market.scenario import RULE_FOLLOWERS, Scenario
from evofx.market.state import (
    PRIVATE_SHOCKS,
    Accounts,
    RuleState,
    Tape,
    blank_rules,
    draw_shocks,
    open_accounts,
    parameters_of,
    start_tape,
    stream,
)
from evofx.market.trading import MOST_GROWTH, MOST_MISPRICING, advance

_TRADER_STEPS_AT_ONCE = 2 * 10**6  # between progress reports, and chances to press Ctrl-C
# Past these a trial costs more than it saves.
_MOST_AHEAD, _MOST_TRADER_STEPS_AHEAD, _MOST_TRADERS_AHEAD = 500, 400_000, 25_000


class _Market:
    """A market part-way through its run. The first `rows` of the tape are final."""

    def __init__(self, scenario: Scenario) -> None:
        self.accounts, self.rules, self.shocks = open_accounts(scenario), blank_rules(), draw_shocks(scenario)
        self.parameters, self.tape = parameters_of(scenario, self.accounts), start_tape(scenario, self.accounts)
        self.rows = 1
        self._rng = stream(scenario.seed, PRIVATE_SHOCKS)
        self._drawn = np.zeros((0, scenario.noise_traders.count))

    def trade(self, sides: Floats) -> bool:
        """Trade a step for each row of `sides`. False if the market blew up."""
        first, self.rows = self.rows, self._advance(sides, self.rules, self.accounts)
        self._drawn = self._drawn[len(sides) :]
        return self.rows == first + len(sides)

    def trial_prices(self, sides: Floats) -> Floats:
        """The closes so far, and those that `trade(sides)` would add."""
        if not len(sides):
            return self.tape.price[: self.rows]
        return self.tape.price[: self._advance(sides, *deepcopy((self.rules, self.accounts)))]

    def _advance(self, sides: Floats, rules: RuleState, accounts: Accounts) -> int:
        private, net = self._private_shocks(len(sides)), np.zeros(len(accounts.edges) - 1)
        return advance(self.rows, sides, private, self.parameters, self.shocks, rules, accounts, self.tape, net)

    def _private_shocks(self, steps: int) -> Floats:
        if (missing := steps - len(self._drawn)) > 0:
            self._drawn = np.concatenate([self._drawn, self._rng.standard_normal((missing, self._drawn.shape[1]))])
        return self._drawn[:steps]


def run_market(scenario: Scenario, workers: Workers) -> SimulatedMarket:
    """The `workers` train the models."""
    market, times = _Market(scenario), _weekdays(scenario.steps)
    forecasters, limits = ForecastingTraders(scenario, times), market.accounts.limit.copy()
    most_ahead = min(_MOST_AHEAD, _MOST_TRADER_STEPS_AHEAD // len(limits)) if len(limits) <= _MOST_TRADERS_AHEAD else 0
    guess, blow_up = np.zeros((0, forecasters.models)), None
    while market.rows < scenario.steps and not blow_up:
        forecasters.train(market.tape.price[: market.rows], workers)
        steps = min(forecasters.next_training(market.rows), scenario.steps) - market.rows
        if forecasters.any_trading():
            ahead = min(steps - 1, most_ahead) if forecasters.all_causal() else 0
            sides, guess = _try_ahead(market, forecasters, _extended(guess, ahead))
        else:
            sides = np.zeros((min(steps, _TRADER_STEPS_AT_ONCE // len(limits)), forecasters.models))
        if not market.trade(sides):
            blow_up = BlowUp(market.rows + 1, _cause(scenario, market.accounts, market.tape, market.rows))
        workers.watch("Trading", market.rows, scenario.steps)
    tape = Tape(*(record[: market.rows] for record in market.tape))
    return SimulatedMarket(scenario, times[: market.rows], tape, market.accounts, limits, blow_up)


def _try_ahead(market: _Market, forecasters: ForecastingTraders, guess: Floats) -> tuple[Floats, Floats]:
    """The models' true sides for one step or more, and a better guess at those that follow."""
    prices = market.trial_prices(guess)
    tried = len(prices) - market.rows
    sides = forecasters.sides(prices, tried + 1)
    wrong = np.flatnonzero((sides[:tried] != guess[:tried]).any(axis=1))
    # The sides at the first wrong guess come from true prices too.
    settled = 1 + (wrong[0] if len(wrong) else tried)
    return sides[:settled], sides[settled:]


def _extended(guess: Floats, steps: int) -> Floats:
    """Cut to so many steps, or filled up with its last row."""
    if not len(guess):
        return np.zeros((steps, guess.shape[1]))
    return guess[np.minimum(np.arange(steps), len(guess) - 1)]


def _weekdays(steps: int) -> pd.DatetimeIndex:
    """A long run opens earlier, since a price file's dates must not pass the year 2200."""
    opening = np.datetime64("2000-01-03" if steps <= 50_000 else "1800-01-01")
    return pd.DatetimeIndex(np.busday_offset(opening, np.arange(steps)).astype("datetime64[us]"))


def _cause(scenario: Scenario, accounts: Accounts, tape: Tape, row: int) -> str:
    if not 1 / MOST_GROWTH < tape.fundamental[row] / tape.fundamental[0] < MOST_GROWTH:
        return (
            f"the fundamental has moved by a factor of {MOST_GROWTH:.0e}. "
            "Bring fundamental.drift or fundamental.volatility nearer to zero"
        )
    side = 1 if tape.price[row] > tape.fundamental[row] else -1
    where = f"over {MOST_MISPRICING:g} times" if side > 0 else f"under 1/{MOST_MISPRICING:g} of"
    pushes = side * np.array([orders.sum() for orders in np.split(accounts.order, accounts.edges[1:-1])])
    maker = scenario.market_maker
    pushed = maker.impact * pushes.sum() / sum(group.limit * group.count for group in scenario.groups.values())
    if pushed < -side * (1 - maker.news) * np.log(tape.fundamental[row] / tape.fundamental[row - 1]):
        return f"the price fell behind the news, and would be {where} the fundamental. Raise market_maker.news"
    who = list(scenario.groups)[pushes.argmax()]
    if who == RULE_FOLLOWERS:
        who += f" ({tape.chartists[row] / scenario.rule_followers.count:.0%} of them chartists)"
    return (
        f"{'buying' if side > 0 else 'selling'} by {who} would take the price to {where} the fundamental. "
        "Lower market_maker.impact, or the size of their orders"
    )
