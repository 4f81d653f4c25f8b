"""The page that shows a simulated market."""

import numpy as np
from scipy import special

from evofx.arrays import Floats
from evofx.market import SimulatedMarket
from evofx.market.facts import autocorrelation, real_returns
from evofx.market.scenario import MARKET_MAKER
from evofx.report import market_text
from evofx.report.charts import BLUE, GREY, INK, ORANGE, line, new_figure
from evofx.report.page import Block, Chart, Code, Note, Page, Section

_SMOOTHING = 20
_LAGS = range(1, 101)


def market_page(market: SimulatedMarket) -> Page:
    findings = _findings(market) if len(market.returns) else [Section("Prices", market.notices)]
    file: list[Block] = ["Save this as a TOML file to repeat or change the run.", Code(market.scenario.to_toml())]
    sections = [*findings, Section("Scenario", file, folded=True)]
    return Page(market_text.title(market), sections, market_text.extent(market))


def _findings(market: SimulatedMarket) -> list[Section]:
    prices = [*market.notices, market_text.ending(market), _price(market), _returns(market), _shares(market)]
    traders: list[Block] = [
        market_text.groups_table(market),
        Note(market_text.EDGE_NOTE),
        _wealth(market),
        _inventory(market),
    ]
    series = (("this market", market.returns, BLUE), ("EUR/USD", real_returns(), ORANGE))
    facts: list[Block] = [
        "A floating currency's returns have fat tails and little memory, while their sizes cluster. "
        "EUR/USD is the ECB's daily rate since 1999.",
        market_text.facts_table(market),
        _tails(series),
        _clustering(series),
    ]
    return [Section("Prices", prices), Section("Traders", traders), Section("Stylised facts", facts)]


def _steps(market: SimulatedMarket) -> range:
    return range(1, len(market.times) + 1)


def _price(market: SimulatedMarket) -> Chart:
    steps, tape = _steps(market), market.tape
    lines = line("price", steps, tape.price, BLUE, 1.2), line("fundamental", steps, tape.fundamental, INK, 1.2)
    reading = "The gap between the two is the mispricing that fundamentalists trade against."
    return Chart("Price and fundamental", new_figure(*lines, x_title="step", height=360), reading)


def _returns(market: SimulatedMarket) -> Chart:
    moves = line("return", _steps(market)[1:], market.returns, BLUE, 0.7)
    reading = "Every shock is normal and of constant size, so calm and wild stretches are the traders' doing."
    return Chart("Returns", new_figure(moves, x_title="step", y_format=".1~%", height=220), reading)


def _shares(market: SimulatedMarket) -> Chart | None:
    if not market.scenario.rule_followers.count:
        return None
    chartists = market.shares.chartists.rolling(_SMOOTHING, min_periods=1).mean()
    area = line("chartists", _steps(market), chartists, ORANGE, 1, fill="tozeroy")
    figure = new_figure(area, x_title="step", y_format=".0%", height=220, yaxis_range=[0, 1])
    reading = f"The chartists' share of the rule followers, over {_SMOOTHING} steps. The rest are fundamentalists."
    return Chart("Strategy shares", figure, reading)


def _wealth(market: SimulatedMarket) -> Chart:
    wealth = market.wealth.drop(columns=MARKET_MAKER)
    lines = [line(str(name), _steps(market), held / held.iloc[0] - 1) for name, held in wealth.items()]
    figure = new_figure(*lines, x_title="step", y_format=".1~%", height=360, showlegend=True)
    return Chart("Wealth by kind of trader", figure, "Cash plus positions at the close, as a gain on the opening cash.")


def _inventory(market: SimulatedMarket) -> Chart:
    held = line("inventory", _steps(market), -market.tape.position.sum(axis=1) / market.limits.sum(), GREY, 1)
    reading = "It takes the other side of every order. Shown as a share of all the traders' limits."
    return Chart("The market maker's inventory", new_figure(held, x_title="step", y_format=".1~%", height=220), reading)


def _tails(series: tuple[tuple[str, Floats, str], ...]) -> Chart:
    sizes, lines = np.linspace(0, 8, 81), []
    for name, returns, colour in series:
        if returns.std() > 0:
            moves = np.sort(np.abs(returns - returns.mean())) / returns.std()
            beyond = 1 - np.searchsorted(moves, sizes) / len(moves)
            lines.append(line(name, sizes[beyond > 0], beyond[beyond > 0], colour))
    lines.append(line("normal", sizes[:41], 2 * special.ndtr(-sizes[:41]), GREY, line_dash="dot"))
    figure = new_figure(*lines, x_title="deviations", y_format=".3~%", yaxis_type="log", yaxis_dtick=1)
    return Chart("Tails", figure, "The share of returns beyond each size. Above the normal line is fat.", half=True)


def _clustering(series: tuple[tuple[str, Floats, str], ...]) -> Chart:
    lines = []
    for name, returns, colour in series:
        sizes = np.abs(returns)
        lines.append(line(name, _LAGS, [autocorrelation(sizes, lag) for lag in _LAGS], colour))
    reading = "The autocorrelation of absolute returns. In a random walk it is zero."
    return Chart("Clustering", new_figure(*lines, x_title="lag"), reading, half=True)
