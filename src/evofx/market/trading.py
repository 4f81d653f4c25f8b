"""The compiled steps of the market.

Everyone decides on the last close. The forecasters deal first, then the news arrives, then the others deal. In each
round the market maker moves the log price in proportion to the net order, and fills every order at the mean or the
last price of that move, plus or minus half the spread. So no round trip gains from its own impact.
"""

from math import exp, expm1, log, sqrt

from evofx.arrays import Floats
from evofx.compute.compiling import compiled, inlined
from evofx.market.state import FIRST_FORECASTERS, NOISE, RULES, Accounts, Parameters, RuleState, Shocks, Tape

MOST_MISPRICING = 10.0  # as a multiple of the fundamental, either way
MOST_GROWTH = 1e12  # of the fundamental, either way


@compiled
def advance(
    first: int,
    sides: Floats,
    private: Floats,
    parameters: Parameters,
    shocks: Shocks,
    rules: RuleState,
    accounts: Accounts,
    tape: Tape,
    net: Floats,
) -> int:
    """Trade from row `first`, and return how many rows the tape then has.

    Each step takes a row of `sides` (1, 0 or -1 for each model) and one of the noise traders' `private` shocks.
    A blow-up stops it early. The next row then shows the price that would have been set, and its orders stay unfilled.
    `net` is room for each group's net order.
    """
    edges, groups, last = accounts.edges, len(accounts.edges) - 1, first + len(private)
    per_unit = parameters.impact / parameters.depth
    for row in range(first, last):
        value_advice, trend_advice = _advise(
            parameters, shocks.shared[row], rules, tape.fundamental[row - 1], tape.price[row - 1]
        )
        tape.chartists[row] = _order_by_rule(parameters, shocks, row, rules, accounts, value_advice, trend_advice)
        _order_at_random(parameters, shocks.shared[row], private[row - first], accounts)
        _order_by_side(sides[row - first], accounts)
        for group in range(groups):
            net[group], tape.traded[row, group] = _totals(accounts.order[edges[group] : edges[group + 1]])

        news = parameters.drift + parameters.volatility * shocks.shared[row, 0]
        early, late = per_unit * _totals(net[FIRST_FORECASTERS:])[0], per_unit * (net[RULES] + net[NOISE])
        change = early + parameters.news * news + late
        price = tape.price[row] = tape.price[row - 1] * exp(change)
        fundamental = tape.fundamental[row] = tape.fundamental[row - 1] * exp(news)
        if not (
            _within(price / fundamental, MOST_MISPRICING) and _within(fundamental / tape.fundamental[0], MOST_GROWTH)
        ):
            return row

        early_fill, late_fill = (
            _fill(parameters, tape.price[row - 1] * exp(early), early),
            _fill(parameters, price, late),
        )
        for group in range(groups):
            fill = early_fill if group >= FIRST_FORECASTERS else late_fill
            _settle(accounts, edges[group], edges[group + 1], fill, parameters.half_spread, price)
            paid = fill * (net[group] + parameters.half_spread * tape.traded[row, group])
            accounts.maker[0] += paid
            accounts.maker[1] -= net[group]
            tape.cash[row, group] = tape.cash[row - 1, group] - paid
            tape.position[row, group] = tape.position[row - 1, group] + net[group]
        _learn(parameters, rules, change, value_advice, trend_advice)
    return last


@inlined
def _advise(
    parameters: Parameters, shared: Floats, rules: RuleState, fundamental: float, price: float
) -> tuple[float, float]:
    """Each rule's order. Its followers share one mood: private ones would average away, and the fat tails with them."""
    gap = log(fundamental / price)
    value = parameters.value_strength * gap if abs(gap) > parameters.value_band else 0.0
    return value + parameters.value_noise * shared[1], parameters.trend_strength * rules.trend[
        0
    ] + parameters.trend_noise * shared[2]


@inlined
def _order_by_rule(
    parameters: Parameters, shocks: Shocks, row: int, rules: RuleState, accounts: Accounts, value: float, trend: float
) -> int:
    """Each rule follower picks a rule and orders by it. Returns how many are chartists."""
    lead = parameters.intensity * (_score(parameters, rules, 0) - _score(parameters, rules, 1))
    position, limit, order, eagerness = accounts.position, accounts.limit, accounts.order, accounts.eagerness
    preferences, chartists = shocks.preferences[shocks.offsets[row] :], 0
    for trader in range(len(eagerness)):
        charts = preferences[trader] > parameters.bias + eagerness[trader] * lead
        wanted = position[trader] + parameters.pace * limit[trader] * (trend if charts else value)
        order[trader] = min(max(wanted, -limit[trader]), limit[trader]) - position[trader]
        chartists += charts
    return chartists


@inlined
def _order_at_random(parameters: Parameters, shared: Floats, private: Floats, accounts: Accounts) -> None:
    members = slice(accounts.edges[NOISE], accounts.edges[NOISE + 1])
    position, limit, order = accounts.position[members], accounts.limit[members], accounts.order[members]
    mood, own = sqrt(parameters.herding) * shared[3], sqrt(1 - parameters.herding)
    for trader in range(len(order)):
        wanted = position[trader] + parameters.noise_pace * limit[trader] * (mood + own * private[trader])
        order[trader] = min(max(wanted, -limit[trader]), limit[trader]) - position[trader]


@inlined
def _order_by_side(sides: Floats, accounts: Accounts) -> None:
    for number, model in enumerate(accounts.model):
        trader = accounts.edges[FIRST_FORECASTERS] + number
        accounts.order[trader] = sides[model] * accounts.limit[trader] - accounts.position[trader]


@inlined
def _totals(orders: Floats) -> tuple[float, float]:
    """Net and gross. With NumPy's `sum`, loading the compiled code would import SciPy, for a tenth of a second."""
    net = gross = 0.0
    for trader in range(len(orders)):
        net += orders[trader]
        gross += abs(orders[trader])
    return net, gross


@inlined
def _within(ratio: float, most: float) -> bool:
    return 1 / most < ratio < most


@inlined
def _fill(parameters: Parameters, last: float, move: float) -> float:
    """The price of a round whose log `move` ends at `last`."""
    return last if parameters.fills_last or not move else last * -expm1(-move) / move


@inlined
def _settle(accounts: Accounts, first: int, last: int, fill: float, half_spread: float, close: float) -> None:
    """A trader with no wealth left loses its limit, and so closes its position with its next order."""
    cash, position = accounts.cash[first:last], accounts.position[first:last]
    limit, order = accounts.limit[first:last], accounts.order[first:last]
    for trader in range(len(order)):
        cash[trader] -= fill * (order[trader] + half_spread * abs(order[trader]))
        position[trader] += order[trader]
        limit[trader] = limit[trader] if cash[trader] + position[trader] * close > 0 else 0.0


@inlined
def _score(parameters: Parameters, rules: RuleState, rule: int) -> float:
    variance = rules.mean_square[rule] - rules.mean_profit[rule] ** 2
    return float(rules.mean_profit[rule] - parameters.risk_aversion * variance)


@inlined
def _learn(parameters: Parameters, rules: RuleState, change: float, value: float, trend: float) -> None:
    """A rule's profit is what its last order made over the step after it was filled."""
    for rule, advice in enumerate((value, trend)):
        profit = rules.advice[rule] * change
        rules.mean_profit[rule] += (1 - parameters.memory) * (profit - rules.mean_profit[rule])
        rules.mean_square[rule] += (1 - parameters.memory) * (profit * profit - rules.mean_square[rule])
        rules.advice[rule] = advice
    rules.trend[0] += (1 - parameters.trend_memory) * (change - rules.trend[0])
