"""The report of `evaluate`, `train` and `judge`."""

from typing import TYPE_CHECKING

import pandas as pd

from evofx.evaluation import diagnostics
from evofx.explanation.whole import Explanation
from evofx.report import contest_blocks as blocks
from evofx.report import contest_charts as charts
from evofx.report import explanation_page
from evofx.report.contest_text import rerun_sentences
from evofx.report.page import Page, Section

if TYPE_CHECKING:
    from evofx.evaluation.assessment import Assessment


def page(found: "Assessment", explanation: Explanation | None, command: str) -> Page:
    prices = charts.prices(found.panel, found.forecast) if found.forecast else None
    sections = [
        Section("Verdict", [*blocks.verdict(found.verdict, found.forecast), prices]),
        Section("Contest", blocks.scores(found)),
    ]
    if found.contest.actual.any():  # a rate that never moves leaves nothing to draw
        sections += _evidence(found)
        if explanation:
            sections.append(Section("Explanation", explanation_page.parts(explanation)))
    data = Section("Data", [*found.notices, charts.history(found.panel, found.forecasts.origin.iloc[0])])
    return blocks.page(found, [*sections, data, blocks.provenance(command)])


def _evidence(found: "Assessment") -> list[Section]:
    featured, run, sections = diagnostics.featured(found), found.run, []
    if found.terms:
        profits = diagnostics.profits(found, found.terms)
        sections.append(Section("Profit", charts.profits(profits, featured, found.terms)))

    of_variance = found.contest.of_variance
    accuracy = [charts.error_saved(name, diagnostics.error_saved(found, name), of_variance) for name in featured]
    if run and not (fits := diagnostics.fits(run)).empty:
        accuracy.append(charts.fits(fits, of_variance))
    if of_variance:
        forecasts = {name: found.contest.expected[name] for name in featured}
        accuracy.insert(0, charts.volatility(pd.Index(found.forecasts.time), found.contest.actual, forecasts))
    sections.append(Section("Accuracy", accuracy))

    if found.reruns:
        sections.append(Section("Reruns on noise", [rerun_sentences(found.reruns), charts.reruns(found.reruns)]))

    if run:
        calibration = diagnostics.calibration(run)
        checks = [charts.coverage(calibration), charts.rises(calibration)]
    else:
        records = {
            name: diagnostics.by_strength(found.contest.rows, found.contest.forecasts[name]) for name in featured
        }
        checks = [charts.by_strength(name, groups, None, of_variance) for name, groups in records.items()]
    return [*sections, Section("Calibration", checks)] if any(checks) else sections
