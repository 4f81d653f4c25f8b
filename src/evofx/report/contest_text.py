"""Contests, forecasts and screenings as terminal text that fits 80 columns."""

from typing import TYPE_CHECKING

from rich.console import Group, RenderableType

from evofx.report.forecast_text import forecast_block, verdict_block
from evofx.report.page import Table
from evofx.report.stamps import day, readable
from evofx.report.terminal import figures, heading, number, paragraph, stack
from evofx.verdict.reruns import Reruns

if TYPE_CHECKING:
    from evofx.verdict.evaluation import Evaluation
    from evofx.verdict.screen import Screening

_MOST_ROWS = 15


def evaluation(found: "Evaluation") -> RenderableType:
    hidden = len(found.contest.contenders) - _MOST_ROWS
    return stack(
        heading(_title(found)),
        figures(*_score_table(found), bold=found.verdict.best),
        paragraph(f"{hidden:,} more are not shown. Add --out DIR or --json for them all.") if hidden > 0 else None,
        period_table(found, found.verdict.best) if found.verdict.best else None,
        _reruns(found.reruns) if found.reruns else None,
        verdict_block(found.verdict),
        forecast_block(found.forecast) if found.forecast else None,
    )


def screening(found: "Screening") -> RenderableType:
    rows, verdicts, failures = [], [], []
    for row in found.table.to_dict("records"):
        if isinstance(row["error"], str):
            failures.append(paragraph(f"Not screened: {row['series']}. {row['error']}"))
            continue
        verdicts.append(Group(heading(row["series"]), paragraph(row["text"])))
        flags = ", ".join(flag for flag in ("skill", "doubtful", "tradable", "drift", "pegged") if row[flag])
        best = row["best"] if isinstance(row["best"], str) else "-"
        tests = (number(row["rmse_ratio"], ".4f"), number(row["p_value"], "p"), number(row["p_adjusted"], "p"))
        rows.append((row["series"], f"{row['test_steps']:,}", best, *tests, flags))
    table = figures(("series", "steps", "best", "RMSE ratio", "p alone", "p of all", ""), rows)
    return stack(*verdicts, table, Group(*failures) if failures else None, verdict_block(found.verdict))


def _title(found: "Evaluation") -> str:
    first, last = (found.panel.label(found.forecasts.time.iloc[end]) for end in (0, -1))
    return f"{found.series}, {found.contest.target.words.outcome}: {found.test_steps:,} forecasts, {first} to {last}"


def _score_table(found: "Evaluation") -> tuple[list[str], list[list[str]]]:
    """Headers and rows, with buy-and-hold last."""
    columns = found.contest.target.words.scores | {"p": ("p_value", "p"), "corrected": ("p_adjusted", "p")}
    if found.terms:
        columns |= {"Sharpe": ("sharpe", "+z.2f"), "return": ("total_return", "+z,.1%")}
    shown = found.scores.drop(found.contest.ranked[_MOST_ROWS:]) if found.verdict.best else found.scores
    records = shown.to_dict("index") | ({"buy-and-hold": vars(found.holding)} if found.holding else {})
    rows = [
        [str(name), *(number(row[key], form) if key in row else "" for key, form in columns.values())]
        for name, row in records.items()
    ]
    return ["model", *columns], rows


def period_table(found: "Evaluation", model: str) -> Table:
    """The model's scores in each part of the test period."""
    target, periods = found.contest.target, found.periods
    own, benchmark = (periods[periods.model == name] for name in (model, target.benchmarks[-1]))
    written = day if own.start.map(day).is_unique else readable
    columns = {f"{model}, by period": list(own.start.map(written) + " to " + own.end.map(written))}
    for header, (key, form) in target.words.scores.items():
        columns[header] = [number(value, form) for value in own[key]]
        if benchmark[key].nunique() > 1:  # a loss that is no ratio means little alone
            columns[f"{target.words.benchmark}'s"] = [number(value, form) for value in benchmark[key]]
    return Table(list(columns), list(zip(*columns.values(), strict=True)), half=True)


def rerun_sentences(reruns: Reruns) -> str:
    as_good = round(reruns.p_value * (reruns.count + 1)) - 1
    text = f"{as_good} of {reruns.count} did as well as the real history (p = {reruns.p_value:.3f})."
    fits = {name: fit for name, fit in reruns.train_fit.items() if fit > 0}
    if fits:
        name = max(fits, key=fits.__getitem__)
        text += (
            f" The best training fit, {name}'s, explained {fits[name]:.2%} of the variance, "
            f"and {reruns.noise_train_fit[name]:.2%} in pure noise."
        )
    return text


def _reruns(reruns: Reruns) -> RenderableType:
    return Group(heading("Reruns on noise"), paragraph(rerun_sentences(reruns)))
