"""How often past ranges held, in each tail."""

from collections.abc import Sequence

import pandas as pd

from evofx.report.charts import BLUE, GREY, ORANGE, against_diagonal, line, new_figure
from evofx.report.forecast_text import percent
from evofx.report.page import Block, Chart, Note, Section, Table
from evofx.report.terminal import number
from evofx.stats.ranges import RangeRecord
from evofx.verdict.diagnostics import Calibration

_HEADERS = ("held", "ended below", "ended above", "due on each side", "cases")
_TESTS = ("p, below", "p, above", "p, clusters")
_KEY = (
    "Here a p under 0.05 is bad news: that side was missed more or less often than it should have been, or the misses "
    "came in clusters. Only cases that do not overlap are counted, and no share is given where they are "
    "too few to show anything."
)


def section(found: Calibration) -> Section:
    names = [f"{percent(record.level)} range" for record in found.records]
    text = "Every past forecast had ranges too. An honest 90% range is missed 5% of the time on each side."
    return Section("Ranges", [text, *records("range", names, found.records), _misses(found), _rises(found)])


def judged(scores: pd.DataFrame) -> Section:
    """Of ranges made elsewhere."""
    rows = scores.to_dict("records")
    names = [f"{row['model']}, {percent(row['level'])}" for row in rows]
    found = [RangeRecord(**{key: row[key] for key in RangeRecord.__annotations__}) for row in rows]
    text = "At each level the best range comes first. no-change is a normal range, sized by recent moves."
    return Section("Ranges", [text, *records("range", names, found)])


def records(title: str, names: Sequence[str], found: Sequence[RangeRecord]) -> list[Block]:
    rows = [(name, *_cells(record)) for name, record in zip(names, found, strict=True)]
    return [Table([title, *_HEADERS, *_TESTS, "pinball loss, bp"], rows), Note(_KEY)]


def _cells(record: RangeRecord) -> list[str]:
    form = ".2%" if record.level >= 0.99 else ".1%"
    shares = [format(each, form) for each in (record.coverage, record.below, record.above)]
    shares = shares if record.is_evidence else ["-"] * len(shares)
    tests = [number(each, "p") for each in (record.p_below, record.p_above, record.p_clustered)]
    return [*shares, percent((1 - record.level) / 2), f"{record.cases:,}", *tests, number(1e4 * record.pinball, ",.2f")]


def _misses(found: Calibration) -> Chart | None:
    if len(misses := found.misses) < 2:
        return None
    figure = new_figure(
        *(
            line(f"ended {side}", misses.index, misses[side], colour, mode="lines+markers")
            for side, colour in (("below", ORANGE), ("above", BLUE))
        ),
        y_title="share of forecasts",
        y_format="~%",
        yaxis_rangemode="tozero",
    )
    figure.add_hline((1 - found.level) / 2, line={"color": GREY, "width": 1, "dash": "dot"})
    reading = (
        f"How often the rate ended outside its {percent(found.level)} range, in the period up to each dot. "
        "Honest ranges keep both lines near the dotted one."
    )
    return Chart("Misses on each side", figure, reading, half=True)


def _rises(found: Calibration) -> Chart | None:
    if not found.rises:
        return None
    figure = against_diagonal(found.rises, BLUE, "forecast chance of a rise", "share that rose")
    reading = (
        "Steps grouped by the chance given to a rise, with 95% intervals. "
        "If those chances are honest, the whiskers cross the dotted line."
    )
    return Chart("Chances of a rise", figure, reading, half=True)
