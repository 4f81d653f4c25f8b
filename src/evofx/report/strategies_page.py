"""The page of `judge` on strategies."""

from typing import TYPE_CHECKING

from evofx.report import profit_section, verdict_blocks
from evofx.report.judge_text import selection_sentences, strategies_title
from evofx.report.page import NOTEBOOK_HINT, Page, Section, Table
from evofx.verdict.earnings import Earnings

if TYPE_CHECKING:
    from evofx.verdict.outside.strategies.evaluation import StrategyEvaluation

_COLUMNS = {
    "Sharpe": ("sharpe", "+z.2f"),
    "p alone": ("p_value", "p"),
    "p, allowing for all": ("p_adjusted", "p"),
    "deflated Sharpe": ("deflated_sharpe", ".0%"),
}
_TERMS = {
    "positions": "The positions were traded on these prices. At the break-even cost, the profit would be nil.",
    "pnl": "The returns are taken as given, so they are after costs only if your backtester charged them.",
    "equity": "The account values are taken as given, so they are after costs only if your backtester charged them.",
}
_KEY = (
    "Among many strategies one does well by luck, so the p that allows for them all decides. The deflated Sharpe is "
    "the confidence that a strategy is truly better than the luckiest of so many would be."
)


def page(found: "StrategyEvaluation", earnings: Earnings, command: str) -> Page:
    profit = profit_section.section(earnings, found.panel, "strategy", _judged(found), _TERMS[found.units])
    return _titled(found, profit, [*verdict_blocks.notices(found.notices), verdict_blocks.provenance(command)])


def summary(found: "StrategyEvaluation", earnings: Earnings) -> Page:
    profit = Section("Profit", profit_section.summary(earnings, found.panel, "strategy", _judged(found)))
    return _titled(found, profit, verdict_blocks.notices(found.notices, NOTEBOOK_HINT))


def _judged(found: "StrategyEvaluation") -> str | None:
    return found.verdict.trader or found.verdict.best


def _titled(found: "StrategyEvaluation", profit: Section, ending: list[Section]) -> Page:
    verdict, hidden = found.verdict, found.selection.count - len(found.shown)
    bold = verdict.best if verdict.skill else None
    table = Table.of("strategy", found.scores.loc[found.shown], _COLUMNS, bold=bold)
    more = f"{hidden:,} more are in strategies.csv, and in .scores." if hidden else None
    skill = Section("Skill", [_KEY, table, more, selection_sentences(found)])
    title, _, period = strategies_title(found).rpartition(", ")
    return Page(title, [Section("Verdict", verdict_blocks.verdict(verdict)), profit, skill, *ending], f"From {period}")
