"""Charts of how a network's leader evolved: within its last search, and from window to window."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from evofx.arrays import Floats
from evofx.explanation.networks import NetworkExplanation
from evofx.report.charts import BLUE, ORANGE, PAPER, line, named_rows, new_figure
from evofx.report.page import Chart

_MOST_GENES, _MOST_WINDOWS, _MOST_VIEWS = 60, 200, 8
_DIVERSITY = "Diversity is about 1 for a random population, and 0 once all are alike."
_GENES = "One row a weight: blue is positive and orange negative."


def charts(name: str, network: NetworkExplanation) -> list[Chart]:
    drawn = []
    if search := network.search:
        progress = _loss_and_diversity(search.evaluations, search.loss, search.diversity, "networks tried")
        genes = _genes(search.evaluations, search.genes, "networks tried")
        drawn += [
            Chart(f"{name}: the last search", progress, f"The least loss so far, for the leader. {_DIVERSITY}", True),
            Chart(
                f"{name}: weights in that search", genes, f"{_GENES} A stripe ends where the champion changed.", True
            ),
        ]
    if len(windows := network.windows) > 1:
        progress = _loss_and_diversity(windows.index, windows.loss, windows.diversity, "")
        reading = "Where each window's leading search ended. With no diversity left, a search has stopped exploring."
        drawn += [Chart(f"{name}: window by window", progress, reading, True), _leaders(name, windows)]
    return drawn


def _leaders(name: str, windows: pd.DataFrame) -> Chart:
    """Weights can be compared only between networks on the same inputs."""
    sample = windows.iloc[:: -(-len(windows) // _MOST_WINDOWS)]
    times = pd.DatetimeIndex(sample.index).tz_localize(None)
    if windows.inputs.nunique() == 1:
        reading = f"{_GENES} Long stripes are weights that one window's champion shares with the next."
        return Chart(f"{name}: weights by window", _genes(times, np.stack(list(sample.genes)), ""), reading, True)
    views = sample.inputs.map(" & ".join)
    common = list(views.value_counts().index[:_MOST_VIEWS])
    places = [common.index(view) if view in common else len(common) for view in views]
    marker = {"color": BLUE, "opacity": 0.7, "size": (4 + 10 * np.sqrt(sample.weight / sample.weight.max())).tolist()}
    rows = common + ["others"] * (len(common) in places)
    figure = new_figure(
        line("leader", times, places, mode="markers", marker=marker, hoverinfo="x"),
        yaxis=named_rows(rows),
        height=max(280, 36 * len(rows)),
    )
    reading = "What each window's leader read, with its weight as the size. A lasting pattern is a row of large dots."
    return Chart(f"{name}: inputs by window", figure, reading, True)


def _loss_and_diversity(x: Any, loss: ArrayLike, diversity: ArrayLike, x_title: str) -> go.Figure:
    mode = "lines" if len(x) > 1 else "markers"
    return new_figure(
        line("loss (left)", x, loss, BLUE, 2, mode=mode),
        line("diversity (right)", x, diversity, ORANGE, 1.2, mode=mode, yaxis="y2"),
        x_title=x_title,
        height=280,
        yaxis2={"overlaying": "y", "side": "right", "showgrid": False, "rangemode": "tozero", "tickmode": "auto"},
    )


def _genes(x: ArrayLike, genes: Floats, x_title: str) -> go.Figure:
    """`genes` has a row for each x. A few huge weights must not bleach the rest."""
    shown = genes[:, :_MOST_GENES].T.astype(np.float32)
    limit = float(np.quantile(np.abs(shown), 0.95)) or 1.0
    colours = {"colorscale": [[0, ORANGE], [0.5, PAPER], [1, BLUE]], "zmin": -limit, "zmax": limit}
    return new_figure(
        go.Heatmap(name="weight", x=x, y0=1, z=shown, colorbar={"thickness": 10, "outlinewidth": 0}, **colours),
        x_title=x_title,
        y_title="weight" if len(shown) == genes.shape[1] else f"first {len(shown)} of {genes.shape[1]:,} weights",
        yaxis={"showgrid": False, "zeroline": False},
        height=280,
    )
