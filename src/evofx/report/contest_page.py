"""The report of `evaluate`, `train`, and `judge` on forecasts."""

from typing import TYPE_CHECKING

import pandas as pd

from evofx.data import Panel
from evofx.explanation.explanation import Explanation
from evofx.report import explanation_page, profit_section, ranges_section, skill_section, verdict_blocks
from evofx.report.charts import GREY, INK, line, new_figure
from evofx.report.fan_chart import fan_chart
from evofx.report.page import NOTEBOOK_HINT, Chart, Page, Section
from evofx.verdict.diagnostics import Diagnostics
from evofx.verdict.earnings import Earnings

if TYPE_CHECKING:
    from evofx.verdict.evaluation import Evaluation

_WIDEST_PLAIN_RANGE = 10


def page(
    found: "Evaluation",
    figures: Diagnostics | None,
    explanation: Explanation | None,
    range_scores: pd.DataFrame | None,
    command: str,
) -> Page:
    sections = [Section("Skill", skill_section.summary(found))]
    if figures:
        evidence = [
            _profit(found, figures.earnings),
            skill_section.section(found, figures),
            figures.calibration and ranges_section.section(figures.calibration),
            None if range_scores is None else ranges_section.judged(range_scores),
            explanation and explanation_page.section(explanation),
        ]
        sections = [section for section in evidence if section]
    lead = _lead(found, figures) if figures else None
    data = verdict_blocks.notices(found.notices, _history(found.panel, found.forecasts.origin.iloc[0]))
    return _titled(found, lead, [*sections, *data, verdict_blocks.provenance(command)])


def summary(found: "Evaluation", earnings: Earnings | None, range_scores: pd.DataFrame | None) -> Page:
    sections = [Section("Skill", skill_section.summary(found))]
    if earnings:
        profit = profit_section.summary(earnings, found.panel, "model", found.verdict.trader)
        sections.insert(0, Section("Profit", profit))
    if range_scores is not None:
        sections.append(ranges_section.judged(range_scores))
    return _titled(found, None, [*sections, *verdict_blocks.notices(found.notices, NOTEBOOK_HINT)])


def _titled(found: "Evaluation", chart: Chart | None, sections: list[Section]) -> Page:
    panel, times = found.panel, found.forecasts.time
    verdict = Section("Verdict", [*verdict_blocks.verdict(found.verdict, found.forecast, panel.step), chart])
    period = f"{found.test_steps:,} forecasts, from {panel.label(times.iloc[0])} to {panel.label(times.iloc[-1])}"
    return Page(verdict_blocks.title(found.series, found.contest.target, panel.step), [verdict, *sections], period)


def _lead(found: "Evaluation", figures: Diagnostics) -> Chart | None:
    if figures.volatility is not None:
        return skill_section.volatility(figures.volatility)
    if found.forecast is None or figures.fan is None:
        return None
    return fan_chart(found.panel, [found.forecast], figures.fan, height=320)


def _profit(found: "Evaluation", earnings: Earnings | None) -> Section | None:
    if not (earnings and (terms := found.terms)):
        return None
    text = (
        f"{terms.rule_text} It is one unit of capital, traded at a cost of {terms.cost_text} and "
        f"{'with' if terms.has_carry else 'without'} interest. At the break-even cost, the profit would be nil."
    )
    return profit_section.section(earnings, found.panel, "model", found.verdict.trader, text)


def _history(panel: Panel, first_origin: pd.Timestamp) -> Chart:
    split = int(panel.times.searchsorted(first_origin))
    figure = new_figure(
        line("before the first forecast", panel.times[: split + 1], panel.prices[: split + 1], GREY, 1.2),
        line("forecast from here", panel.times[split:], panel.prices[split:], INK, 1.2),
        y_title="price",
        height=260,
        yaxis_type="log" if panel.prices.max() > _WIDEST_PLAIN_RANGE * panel.prices.min() else "linear",
        yaxis_hoverformat=",.5r",
    )
    reading = f"All {len(panel.prices):,} prices that were used. A lone spike or a jump may be a fault in the data."
    return Chart("Price history", figure, reading)
