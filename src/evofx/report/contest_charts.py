"""The charts of a contest, each with the sentence that says how to read it."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from evofx.arrays import Floats
from evofx.backtest.trading import HOLDING, TradingTerms
from evofx.data import Panel
from evofx.models.lineup import ENSEMBLE
from evofx.report.charts import BLUE, GREEN, GREY, INK, ORANGE, PALE, band, bars, dots, line, new_figure
from evofx.report.page import Chart
from evofx.targets import Target
from evofx.verdict.diagnostics import Calibration, Group, Profits
from evofx.verdict.forecast import Forecast
from evofx.verdict.reruns import Reruns

_RECENT = 60
_WIDEST_PLAIN_RANGE = 10
_FAINT_LINE = "#d3d9df"
_GUIDE: dict[str, Any] = {"colour": GREY, "width": 1, "line_dash": "dot", "showlegend": False, "hoverinfo": "skip"}


def prices(panel: Panel, ahead: Forecast) -> Chart:
    step = pd.DatetimeIndex([panel.times[-1], panel.time_after(ahead.horizon)])
    whiskers = {"array": [ahead.high - ahead.rate], "arrayminus": [ahead.rate - ahead.low], "thickness": 2, "width": 5}
    figure = new_figure(
        line(panel.name, panel.times[-_RECENT:], panel.prices[-_RECENT:], INK),
        line("", step, [ahead.last, ahead.rate], **_GUIDE),
        line("forecast", step[1:], [ahead.rate], BLUE, mode="markers", marker_size=9, error_y=whiskers),
        height=220,
        showlegend=False,
    )
    reading = f"The latest prices, then the ensemble's forecast as a dot, with its {100 * ahead.level:g}% range."
    return Chart("Price and forecast", figure, reading)


def history(panel: Panel, first_origin: pd.Timestamp) -> Chart:
    split = int(panel.times.searchsorted(first_origin))
    figure = new_figure(
        line("before the first forecast", panel.times[: split + 1], panel.prices[: split + 1], GREY, 1.2),
        line("forecast from here", panel.times[split:], panel.prices[split:], INK, 1.2),
        y_title="price",
        height=260,
        yaxis_type="log" if panel.prices.max() > _WIDEST_PLAIN_RANGE * panel.prices.min() else "linear",
    )
    reading = f"All {len(panel.prices):,} prices, as they were read. A lone spike or a jump may be a fault in the data."
    return Chart("Price history", figure, reading)


def volatility(times: pd.Index, squares: Floats, forecasts: Mapping[str, Floats]) -> Chart:
    figure = new_figure(
        line("size of move", times, np.sqrt(squares), _FAINT_LINE, 1),
        *(line(name, times, np.sqrt(variances), _colour(name)) for name, variances in forecasts.items()),
        y_format="~%",
    )
    reading = "Each step's move, up or down, and the deviation forecast for it, which should swell with the moves."
    return Chart("Volatility forecast", figure, reading)


def profits(found: Profits, featured: Sequence[str], terms: TradingTerms) -> list[Chart]:
    def lines(table: pd.DataFrame, width: float, **more: Any) -> list[Any]:
        return [line(name, table.index, table[name], _colour(name), width, **more) for name in (HOLDING, *featured)]

    returns = found.returns
    others = [name for name in returns.columns if name not in (HOLDING, *featured)]
    figure = new_figure(
        *(line(name, returns.index, returns[name], _FAINT_LINE, 1, showlegend=False) for name in others),
        *lines(returns, 1.6),
        y_title="log return" if found.in_logs else "",
        y_format="" if found.in_logs else ",~%",
    )
    reading = (
        f"{terms.rule_text} Each is one unit, at a cost of {terms.cost_text} and "
        f"{'with' if terms.has_carry else 'without'} interest, against buying and holding."
    )
    for under, over in pairwise((HOLDING, *featured)):
        if np.allclose(returns[under], returns[over], rtol=0, atol=1e-9):
            reading += f" The line of {under} lies under that of {over}."
    if others:
        reading += " The pale lines are other models: among many, one can end well by luck."
    falls = new_figure(*lines(found.drawdowns, 1.2), y_format="~%", height=190, showlegend=False)
    return [
        Chart("Return after costs", figure, reading),
        Chart("Drawdown", falls, "How far each of the lines above stood below its own earlier peak."),
    ]


def error_saved(name: str, table: pd.DataFrame, target: Target) -> Chart:
    figure = new_figure(
        *band("what luck would give", table.index, table.low, table.high),
        line(name, table.index, table.saved, _colour(name)),
        y_title=target.words.saved[0],
        y_format=target.words.saved[1],
    )
    reading = f"The line climbs while {name} errs less than {target.words.benchmark}. "
    reading += "Skill needs it to end above the band, which allows for all the models tried."
    if target.directional:
        reading += " The band sinks because a blind guess adds error."
    return Chart(f"{name}: error saved", figure, reading, half=True)


def fits(table: pd.DataFrame, target: Target) -> Chart:
    measure, form = target.words.fit
    reading = (
        "Each model's fit to the windows that it learnt from, and to the steps that came next. "
        "A training bar with no test bar to match is noise learnt by heart."
    )
    return Chart("Training fit against test fit", bars(table, [PALE, BLUE], measure, form), reading)


def reruns(found: Reruns) -> Chart:
    figure = new_figure(
        go.Histogram(name="reruns", x=found.statistics, marker={"color": PALE, "line": {"color": "white", "width": 1}}),
        go.Scatter(
            name="real history", x=[found.statistic], y=[0], mode="markers", marker={"color": ORANGE, "size": 13}
        ),
        x_title="the best model's Clark-West statistic",
        y_title="reruns",
        height=260,
    )
    reading = "The whole training, repeated on histories with random signs. Skill lies to the right of nearly all bars."
    return Chart("The real history among its reruns", figure, reading)


def coverage(found: Calibration) -> Chart:
    figure = new_figure(y_title="share that held", y_format=".0%")
    for (level, overall), colour in zip(found.overall.items(), (GREEN, BLUE, ORANGE), strict=True):
        held = found.stretches[level]
        figure.add_trace(line(f"{level:.0%} (held {overall:.1%})", held.index, held, colour, mode="lines+markers"))
        figure.add_hline(level, line={"color": colour, "width": 1, "dash": "dot"})
    if len(found.stretches) == 1:
        figure.update_xaxes(type="category")
    reading = (
        "How often the price stayed inside ranges of three widths, period by period; the legend has the whole record. "
        "Honest ranges keep near their dotted lines."
    )
    return Chart("Ranges that held", figure, reading, half=True)


def rises(found: Calibration) -> Chart | None:
    if not found.rises:
        return None
    figure = _against_diagonal(found.rises, BLUE, "forecast chance of a rise", "share that rose")
    reading = (
        "Steps grouped by the chance given to a rise, with 95% intervals. "
        "If those chances are honest, the whiskers cross the dotted line."
    )
    return Chart("Chances of a rise", figure, reading, half=True)


def by_strength(name: str, groups: Sequence[Group], alike: Group | None, target: Target) -> Chart | None:
    """The group `alike` is marked as the live forecast's."""
    if not groups:
        return None
    colours = [ORANGE if group is alike else BLUE for group in groups]
    if not target.directional:
        figure = _against_diagonal(groups, colours, "deviation forecast", "deviation that followed")
        lesson = "Sound forecasts lie on the dotted line."
    else:
        places = list(range(len(groups)))
        figure = new_figure(
            dots("signs right", places, groups, colours),
            line("", [-0.5, len(groups) - 0.5], [0.5, 0.5], **_GUIDE),
            x_title="size of forecast, in usual moves",
            y_title="signs right",
            y_format="~%",
            xaxis={"tickvals": places, "ticktext": [f"{group.mean:.2g}" for group in groups]},
        )
        lesson = "With skill, they rise to the right, clear of the dotted 50%."
    reading = f"Past forecasts from weak to strong, out of sample, with 95% intervals. {lesson}"
    reading += " Orange is the group like the latest forecast." if alike else ""
    return Chart(f"{name}: record by strength", figure.update_layout(showlegend=False, height=260), reading, half=True)


def _against_diagonal(groups: Sequence[Group], colours: str | list[str], x_title: str, y_title: str) -> go.Figure:
    means = [group.mean for group in groups]
    ends = [means[0], means[-1]] if len(means) > 1 else [groups[0].least, groups[0].most]
    return new_figure(
        line("", ends, ends, **_GUIDE),
        dots(y_title, means, groups, colours),
        x_title=x_title,
        y_title=y_title,
        y_format="~%",
        xaxis={"tickformat": "~%", "nticks": 6},
        showlegend=False,
    )


def _colour(name: str) -> str:
    return {HOLDING: INK, ENSEMBLE: BLUE}.get(name, ORANGE)
