"""The compiled steps of the market.

Everyone decides on the last close. The forecasters deal first, then the news arrives, then the others deal. In each
round the market maker moves the log price in proportion to the net order, and fills every order at the mean or the
last price of that move, plus or minus half the spread. So no round trip gains from its own impact.
"""

from math import exp, expm1, log, sqrt

import numpy as np

from evofx.arrays import Floats
from evofx.compute.compiling import compiled, inlined
from evofx.market.state import FIRST_FORECASTERS, NOISE, RULES, Books, Rules, Shocks, Tape, Terms

MOST_MISPRICING = 10.0  # as a multiple of the fundamental, either way
MOST_GROWTH = 1e12  # of the fundamental, either way


@compiled
def advance(first: int, whims: Floats, terms: Terms, shocks: Shocks, rules: Rules, books: Books, tape: Tape) -> int:
    """Trade from row `first`, a step for each row of the noise traders' `whims`. Returns the rows then on the tape.

    At a blow-up that is the row at fault. It shows the price that would have been set, and its orders stay unfilled.
    """
    edges, groups, last = books.edges, len(books.edges) - 1, first + len(whims)
    net, per_unit = np.zeros(groups), terms.impact / terms.depth
    for row in range(first, last):
        value_advice, trend_advice = _advise(
            terms, shocks.shared[row], rules, tape.fundamental[row - 1], tape.price[row - 1]
        )
        tape.chartists[row] = _order_by_rule(terms, shocks, row, rules, books, value_advice, trend_advice)
        _order_at_random(terms, shocks.shared[row], whims[row - first], books)
        _order_by_stance(books)
        for group in range(groups):
            net[group], tape.traded[row, group] = _totals(books.order[edges[group] : edges[group + 1]])

        news = terms.drift + terms.volatility * shocks.shared[row, 0]
        early, late = per_unit * net[FIRST_FORECASTERS:].sum(), per_unit * (net[RULES] + net[NOISE])
        change = early + terms.news * news + late
        price = tape.price[row] = tape.price[row - 1] * exp(change)
        fundamental = tape.fundamental[row] = tape.fundamental[row - 1] * exp(news)
        if not (
            _within(price / fundamental, MOST_MISPRICING) and _within(fundamental / tape.fundamental[0], MOST_GROWTH)
        ):
            return row

        early_fill, late_fill = _fill(terms, tape.price[row - 1] * exp(early), early), _fill(terms, price, late)
        for group in range(groups):
            fill = early_fill if group >= FIRST_FORECASTERS else late_fill
            _settle(books, edges[group], edges[group + 1], fill, terms.half_spread, price)
            paid = fill * (net[group] + terms.half_spread * tape.traded[row, group])
            books.maker[0] += paid
            books.maker[1] -= net[group]
            tape.cash[row, group] = tape.cash[row - 1, group] - paid
            tape.position[row, group] = tape.position[row - 1, group] + net[group]
        _learn(terms, rules, change, value_advice, trend_advice)
    return last


@inlined
def _advise(terms: Terms, shared: Floats, rules: Rules, fundamental: float, price: float) -> tuple[float, float]:
    """Each rule's order. Its followers share one mood: private ones would average away, and the fat tails with them."""
    gap = log(fundamental / price)
    value = terms.value_strength * gap if abs(gap) > terms.value_band else 0.0
    return value + terms.value_noise * shared[1], terms.trend_strength * rules.trend[0] + terms.trend_noise * shared[2]


@inlined
def _order_by_rule(
    terms: Terms, shocks: Shocks, row: int, rules: Rules, books: Books, value: float, trend: float
) -> int:
    """Each rule follower picks a rule and orders by it. Returns how many are chartists."""
    lead = terms.intensity * (_score(terms, rules, 0) - _score(terms, rules, 1))
    position, limit, order, eagerness = books.position, books.limit, books.order, books.eagerness
    tastes, chartists = shocks.tastes[shocks.places[row] :], 0
    for trader in range(len(eagerness)):
        charts = tastes[trader] > terms.bias + eagerness[trader] * lead
        wanted = position[trader] + terms.pace * limit[trader] * (trend if charts else value)
        order[trader] = min(max(wanted, -limit[trader]), limit[trader]) - position[trader]
        chartists += charts
    return chartists


@inlined
def _order_at_random(terms: Terms, shared: Floats, whims: Floats, books: Books) -> None:
    members = slice(books.edges[NOISE], books.edges[NOISE + 1])
    position, limit, order = books.position[members], books.limit[members], books.order[members]
    mood, own = sqrt(terms.herding) * shared[3], sqrt(1 - terms.herding)
    for trader in range(len(order)):
        wanted = position[trader] + terms.noise_pace * limit[trader] * (mood + own * whims[trader])
        order[trader] = min(max(wanted, -limit[trader]), limit[trader]) - position[trader]


@inlined
def _order_by_stance(books: Books) -> None:
    for trader in range(books.edges[FIRST_FORECASTERS], books.edges[-1]):
        books.order[trader] = books.stance[trader] * books.limit[trader] - books.position[trader]


@inlined
def _totals(orders: Floats) -> tuple[float, float]:
    net = gross = 0.0
    for trader in range(len(orders)):
        net += orders[trader]
        gross += abs(orders[trader])
    return net, gross


@inlined
def _within(ratio: float, most: float) -> bool:
    return 1 / most < ratio < most


@inlined
def _fill(terms: Terms, last: float, move: float) -> float:
    """The price of a round whose log `move` ends at `last`."""
    return last if terms.fills_last or not move else last * -expm1(-move) / move


@inlined
def _settle(books: Books, first: int, last: int, fill: float, half_spread: float, close: float) -> None:
    """A trader with no wealth left loses its limit, and so closes its position with its next order."""
    cash, position = books.cash[first:last], books.position[first:last]
    limit, order = books.limit[first:last], books.order[first:last]
    for trader in range(len(order)):
        cash[trader] -= fill * (order[trader] + half_spread * abs(order[trader]))
        position[trader] += order[trader]
        limit[trader] = limit[trader] if cash[trader] + position[trader] * close > 0 else 0.0


@inlined
def _score(terms: Terms, rules: Rules, rule: int) -> float:
    variance = rules.mean_square[rule] - rules.mean_profit[rule] ** 2
    return float(rules.mean_profit[rule] - terms.risk_aversion * variance)


@inlined
def _learn(terms: Terms, rules: Rules, change: float, value: float, trend: float) -> None:
    """A rule's profit is what its last order made over the step after it was filled."""
    for rule, advice in enumerate((value, trend)):
        profit = rules.advice[rule] * change
        rules.mean_profit[rule] += (1 - terms.memory) * (profit - rules.mean_profit[rule])
        rules.mean_square[rule] += (1 - terms.memory) * (profit * profit - rules.mean_square[rule])
        rules.advice[rule] = advice
    rules.trend[0] += (1 - terms.trend_memory) * (change - rules.trend[0])
