"""The style that all charts share, and traces that stay light however long the series."""

import re
from collections.abc import Sequence
from html import escape
from textwrap import wrap
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from evofx.arrays import Integers
from evofx.report.terminal import paragraph

if TYPE_CHECKING:
    from evofx.verdict.diagnostics import Group

# templates/page.js knows these neutral colours, and replaces them in the dark theme.
INK, SOFT, PALE, RULE, PAPER = "#1c2733", "#4a5663", "#b8c1ca", "#e6eaee", "#ffffff"
GREY, SHADE = "#7b8794", "rgba(123,135,148,0.16)"
# After Okabe and Ito, whose colours stay apart for colour-blind readers.
BLUE, ORANGE, GREEN, SKY, VIOLET = "#0b6bb0", "#d55e00", "#009e73", "#56b4e9", "#6f58b0"
PALETTE = (BLUE, ORANGE, GREEN, "#cc79a7", SKY, "#e69f00", VIOLET, "#8c6d46", "#9bb828", "#d6294f", "#2cc4bc", GREY)
MOST_POINTS = 1200
GUIDE: dict[str, Any] = {"colour": GREY, "width": 1, "line_dash": "dot", "showlegend": False, "hoverinfo": "skip"}
"""The style of a line that only guides the eye."""

HOVER = "%{x}<br>%{fullData.name}: <b>%{y}</b><extra></extra>"

_AXIS = {
    "automargin": True,
    "gridcolor": RULE,
    "zerolinecolor": PALE,
    "exponentformat": "e",
    "ticklabelstandoff": 4,
    "zerolinewidth": 1,
    "title": {"font": {"size": 12}, "standoff": 8},
}
_STYLE = go.layout.Template(
    layout={
        "font": {"family": "system-ui, 'Segoe UI', Helvetica, Arial, sans-serif", "size": 12, "color": SOFT},
        "colorway": PALETTE,
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "margin": {"l": 8, "r": 12, "t": 12, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "traceorder": "normal"},
        "hoverlabel": {"namelength": 40, "bgcolor": PAPER, "font": {"color": INK}},
        "hoverdistance": 40,
        "xaxis": _AXIS | {"showgrid": False, "zeroline": False, "linecolor": RULE, "showline": True},
        "yaxis": _AXIS,
    }
)


def label(text: str) -> str:
    """A user's text for any part of a figure, where Plotly would read tags, %{templates} and $TeX$."""
    return escape(paragraph(text).plain, quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def new_figure(
    *traces: Any, x_title: str = "", y_title: str = "", y_format: str = "", height: int = 320, **layout: Any
) -> go.Figure:
    """`y_format` is a d3 format such as ".0%". Other keywords go to Plotly's layout, and are not escaped."""
    figure = go.Figure(traces, {"template": _STYLE, "height": height})
    x_axis = {"title": label(x_title), "hoverformat": _hover_format(layout.get("xaxis", {}).get("tickformat", ""))}
    y_axis = {"title": label(y_title), "tickformat": y_format, "hoverformat": _hover_format(y_format)}
    return figure.update_layout(xaxis=x_axis, yaxis=y_axis).update_layout(**layout)


def line(name: str, x: ArrayLike, y: ArrayLike, colour: str | None = None, width: float = 1.5, **more: Any) -> Any:
    """A thinned line. Other keywords go to Plotly's Scatter."""
    more.setdefault("hovertemplate", None if "hoverinfo" in more else HOVER)
    kept = thinned(y)
    places, x_format = _axis_values(x, kept)
    style = {"mode": "lines", "line_color": colour, "line_width": width, "xhoverformat": x_format} | more
    return go.Scatter(name=label(name), x=places, y=np.asarray(y, float)[kept], **style)


def band(name: str, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str = SHADE, **more: Any) -> list[Any]:
    """Two traces that shade the space between `low` and `high`."""
    shared: dict[str, Any] = {"hoverinfo": "skip", "legendgroup": label(name)} | more
    return [
        line(name, x, low, width=0, **shared).update(showlegend=False),
        line(name, x, high, width=0, fill="tonexty", fillcolor=colour, **shared),
    ]


def dots(name: str, x: ArrayLike, groups: Sequence["Group"], colour: str | list[str] = BLUE, **more: Any) -> Any:
    """Each group's outcome at its x, with whiskers for its interval."""
    outcomes, low, high = np.array([(each.outcome, each.low, each.high) for each in groups]).reshape(-1, 3).T
    return go.Scatter(
        name=label(name),
        x=x,
        y=outcomes,
        mode="markers",
        marker={"color": colour, "size": 8},
        error_y={"array": high - outcomes, "arrayminus": outcomes - low, "color": PALE, "thickness": 1.5, "width": 0},
        hovertext=[f"{each.steps:,} steps" for each in groups],
        hovertemplate="<b>%{y}</b>, in %{hovertext}<extra></extra>",
        **more,
    )


def against_diagonal(groups: Sequence["Group"], colours: str | list[str], x_title: str, y_title: str) -> go.Figure:
    """What followed each group against what was forecast for it."""
    means = [group.mean for group in groups]
    ends = [means[0], means[-1]] if len(means) > 1 else [groups[0].least, groups[0].most]
    return new_figure(
        line("", ends, ends, **GUIDE),
        dots(y_title, means, groups, colours),
        x_title=x_title,
        y_title=y_title,
        y_format="~%",
        xaxis={"tickformat": "~%", "nticks": 6},
        showlegend=False,
    )


def bars(table: pd.DataFrame, colours: Sequence[str | list[str]], x_title: str, x_format: str = "") -> go.Figure:
    """Level bars: a row of them for each row of the table, top down, and one of the `colours` for each column."""
    names, places = [str(name) for name in table.index], list(range(len(table)))
    shared = {"y": places, "orientation": "h", "hovertext": [*map(label, names)], "hoverinfo": "x+text"}
    return new_figure(
        *(
            go.Bar(name=label(str(name)), x=values.to_numpy(), marker_color=colour, **shared)
            for (name, values), colour in zip(table.items(), colours, strict=True)
        ),
        x_title=x_title,
        height=60 + 30 * (len(colours) > 1) + len(table) * (26 + 6 * len(colours)),
        minreducedheight=20,  # or Plotly would squeeze out the axis of a single bar
        bargap=0.3,
        xaxis={"showgrid": True, "zeroline": True, "tickformat": x_format, "nticks": 5, "tickangle": 0},
        xaxis_fixedrange=True,
        yaxis=named_rows(names) | {"showgrid": False},
    )


def named_rows(names: Sequence[str]) -> dict[str, Any]:
    """An axis on which place i from the top is `names[i]`, cut short where it would crowd out the chart."""
    short = [paragraph(name if len(name) <= 50 else f"{name[:22]}…{name[-22:]}").plain for name in names]
    texts = ["<br>".join(map(label, wrap(re.sub(r" (?=\d)", "\N{NO-BREAK SPACE}", name), 27))) for name in short]
    ticks = {"tickvals": list(range(len(names))), "ticktext": texts}
    return ticks | {"range": [len(names) - 0.5, -0.5], "fixedrange": True, "zeroline": False}


def thinned(values: ArrayLike, most: int = MOST_POINTS) -> Integers:
    """The rows to draw: both ends, and the least and greatest of each stretch, so that no spike is lost."""
    series = np.asarray(values, float)
    if (count := len(series)) <= most:
        return np.arange(count)
    length = -(-count // (most // 2 - 1))
    stretches = np.pad(series, (0, -count % length), mode="edge").reshape(-1, length)
    missing = np.isnan(stretches)
    extremes = [np.where(missing, np.inf, side * stretches).argmin(axis=1) for side in (1, -1)]
    rows = np.add(extremes, length * np.arange(len(stretches)))
    return np.unique(np.append(np.minimum(rows, count - 1), [0, count - 1]))


def place(time: pd.Timestamp) -> str:
    """Where a moment stands on an axis. Plotly has no time zones, so it is shown by its own clock."""
    return time.tz_localize(None).isoformat()


def _axis_values(x: Any, kept: Integers) -> tuple[Any, str | None]:
    """The values, and their format in a hover."""
    values = pd.Index(x)[kept]
    if not isinstance(values, pd.DatetimeIndex):
        return values.to_numpy(), ",.0f" if values.dtype.kind == "i" else None
    clock = values.tz_localize(None)
    unit, form = ("D", "%a %-d %b %Y") if clock.is_normalized else ("s", "%a %-d %b %Y, %H:%M")
    return np.datetime_as_string(clock.to_numpy(), unit).tolist(), form  # type: ignore[call-overload]


def _hover_format(tick_format: str) -> str:
    return ",.3~p" if tick_format.endswith("%") else ",.4~r"
