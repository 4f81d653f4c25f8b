"""Runs a scenario from its opening to its last step, or until it blows up."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from evofx.compute.workers import Watcher, unwatched
from evofx.market.desks import Desk, consult
from evofx.market.outcome import BlowUp, Outcome
from evofx.market.scenario import RULE_FOLLOWERS, Scenario
from evofx.market.state import (
    FIRST_FORECASTERS,
    WHIMS,
    Books,
    Tape,
    blank_rules,
    draw_shocks,
    open_books,
    start_tape,
    stream,
    terms_of,
)
from evofx.market.trading import MOST_GROWTH, MOST_MISPRICING, advance

_TRADER_STEPS_AT_ONCE = 2 * 10**6  # between progress reports, and chances to press Ctrl-C


def run_market(scenario: Scenario, watch: Watcher = unwatched) -> Outcome:
    books = open_books(scenario)
    terms, shocks, tape = terms_of(scenario, books), draw_shocks(scenario), start_tape(scenario, books)
    rules, limits, whims = blank_rules(), books.limit.copy(), stream(scenario.seed, WHIMS)
    times = _weekdays(scenario.steps)
    stances = np.split(books.stance, books.edges[FIRST_FORECASTERS:-1])[1:]
    desks = [
        Desk(group, stance, scenario.seed, number)
        for number, (group, stance) in enumerate(zip(scenario.forecasters, stances, strict=True))
        if group.count
    ]
    stride = 1 if desks else _TRADER_STEPS_AT_ONCE // len(books.cash)
    rows, blow_up = 1, None
    with threadpool_limits(1) if desks else nullcontext():
        while rows < scenario.steps and not blow_up:
            consult(desks, times, tape.price[:rows])
            goal = min(rows + stride, scenario.steps)
            drawn = whims.standard_normal((goal - rows, scenario.noise_traders.count))
            rows = advance(rows, drawn, terms, shocks, rules, books, tape)
            if rows < goal:
                blow_up = BlowUp(rows + 1, _cause(scenario, books, tape, rows))
            watch("Trading", rows, scenario.steps)
    return Outcome(scenario, times[:rows], Tape(*(record[:rows] for record in tape)), books, limits, blow_up)


def _weekdays(steps: int) -> pd.DatetimeIndex:
    """A long run opens earlier, since a price file's dates must not pass the year 2200."""
    opening = np.datetime64("2000-01-03" if steps <= 50_000 else "1800-01-01")
    return pd.DatetimeIndex(np.busday_offset(opening, np.arange(steps)).astype("datetime64[us]"))


def _cause(scenario: Scenario, books: Books, tape: Tape, row: int) -> str:
    if not 1 / MOST_GROWTH < tape.fundamental[row] / tape.fundamental[0] < MOST_GROWTH:
        return (
            f"the fundamental has moved by a factor of {MOST_GROWTH:.0e}. "
            "Bring fundamental.drift or fundamental.volatility nearer to zero"
        )
    side = 1 if tape.price[row] > tape.fundamental[row] else -1
    where = f"over {MOST_MISPRICING:g} times" if side > 0 else f"under 1/{MOST_MISPRICING:g} of"
    pushes = side * np.array([orders.sum() for orders in np.split(books.order, books.edges[1:-1])])
    terms = scenario.market_maker
    pushed = terms.impact * pushes.sum() / sum(group.limit * group.count for group in scenario.groups.values())
    if pushed < -side * (1 - terms.news) * np.log(tape.fundamental[row] / tape.fundamental[row - 1]):
        return f"the price fell behind the news, and would be {where} the fundamental. Raise market_maker.news"
    who = list(scenario.groups)[pushes.argmax()]
    if who == RULE_FOLLOWERS:
        who += f" ({tape.chartists[row] / scenario.rule_followers.count:.0%} of them chartists)"
    return (
        f"{'buying' if side > 0 else 'selling'} by {who} would take the price to {where} the fundamental. "
        "Lower market_maker.impact, or the size of their orders"
    )
