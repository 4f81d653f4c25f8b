"""Strategies and ranges made elsewhere, as terminal text that fits 80 columns."""

from math import isnan
from typing import TYPE_CHECKING

import pandas as pd
from rich.console import Group, RenderableType

from evofx.report.terminal import figures, heading, number, paragraph, stack

if TYPE_CHECKING:
    from evofx.verdict.outside.strategies.evaluation import StrategyEvaluation

_STRATEGY_COLUMNS = {
    "Sharpe": ("sharpe", "+z.2f"),
    "a year": ("annual_return", "+z,.1%"),
    "drawdown": ("max_drawdown", ".1%"),
    "p alone": ("p_value", "p"),
    "corrected": ("p_adjusted", "p"),
    "profit p": ("profit_p_adjusted", "p"),
}
_RANGE_COLUMNS = {
    "level": ("level", ".0%"),
    "below": ("below", ".1%"),
    "p": ("p_below", "p"),
    "above": ("above", ".1%"),
    "p ": ("p_above", "p"),
    "pinball, bp": ("pinball_bp", ".2f"),
}
_MOST_NAMED = 4


def strategies(found: "StrategyEvaluation") -> RenderableType:
    hidden = found.selection.count - len(found.shown)
    more = f"{hidden:,} more are not shown. The saved result has them all." if hidden else ""
    choice = selection_sentences(found)
    return stack(
        heading(strategies_title(found)),
        figures(*strategies_table(found), bold=found.verdict.best),
        paragraph(more) if more else None,
        Group(heading("Verdict"), paragraph(found.verdict.text)),
        Group(heading("Picking the best"), paragraph(choice)) if choice else None,
    )


def strategies_title(found: "StrategyEvaluation") -> str:
    first, last = (found.panel.label(found.returns.index[end]) for end in (0, -1))
    count = found.selection.count
    return f"{found.series}: {count:,} strateg{'ies' if count > 1 else 'y'}, {first} to {last}"


def strategies_table(found: "StrategyEvaluation") -> tuple[list[str], list[list[str]]]:
    """Headers and the top rows, with buy-and-hold last."""
    records = found.scores.loc[found.shown].to_dict("index") | {"buy-and-hold": vars(found.holding)}
    rows = [
        [str(name), *(number(row[key], form) if key in row else "" for key, form in _STRATEGY_COLUMNS.values())]
        for name, row in records.items()
    ]
    return ["strategy", *_STRATEGY_COLUMNS], rows


def selection_sentences(found: "StrategyEvaluation") -> str:
    selection, top = found.selection, found.scores.index[0]
    if selection.count < 2 or isnan(selection.deflated_sharpe):
        return ""
    others = [name for name in selection.best_set if name != top]
    named = f" ({', '.join(others)})" if len(others) <= _MOST_NAMED else ""
    sentences = [
        f"{top} has the highest Sharpe ratio, {found.scores.sharpe.iloc[0]:z.2f}.",
        f"{len(others):,} of the other {selection.count - 1:,}{named} cannot be told from it."
        if others
        else "Every other strategy is reliably worse.",
        f"Among strategies that differ as much as these, luck alone would give the best about "
        f"{selection.luck_sharpe:.2f}; the confidence that {top} is truly above that (its deflated Sharpe ratio) is "
        f"{selection.deflated_sharpe:.0%}.",
    ]
    if not isnan(selection.overfitting_probability):
        sentences.append(
            f"The best in one half of the history was below the median in the other half "
            f"{selection.overfitting_probability:.0%} of the time (the probability of backtest overfitting)."
        )
    return " ".join(sentences)


def ranges(scores: pd.DataFrame) -> RenderableType:
    records = scores.assign(pinball_bp=1e4 * scores.pinball).to_dict("records")
    rows = [
        [row["model"], *(number(row[key], form) for key, form in _RANGE_COLUMNS.values()), f"{row['cases']:,}"]
        for row in records
    ]
    note = (
        "A 90% range should leave 5% of the outcomes below it and 5% above, and a small p says that it did not. "
        "A lower pinball loss is better. no-change is a normal range around the last price, sized by recent moves."
    )
    return Group(heading("Ranges"), figures(["model", *_RANGE_COLUMNS, "cases"], rows), paragraph(note))
