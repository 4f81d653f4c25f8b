"""The report of `evaluate`, `train` and `judge`."""

from typing import TYPE_CHECKING

import pandas as pd

from evofx.explanation.explanation import Explanation
from evofx.report import contest_blocks as blocks
from evofx.report import contest_charts as charts
from evofx.report import explanation_page
from evofx.report.contest_text import rerun_sentences
from evofx.report.page import Page, Section
from evofx.verdict.diagnostics import Diagnostics

if TYPE_CHECKING:
    from evofx.verdict.evaluation import Evaluation


def page(found: "Evaluation", figures: Diagnostics | None, explanation: Explanation | None, command: str) -> Page:
    prices = charts.prices(found.panel, found.forecast) if found.forecast else None
    sections = [
        Section("Verdict", [*blocks.verdict(found.verdict, found.forecast), prices]),
        Section("Contest", blocks.scores(found)),
    ]
    if figures:
        sections += _evidence(found, figures)
        if explanation:
            sections.append(Section("Explanation", explanation_page.parts(explanation)))
    data = Section("Data", [*found.notices, charts.history(found.panel, found.forecasts.origin.iloc[0])])
    return blocks.page(found, [*sections, data, blocks.provenance(command)])


def _evidence(found: "Evaluation", figures: Diagnostics) -> list[Section]:
    target, sections = found.contest.target, []
    if figures.profits and found.terms:
        sections.append(Section("Profit", charts.profits(figures.profits, figures.featured, found.terms)))

    accuracy = [charts.error_saved(name, table, target) for name, table in figures.error_saved.items()]
    if not figures.fits.empty:
        accuracy.append(charts.fits(figures.fits, target))
    if not target.directional:
        forecasts = {name: found.contest.expected[name] for name in figures.featured}
        accuracy.insert(0, charts.volatility(pd.Index(found.forecasts.time), found.contest.actual, forecasts))
    sections.append(Section("Accuracy", accuracy))

    if found.reruns:
        sections.append(Section("Reruns on noise", [rerun_sentences(found.reruns), charts.reruns(found.reruns)]))

    checks = [charts.by_strength(name, groups, None, target) for name, groups in figures.records.items()]
    if figures.calibration:
        checks += [charts.coverage(figures.calibration), charts.rises(figures.calibration)]
    return [*sections, Section("Calibration", checks)] if any(checks) else sections
