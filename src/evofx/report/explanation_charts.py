"""Charts of what a network responds to, and how."""

import pandas as pd
import plotly.graph_objects as go

from evofx.explanation.contributions import STARTING_POINTS
from evofx.explanation.curves import Curve
from evofx.explanation.networks import NetworkExplanation
from evofx.report.charts import BLUE, GREY, ORANGE, SKY, bars, dots, line, new_figure
from evofx.report.explanation_text import parts_of
from evofx.report.page import Chart
from evofx.targets import Target

_MOST_DRIVERS = 7


def drivers(name: str, network: NetworkExplanation) -> Chart:
    shares = pd.DataFrame({"share": {driver.name: driver.share for driver in network.drivers[:_MOST_DRIVERS]}})
    reading = "How much its forecasts change when that one input or past step is swapped for another."
    figure = bars(shares, [BLUE], "share of influence", ".0%")
    return Chart(f"{name}: what moves it", figure, reading, half=True)


def parts(name: str, network: NetworkExplanation, target: Target) -> Chart:
    live, (unit, per_one) = parts_of(network), target.words.part
    shown = live.drop(list(STARTING_POINTS), errors="ignore") * per_one
    figure = bars(shown.to_frame("part"), [[BLUE if value > 0 else ORANGE for value in shown]], unit)
    start = "" if len(shown) == len(live) else f", starting from the {live.index[0]}"
    reading = f"Bars to the right raise this network's forecast, and the others lower it. They add up to it{start}."
    return Chart(f"{name}: this forecast, in parts", figure, reading, half=True)


def fading(name: str, network: NetworkExplanation) -> Chart | None:
    if network.fading is None:
        return None
    figure = new_figure(
        go.Bar(name="response", x=network.fading.index, y=network.fading.to_numpy(), marker_color=BLUE),
        x_title="steps after the input",
        y_title="response",
        y_format=".0%",
        height=260,
    )
    reading = "How much one changed input still moves later forecasts. With no memory there would be one bar, at 0."
    return Chart(f"{name}: how long it remembers", figure, reading, half=True)


def curve(name: str, found: Curve, target: Target) -> Chart:
    figure = new_figure(
        dots("data", [group.mean for group in found.data], found.data, GREY),
        line("effect", found.values, found.effects, BLUE, 2.5),
        line("latest", [found.latest], [found.latest_effect], ORANGE, mode="markers", marker_size=11),
        x_title=found.input,
        y_title=target.words.signal,
        height=260,
    )
    reading = (
        "The line is what this input adds to the forecast. The dots are what followed in training, "
        "net of the other inputs, with 95% intervals."
    )
    if found.unshrunk is not None:
        figure.add_trace(line("leader", found.values, found.unshrunk, SKY, line_dash="dot"))
        reading += " The dotted line is what the best-supported member would add if it were fully believed."
    return Chart(f"{name}: the curve of {found.input}", figure, reading, half=True)
