"""A simulated market in the terminal, and the tables that its page shares."""

from rich.console import RenderableType

from evofx.data.reading import counted
from evofx.market import SimulatedMarket
from evofx.market.facts import FACTS
from evofx.market.scenario import MARKET_MAKER
from evofx.report.page import NOTEBOOK_HINT, Note, Page, Section, Table
from evofx.report.terminal import heading, number, paragraph, price, stack

EDGE_NOTE = (
    "An edge is the mean profit a step, in basis points of the group's limit, after the spread and its own price "
    "impact; ± is its standard error. On paper is what a backtest at closing prices would show for the same positions."
)


def summary(market: SimulatedMarket) -> RenderableType:
    return stack(
        heading(f"{title(market)}: {extent(market)}"),
        paragraph(ending(market)),
        facts_table(market),
        groups_table(market),
        paragraph(EDGE_NOTE, "dim"),
    )


def notebook_page(market: SimulatedMarket) -> Page:
    sections = [
        Section("Prices", [*market.notices, ending(market), facts_table(market)]),
        Section("Traders", [groups_table(market), Note(EDGE_NOTE), NOTEBOOK_HINT]),
    ]
    return Page(title(market), sections, extent(market))


def title(market: SimulatedMarket) -> str:
    return f"The {market.scenario.name} market"


def extent(market: SimulatedMarket) -> str:
    traders, steps = counted(len(market.accounts.cash), "trader"), counted(len(market.times), "step")
    return f"{traders}, {steps}, seed {market.scenario.seed}"


def ending(market: SimulatedMarket) -> str:
    tape, profit = market.tape, market.wealth[MARKET_MAKER].iloc[-1]
    gaps = tape.price / tape.fundamental - 1
    return (
        f"The price {'had reached' if market.blow_up else 'ended at'} {price(tape.price[-1])}"
        f"{' when the market blew up' * bool(market.blow_up)}, against a fundamental of "
        f"{price(tape.fundamental[-1])}. The gap ran from {gaps.min():+.0%} to {gaps.max():+.0%}. The market maker "
        f"{'made' if profit >= 0 else 'lost'} {number(abs(profit) / tape.cash[0].sum(), '.2%')} of the traders' "
        "opening cash."
    )


def facts_table(market: SimulatedMarket) -> Table:
    forms = {"deviation": ".2%", "kurtosis": ".1f"}
    rows = [
        [words, *(number(value, forms.get(fact, "+.3f")) for value in values)]
        for (fact, words), values in zip(FACTS.items(), market.facts.to_numpy(), strict=True)
    ]
    return Table(["", "this market", "EUR/USD"], rows)


def groups_table(market: SimulatedMarket) -> Table:
    rows = [
        [
            str(name),
            f"{number(1e4 * group.edge, '+.2f')} ± {number(1e4 * group.edge_error, '.2f')}".removesuffix(" ± -"),
            number(1e4 * group.paper_edge, "+.2f"),
            number(group.total_return, "+.1%"),
            number(group.volume_share, ".1%"),
            *(f"{group[column]:,.0f}" for column in ("count", "ruined")),
        ]
        for name, group in market.groups.iterrows()
    ]
    return Table(["", "edge, bp", "on paper", "return", "volume", "traders", "ruined"], rows)
