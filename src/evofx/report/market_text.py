"""A simulated market in the terminal, and the tables that its page shares."""

from rich.console import RenderableType

from evofx.data.reading import counted
from evofx.market import Outcome
from evofx.market.facts import FACTS
from evofx.market.scenario import MARKET_MAKER
from evofx.report.contest_blocks import NOTEBOOK_HINT
from evofx.report.page import Note, Page, Section, Table
from evofx.report.terminal import heading, number, paragraph, price, stack

EDGE_NOTE = (
    "An edge is the mean profit a step, in basis points of the group's limit, after the spread and its own price "
    "impact; ± is its standard error. On paper is what a backtest at closing prices would show for the same positions."
)


def summary(outcome: Outcome) -> RenderableType:
    return stack(
        heading(f"{title(outcome)}: {extent(outcome)}"),
        paragraph(ending(outcome)),
        facts_table(outcome),
        groups_table(outcome),
        paragraph(EDGE_NOTE, "dim"),
    )


def notebook_page(outcome: Outcome) -> Page:
    sections = [
        Section("Prices", [*outcome.notices, ending(outcome), facts_table(outcome)]),
        Section("Traders", [groups_table(outcome), Note(EDGE_NOTE), NOTEBOOK_HINT]),
    ]
    return Page(title(outcome), sections, extent(outcome))


def title(outcome: Outcome) -> str:
    return f"The {outcome.scenario.name} market"


def extent(outcome: Outcome) -> str:
    traders, steps = counted(len(outcome.books.cash), "trader"), counted(len(outcome.times), "step")
    return f"{traders}, {steps}, seed {outcome.scenario.seed}"


def ending(outcome: Outcome) -> str:
    tape, profit = outcome.tape, outcome.wealth[MARKET_MAKER].iloc[-1]
    gaps = tape.price / tape.fundamental - 1
    return (
        f"The price {'had reached' if outcome.blow_up else 'ended at'} {price(tape.price[-1])}"
        f"{' when the market blew up' * bool(outcome.blow_up)}, against a fundamental of "
        f"{price(tape.fundamental[-1])}. The gap ran from {gaps.min():+.0%} to {gaps.max():+.0%}. The market maker "
        f"{'made' if profit >= 0 else 'lost'} {number(abs(profit) / tape.cash[0].sum(), '.2%')} of the traders' "
        "opening cash."
    )


def facts_table(outcome: Outcome) -> Table:
    forms = {"deviation": ".2%", "kurtosis": ".1f"}
    rows = [
        [words, *(number(value, forms.get(fact, "+.3f")) for value in values)]
        for (fact, words), values in zip(FACTS.items(), outcome.facts.to_numpy(), strict=True)
    ]
    return Table(["", "this market", "EUR/USD"], rows)


def groups_table(outcome: Outcome) -> Table:
    rows = [
        [
            str(name),
            f"{number(1e4 * group.edge, '+.2f')} ± {number(1e4 * group.edge_error, '.2f')}".removesuffix(" ± -"),
            number(1e4 * group.paper_edge, "+.2f"),
            number(group.total_return, "+.1%"),
            number(group.volume_share, ".1%"),
            *(f"{group[column]:,.0f}" for column in ("count", "ruined")),
        ]
        for name, group in outcome.groups.iterrows()
    ]
    return Table(["", "edge, bp", "on paper", "return", "volume", "traders", "ruined"], rows)
