"""What each model or strategy earned: in words, as a table, as accounts through time and by year."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from evofx.backtest.trading import HOLDING
from evofx.data import Panel
from evofx.data.reading import counted
from evofx.report.charts import HOVER, INK, PALETTE, SHADE, label, line, new_figure, place
from evofx.report.page import Block, Chart, Note, Section, Table
from evofx.report.stamps import day
from evofx.report.terminal import number
from evofx.verdict.earnings import Earnings

_RETURN = "+z,.1%"
_COLUMNS = {
    "return": ("total_return", _RETURN),
    "a year": ("annual_return", _RETURN),
    "worst drawdown": ("max_drawdown", ".1%"),
    "Sharpe": ("sharpe", "+z.2f"),
    "peak": ("peak", ""),
    "trough": ("trough", ""),
    "recovered": ("recovered", ""),
    "break-even, bp": ("break_even_bp", ",.2f"),
    "p": ("profit_p_adjusted", "p"),
}
_MOST_NAMED = 6


def summary(found: Earnings, panel: Panel, noun: str, judged: str | None) -> list[Block]:
    """`noun` is what the contestants are called, and `judged` is the one whose profit the verdict tested."""
    return [_outcome(found, panel, noun, judged), _table(found, noun, judged)]


def section(found: Earnings, panel: Panel, noun: str, judged: str | None, terms: str) -> Section:
    """`terms` says how they were traded."""
    colours = _colours(found)
    years = Table.of("year", found.years, {name: (name, _RETURN) for name in found.years.columns})
    blocks = [*summary(found, panel, noun, judged), Note(terms), _accounts(found, colours)]
    if len(found.years) > 1:
        blocks += [_years(found, judged, colours), Section(f"Every {noun}, year by year", [years], folded=True)]
    return Section("Profit", blocks)


def _outcome(found: Earnings, panel: Panel, noun: str, judged: str | None) -> str:
    rows = dict(found.scores.iterrows())
    holding = f"Buying and holding {_earned(rows[HOLDING])}."
    if (best := found.best) is None:
        return f"No {noun} ever took a position, so none made or lost anything. {holding}"
    leader = rows[best]
    if found.traded == 1:
        sentences = [f"After costs, {best} {_earned(leader)}."]
    elif found.gained:
        gained = f"{found.gained:,} of the {found.traded:,} that traded made money after costs."
        sentences = [gained, f"The best earner, {best}, {_earned(leader)}."]
    else:
        every = f"Every {noun}{' that traded' * bool(found.idle)} lost money after costs."
        sentences = [every, f"Even the least bad, {best}, {_earned(leader)}."]
    sentences.append(_fall(leader, panel))
    if judged != best and judged in rows and (other := rows[judged]).total_return > 0:
        sentences += [f"The verdict judged {judged}, which {_earned(other)}.", _fall(other, panel)]
    if found.idle:
        idle = ", ".join(found.idle) if len(found.idle) <= _MOST_NAMED else counted(len(found.idle), "other")
        sentences.append(f"Left out, because they never took a position: {idle}.")
    return " ".join([*sentences, holding])


def _earned(row: pd.Series) -> str:
    sizes = abs(row.total_return), abs(row.annual_return)
    total, annual = (number(size, ",.1%" if size >= 1e-3 else ".3%") for size in sizes)
    return f"{'made' if row.total_return >= 0 else 'lost'} {total}, or {annual} a year"


def _fall(row: pd.Series, panel: Panel) -> str:
    if not row.max_drawdown:
        return "It never had a drawdown."
    ending = "has not recovered" if pd.isna(row.recovered) else f"had recovered by {panel.label(row.recovered)}"
    return (
        f"Its worst drawdown was {row.max_drawdown:.1%}, from a peak on {panel.label(row.peak)} to a trough on "
        f"{panel.label(row.trough)}, and it {ending}."
    )


def _table(found: Earnings, noun: str, judged: str | None) -> Table:
    dates = found.scores[["peak", "trough", "recovered"]].map(lambda time: "-" if pd.isna(time) else day(time))
    dates.loc[(dates.recovered == "-") & (dates.trough != "-"), "recovered"] = "not yet"
    tags = {judged: "judged by the verdict", found.best: "best earner"} if found.gained and found.traded > 1 else {}
    named = {name: tag for name, tag in tags.items() if name}
    return Table.of(noun, found.scores.assign(**dates), _COLUMNS, bold=found.best if named else None, tags=named)


def _accounts(found: Earnings, colours: Mapping[str, str]) -> Chart:
    """One figure, so that zooming or hiding a line does the same to the returns and to the drawdowns."""
    figure = new_figure(
        y_title="log return" if found.in_logs else "return",
        y_format="" if found.in_logs else ",~%",
        height=560,
        xaxis_anchor="y2",
        yaxis_domain=[0.36, 1],
        yaxis2={"domain": [0, 0.3], "title": "drawdown", "tickformat": "~%", "hoverformat": ".2%"},
    )
    for rank, name in reversed(list(enumerate(found.returns.columns))):  # the best earner is drawn on top
        style = {"legendgroup": str(rank), "legendrank": rank + 1, "line_dash": "dot" if name == HOLDING else None}
        width = 2.2 if name == found.best else 1
        for table, axis in (found.returns, "y"), (found.drawdowns, "y2"):
            figure.add_trace(
                line(name, table.index, table[name], colours[name], width, yaxis=axis, showlegend=axis == "y", **style)
            )
    reading = "Above, what each had earned so far. Below, how far it stood under its own earlier peak."
    if found.best and (worst := found.scores.iloc[0]).max_drawdown:
        stretch = {"x0": place(worst.peak), "x1": place(worst.trough), "y0": 0, "y1": 1, "yref": "paper"}
        figure.add_shape(type="rect", fillcolor=SHADE, line_width=0, layer="below", **stretch)
        reading += f" The thick line is {found.best}, and the shaded stretch is its worst drawdown."
    for names in found.twins:
        reading += f" These earned the same at every step, so one line hides the others: {', '.join(names)}."
    if found.traded > (shown := len(colours) - 1):
        reading += f" Of the {found.traded:,} that traded, {shown} of the best are shown."
    return Chart("Return after costs", figure, reading)


def _years(found: Earnings, judged: str | None, colours: Mapping[str, str]) -> Chart:
    names = [name for name in found.years.columns if name in (found.best, judged, HOLDING)]
    bars = [
        go.Bar(name=label(name), x=found.years.index, y=found.years[name], marker_color=colours[name]) for name in names
    ]
    axis = {"tickformat": "d", "hoverformat": "d", "dtick": 1 + len(found.years) // 7}
    figure = new_figure(*bars, y_format=",~%", height=260, xaxis=axis, showlegend=True)
    reading = "A profit that comes from one or two years may not come again. The first and last years may be partial."
    return Chart("Return by year", figure.update_traces(hovertemplate=HOVER), reading)


def _colours(found: Earnings) -> dict[str, str]:
    return dict(zip(found.returns.columns[:-1], PALETTE, strict=False)) | {HOLDING: INK}
