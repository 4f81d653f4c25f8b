"""The latest prices, and the fan of rates that may follow them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from evofx.data import Panel
from evofx.report.charts import BLUE, GREEN, INK, ORANGE, band, label, line, new_figure, place
from evofx.report.forecast_text import percent
from evofx.report.page import Chart
from evofx.report.terminal import price
from evofx.verdict.forecast import Forecast

_FEWEST_SHOWN, _HISTORY_PER_STEP = 20, 2
_FILLS = ("rgba(40,130,205,0.14)", "rgba(40,130,205,0.30)", "rgba(40,130,205,0.52)")
_OTHER_LEVELS = (0.5, 0.98)


def fan_chart(panel: Panel, forecasts: Sequence[Forecast], fan: pd.DataFrame, height: int) -> Chart:
    """Every price stands at the time that it is for."""
    last, recent = max(forecasts, key=lambda each: each.horizon), -max(_FEWEST_SHOWN, _HISTORY_PER_STEP * len(fan))
    times = pd.DatetimeIndex(fan.time).insert(0, panel.times[-1]) + panel.delay
    form = f",.{len(price(last.last).partition('.')[2])}f"

    def path(probability: float) -> Any:
        return np.append(last.last, fan[f"{round(probability, 12):.12g}"])

    levels = sorted({last.level, *_OTHER_LEVELS}, reverse=True)
    figure = new_figure(y_format=form, height=height, yaxis_hoverformat=form, margin_r=16 + 8 * len(price(last.high)))
    for level, fill in zip(levels, _FILLS, strict=False):
        figure.add_traces(band(f"{percent(level)} range", times, path(0.5 - level / 2), path(0.5 + level / 2), fill))
    figure.add_trace(line("price", panel.times[recent:] + panel.delay, panel.prices[recent:], INK, legendrank=1))
    figure.add_trace(line("forecast", times, path(0.5), BLUE, 2, legendrank=2))
    for name, side in ("low", -1), ("high", 1):
        end = path(0.5 + side * last.level / 2)
        figure.add_trace(line(f"{name} end of the {percent(last.level)} range", times, end, BLUE, 0, showlegend=False))
    figure.add_traces(_marks(forecasts, times))
    for rate in last.low, last.rate, last.high:
        text = f"<b>{price(rate)}</b>" if rate == last.rate else price(rate)
        shift = 0 if rate == last.rate else 4 * np.sign(rate - last.rate)
        figure.add_annotation(
            x=place(times[-1]), y=rate, text=text, xanchor="left", xshift=7, yshift=shift, showarrow=False
        )
    for rate in {chance.rate for chance in last.chances}:
        figure.add_hline(rate, line={"color": ORANGE, "width": 1, "dash": "dash"}, **_named(price(rate)))
    start = panel.times[recent:][0] + panel.delay
    figure.update_xaxes(range=[place(start), place(times[-1] + (times[-1] - start) / 100)])
    reading = (
        f"The latest prices, then the forecast for {last.due}. The rate should end inside each shaded range that share "
        f"of the time. The figures on the right are the forecast and the ends of its {percent(last.level)} range."
    )
    return Chart("Price and forecast", figure, reading)


def _marks(forecasts: Sequence[Forecast], times: pd.DatetimeIndex) -> list[Any]:
    """Each forecast that was asked for, with its range, and any forward rates."""
    figures = [(each.rate, each.low, each.high, each.forward) for each in forecasts]
    rates, low, high, forwards = np.array(figures, float).T
    dates = times[[each.horizon for each in forecasts]]
    whiskers = {"array": high - rates, "arrayminus": rates - low, "thickness": 1.5, "width": 4}
    marks = [line("forecast", dates, rates, BLUE, mode="markers", marker_size=8, error_y=whiskers, showlegend=False)]
    if not np.isnan(forwards).all():
        marks.append(line("forward", dates, forwards, GREEN, mode="markers", marker={"size": 8, "symbol": "x"}))
    return marks


def _named(text: str) -> dict[str, Any]:
    return {"label": {"text": label(text), "textposition": "start", "yanchor": "bottom", "font": {"color": ORANGE}}}
