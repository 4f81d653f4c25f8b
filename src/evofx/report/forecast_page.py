"""The page of `forecast`."""

from collections.abc import Sequence

import pandas as pd

from evofx.data import Panel
from evofx.report import forecast_text as text
from evofx.report import ranges_section, verdict_blocks
from evofx.report.fan_chart import fan_chart
from evofx.report.page import Block, Page, Section, Table
from evofx.report.stamps import readable
from evofx.report.terminal import price
from evofx.verdict.forecast import Forecast

_MOST_OPEN = 4


def page(panel: Panel, forecasts: Sequence[Forecast], fan: pd.DataFrame, notices: Sequence[str]) -> Page:
    first, dates = forecasts[0], [readable(each.due) for each in forecasts]
    top = [
        *verdict_blocks.forecast_tiles(first, panel.step),
        *verdict_blocks.verdict_tiles(first.verdict)[:1],
        *verdict_blocks.alerts([each.verdict for each in forecasts], first.warnings),
        fan_chart(panel, forecasts, fan, height=440),
        _overview(forecasts, dates) if len(forecasts) > 1 else None,
    ]
    headers, rows = text.quantile_table(forecasts)
    quantiles = Table([headers[0], *dates], rows, half=len(forecasts) < 3)
    record = ranges_section.records(f"{text.percent(first.level)} range", dates, [each.ranges for each in forecasts])
    sections = [
        Section("Forecast", top),
        *(_horizon(each, folded=place >= _MOST_OPEN) for place, each in enumerate(forecasts)),
        Section("Chances", ["The chance that the rate ends below each of these levels.", quantiles]),
        Section("Ranges", ["How ranges of the same kind held in the past, out of sample.", *record]),
        *verdict_blocks.notices(notices),
    ]
    return Page(f"{panel.name}: forecast", sections, f"From {price(first.last)} on {first.observed}")


def _overview(forecasts: Sequence[Forecast], dates: list[str]) -> Table:
    """A row a horizon, with whatever was asked."""
    level = text.percent(forecasts[0].level)

    def cells(ahead: Forecast) -> dict[str, str]:
        row = {f"{level} low": price(ahead.low), "forecast": price(ahead.rate), f"{level} high": price(ahead.high)}
        if ahead.volatility_per_year is not None:
            row = {"volatility per year": f"{ahead.volatility_per_year:.1%}"} | row
        if ahead.forward:
            row["forward"] = price(ahead.forward)
        if ahead.exposure:
            row["value at risk"] = f"{ahead.exposure.value_at_risk:,.{0 if abs(ahead.exposure.value) > 1e4 else 2}f}"
        return row | {"skill": verdict_blocks.skill(ahead.verdict)}

    rows = [cells(each) for each in forecasts]
    return Table(["for", *rows[0]], [[date, *row.values()] for date, row in zip(dates, rows, strict=True)])


def _horizon(ahead: Forecast, *, folded: bool) -> Section:
    blocks: list[Block | None] = [
        text.forecast_sentences(ahead),
        *(text.chance_sentence(each, ahead.last) for each in ahead.chances),
        text.exposure_sentences(ahead.exposure) if ahead.exposure else None,
        verdict_blocks.without_doubts(ahead.verdict),
        None if ahead.position is None else text.position_sentence(ahead.position, ahead.verdict),
    ]
    return Section(f"For {readable(ahead.due)}", blocks, folded)
