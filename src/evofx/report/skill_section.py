"""Whether the forecasts were better than the benchmark's: overall, by period, and as the evidence built up."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd
import plotly.graph_objects as go

from evofx.models.lineup import ENSEMBLE
from evofx.report import glossary
from evofx.report.charts import (
    BLUE,
    GREY,
    GUIDE,
    ORANGE,
    PALE,
    PAPER,
    against_diagonal,
    band,
    bars,
    dots,
    line,
    new_figure,
)
from evofx.report.contest_text import period_table, rerun_sentences
from evofx.report.page import Block, Chart, Note, Section, Table
from evofx.targets import Target
from evofx.verdict.diagnostics import REALISED, Diagnostics, Group
from evofx.verdict.reruns import Reruns

if TYPE_CHECKING:
    from evofx.verdict.evaluation import Evaluation

_MOST_ROWS = 30


def summary(found: "Evaluation") -> list[Block]:
    contest, verdict = found.contest, found.verdict
    ranked = contest.ranked if verdict.best else contest.contenders
    columns = contest.target.words.scores | {"p alone": ("p_value", "p"), "p, allowing for all": ("p_adjusted", "p")}
    tags = dict.fromkeys(contest.target.benchmarks, "benchmark")
    tags |= {ranked[0]: "strongest evidence"} if verdict.skill else {}
    scores = found.scores.loc[[*ranked[:_MOST_ROWS], *contest.target.benchmarks]]
    text = (
        f"Each model is set against {contest.target.words.benchmarks}, with the strongest evidence first. Among many "
        "models one does well by luck, so the p that allows for them all decides."
    )
    text += f" Only the first {_MOST_ROWS} of the {len(ranked):,} are shown." * (len(ranked) > _MOST_ROWS)
    return [text, Table.of("model", scores, columns, bold=verdict.best if verdict.skill else None, tags=tags)]


def section(found: "Evaluation", figures: Diagnostics) -> Section:
    target = found.contest.target
    known = [Note(f"{name}: {glossary.MODELS[name]}.") for name in found.scores.index if name in glossary.MODELS]
    blocks = [
        *summary(found),
        Section("What each model is", known, folded=True) if found.walk else None,
        *(_error_saved(name, table, target) for name, table in figures.error_saved.items()),
        *(period_table(found, name) for name in figures.error_saved if name in set(found.periods.model)),
        *(by_strength(name, groups, None, target) for name, groups in figures.records.items()),
        None if figures.fits.empty else _fits(figures.fits, target),
    ]
    if found.reruns:
        blocks.append(Section("Reruns on noise", [rerun_sentences(found.reruns), _reruns(found.reruns)]))
    return Section("Skill", blocks)


def volatility(table: pd.DataFrame) -> Chart:
    mode = "lines" if len(table) > 1 else "markers"
    lines = [line(name, table.index, table[name], _colour(name), mode=mode) for name in reversed(table.columns)]
    reading = "The volatility that was forecast and the volatility that came, each averaged over short periods."
    return Chart("Volatility forecast", new_figure(*lines, y_title="volatility per year", y_format="~%"), reading)


def by_strength(name: str, groups: Sequence[Group], alike: Group | None, target: Target) -> Chart | None:
    """The group `alike` is marked as the live forecast's."""
    if not groups:
        return None
    colours, places = [ORANGE if group is alike else BLUE for group in groups], list(range(len(groups)))
    x_title, y_title, lesson = target.words.strength
    if target.directional:
        figure = new_figure(
            dots(y_title, places, groups, colours),
            line("", [-0.5, len(groups) - 0.5], [0.5, 0.5], **GUIDE),
            x_title=x_title,
            y_title=y_title,
            y_format="~%",
            xaxis={"tickvals": places, "ticktext": [f"{group.mean:.2g}" for group in groups]},
        )
    else:
        figure = against_diagonal(groups, colours, x_title, y_title)
    reading = f"Past forecasts from weak to strong, out of sample, with 95% intervals. {lesson}"
    reading += " Orange is the group like the latest forecast." if alike else ""
    return Chart(f"{name}: record by strength", figure.update_layout(showlegend=False, height=260), reading, half=True)


def _error_saved(name: str, table: pd.DataFrame, target: Target) -> Chart:
    figure = new_figure(
        *band("what luck would give", table.index, table.low, table.high),
        line(name, table.index, table.saved, _colour(name)),
        y_title=target.words.saved[0],
        y_format=target.words.saved[1],
    )
    reading = (
        f"The line climbs while {name} errs less than {target.words.benchmark}. With skill it leaves the band, which "
        f"allows for all the models tried. {target.words.luck}"
    )
    return Chart(f"{name}: error saved", figure, reading, half=True)


def _fits(table: pd.DataFrame, target: Target) -> Chart:
    measure, form = target.words.fit
    reading = (
        "Each model's fit to the windows that it learnt from, and to the steps that came next. "
        "A training bar with no test bar to match is noise learnt by heart."
    )
    return Chart("Training fit against test fit", bars(table, [PALE, BLUE], measure, form), reading)


def _reruns(found: Reruns) -> Chart:
    figure = new_figure(
        go.Histogram(name="reruns", x=found.statistics, marker={"color": PALE, "line": {"color": PAPER, "width": 1}}),
        go.Scatter(
            name="real history", x=[found.statistic], y=[0], mode="markers", marker={"color": ORANGE, "size": 13}
        ),
        x_title="the best model's evidence of skill",
        y_title="reruns",
        height=260,
    )
    reading = "The whole training, repeated on histories with random signs. Skill lies to the right of nearly all bars."
    return Chart("The real history among its reruns", figure, reading)


def _colour(name: str) -> str:
    return {REALISED: GREY, ENSEMBLE: BLUE}.get(name, ORANGE)
