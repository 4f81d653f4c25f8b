"""Draws an automaton: its states on a ring, and its moves as arrows. Points of the plane are complex numbers."""

from itertools import product
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from evofx.explanation.automaton import symbol_signs
from evofx.explanation.machine import Machine
from evofx.explanation.rules import sign_words
from evofx.report.charts import BLUE, GREEN, INK, ORANGE, PALE, VIOLET, label, new_figure
from evofx.report.page import Chart
from evofx.report.terminal import number
from evofx.targets import Target

Points = NDArray[np.complex128]

MOST_STATES, _MOST_WITH_FIGURES = 16, 10
_COLOURS = (ORANGE, GREEN, VIOLET, BLUE)  # by symbol, from all inputs down to all up
_RADIUS = 0.25
_FILLS = ("rgba(213,94,0,0.14)", "rgba(11,107,176,0.14)")


def automaton(name: str, machine: Machine, target: Target) -> Chart | None:
    """Of the states that the prices reach. None where they are too many to draw."""
    if machine.automaton is None:
        return None
    states, inputs = machine.states.index.tolist(), len(machine.inputs)
    if len(states) > MOST_STATES or 2**inputs > len(_COLOURS):
        return None
    ring, roomy = max(0.7, 0.15 * len(states)), len(states) <= _MOST_WITH_FIGURES
    centres = dict(zip(states, -ring * np.exp(-2j * np.pi * np.arange(len(states)) / len(states)), strict=True))

    figure, words = new_figure(height=220 if len(states) < 3 else 420 if roomy else 480), target.words.calls
    for symbol, signs in enumerate(symbol_signs(inputs)):
        ends = [(state, machine.automaton.moves[state, symbol]) for state in states]
        paths = [_path(centres[start], centres[end], symbol, 2**inputs) for start, end in ends if end in centres]
        legend = ", ".join(sign_words(each)[int(sign > 0)] for each, sign in zip(machine.inputs, signs, strict=True))
        figure.add_traces(_arrows(legend, paths, _COLOURS[symbol * (len(_COLOURS) - 1) // (2**inputs - 1)]))
    for state, row in zip(states, machine.states.to_dict("records"), strict=True):
        centre, up, now = centres[state], row["call"] > 0, state == machine.current
        box = {f"{axis}{end}": at + (2 * end - 1) * _RADIUS for (axis, at), end in product(_xy(centre).items(), (0, 1))}
        outline = {"color": INK if now else PALE, "width": 2.5 if now else 1}
        figure.add_shape(type="circle", fillcolor=_FILLS[up], line=outline, **box)
        tag, record = f"<b>{state + 1}{'▼▲'[up]}</b>", f"{row['visits']:,}<br>{number(row['hit_rate'], '.0%')}"
        words_in = {"text": f"{tag}<br>{record}"} if roomy else {"text": tag, "hovertext": record}
        figure.add_annotation(showarrow=False, font={"size": 10, "color": INK}, **words_in, **_xy(centre))
    hidden = {"visible": False, "fixedrange": True}
    figure.update_layout(xaxis=hidden, yaxis=hidden | {"scaleanchor": "x"})
    reading = (
        f"Each circle is a state: its number and call (▲ {words[1]}, ▼ {words[0]}), "
        f"{'then' if roomy else 'and on hover'} its visits and hit rate in training, which flatters. "
        "The thick ring is the current state. "
        f"An arrow's colour says what it read in {' and in '.join(f'[{each.name}]' for each in machine.inputs)}."
    )
    return Chart(f"{name}: the leader's automaton", figure, reading, half=True)


def _path(start: complex, end: complex, symbol: int, symbols: int) -> Points:
    """From the edge of one circle to the edge of the other. Each symbol bends by its own amount, so none is hidden."""
    along = np.linspace(0, 1, 120)
    if start == end:
        outward = start / abs(start) * np.exp(1j * 2.4 * ((symbol + 0.5) / symbols - 0.5))
        points = start + outward * _RADIUS * (1.15 - 0.45 * np.exp(2j * np.pi * along))
    else:
        across = 1j * (end - start) / abs(end - start)
        bend = across * (0.25 + 0.6 * symbol / symbols) - 0.3 * (start + end)  # inward, to clear the circles between
        points = start + (end - start) * along + bend * along * (1 - along)
    outside: Points = points[(np.abs(points - start) > _RADIUS) & (np.abs(points - end) > _RADIUS * 1.03)]
    return outside


def _arrows(name: str, paths: list[Points], colour: str) -> list[Any]:
    if not paths:
        return []
    points = np.concatenate([np.append(path, complex(np.nan, np.nan)) for path in paths])
    tips, headings = np.array([(path[-1], path[-1] - path[-4]) for path in paths]).T
    heads = {"symbol": "arrow", "size": 11, "color": colour, "angle": (90 - np.angle(headings, deg=True)).tolist()}
    shared = {"name": label(name), "legendgroup": label(name), "hoverinfo": "skip"}
    return [
        go.Scatter(mode="lines", line={"color": colour, "width": 1.5}, **_xy(points.astype(np.complex64)), **shared),
        go.Scatter(mode="markers", marker=heads, showlegend=False, **_xy(tips), **shared),
    ]


def _xy(points: complex | NDArray[Any]) -> dict[str, Any]:
    return {"x": points.real, "y": points.imag}
