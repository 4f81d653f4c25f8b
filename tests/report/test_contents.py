"""The report has its parts in order for every kind of run, and its charts agree with the scores."""

import json
import re
from html import unescape

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import evofx
from evofx.report.stamps import readable
from evofx.studies.study import Finding, Study
from evofx.verdict import diagnostics
from tests.rates import QUICK, constant, patterned, random_walk

RATE = patterned(strength=0.5).rate
HOURLY = RATE.set_axis(pd.date_range("2024-03-20", periods=len(RATE), freq="h", tz="Europe/London"))
WHY = "What made this forecast"
USUAL = ["Verdict", "Profit", "Skill", "Ranges", WHY, "Data and assumptions", "To repeat it"]


def without(*headings):
    return [heading for heading in USUAL if heading not in headings]


def trace(result, title, name, axis=None):
    return next(each for each in result.figures[title].data if each.name == name and axis in (None, each.yaxis))


def words(html):
    """What a reader sees."""
    return " ".join(unescape(re.sub(r"(?s)<(script|style).*?</\1>|<.*?>", " ", html)).split())


def read(shown):
    return words(shown.report.fragment())


RUNS = {
    "plain": (RATE, {"plain": True, "inherit": True, "models": ["binary-elman"]}, USUAL),
    "mean5": (RATE, {"target": "mean5", "models": ["elman"]}, USUAL),
    "volatility": (RATE, {"target": "volatility", "models": ["rbf"]}, without("Profit")),
    "reruns": (RATE, {"reruns": 3, "models": ["mean"]}, USUAL),
    "benchmark alone": (RATE, {"models": ["no-change"]}, USUAL),
    "constant": (constant(7.8, RATE), {"models": ["rbf"]}, without("Profit", "Ranges", WHY)),
    "short": (RATE[:100], {"train": None, "test": None, "models": ["rbf"]}, USUAL),
    "hourly": (HOURLY, {"models": ["rbf"]}, USUAL),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", RUNS)
def test_each_kind_of_run_has_its_sections_and_an_explanation(kind):
    series, options, headings = RUNS[kind]
    result = evofx.evaluate(series, **QUICK | options)
    assert [section.heading for section in result.report.sections] == headings
    assert not re.search(r"\b(nan|inf|NaT)\b|\d{4}-\d\d-\d\d", read(result))
    why = result.explain()
    assert json.loads(json.dumps(why.to_dict(), allow_nan=False))["forecast"] == result.to_dict()["forecast"]
    assert max(map(len, repr(why).splitlines())) <= 80
    assert not {"nan", "inf", "None"} & set(repr(why).replace("%", " ").split())


def test_judged_forecasts_have_a_report_but_no_explanation(result):
    judged = evofx.judge(RATE, result.forecasts)
    assert [section.heading for section in judged.report.sections] == without(WHY)
    with pytest.raises(evofx.InputError, match="no model to look inside"):
        judged.explain()


def test_every_chart_is_a_figure_with_its_own_title_and_a_sentence(result):
    charts = [chart for section in result.report.sections for chart in section.charts()]
    assert len(result.figures) == len(charts)
    assert all(isinstance(chart.figure, go.Figure) and chart.reading.endswith(".") for chart in charts)
    assert {"binary-elman: the leader's automaton", "elman: how long it remembers"} <= set(result.figures)


def test_the_lines_end_at_the_scores(result):
    scores = result.scores.loc["ensemble"]
    assert trace(result, "Return after costs", "ensemble").y[-1] == pytest.approx(scores.total_return)
    assert trace(result, "Return after costs", "buy-and-hold").y[-1] == pytest.approx(result.holding.total_return)
    assert -trace(result, "Return after costs", "ensemble", "y2").y.min() == pytest.approx(scores.max_drawdown)
    assert trace(result, "ensemble: error saved", "ensemble").y[-1] == pytest.approx(1 - scores.rmse_ratio**2)


def test_the_record_by_tail_is_that_of_the_exported_ranges(result):
    table = result.forecasts
    held = table.actual.between(table.low, table.high).mean()
    below, above = (table.actual < table.low).mean(), (table.actual > table.high).mean()
    assert f"90% range {held:.1%} {below:.1%} {above:.1%} 5% {len(table)}" in read(result)


def test_a_line_ends_above_the_band_of_luck_just_when_its_model_is_significant():
    rate, rng = random_walk(), np.random.default_rng(1)
    returns = np.log(rate).diff().dropna()
    guesses = {f"{skill:.2f}": skill * returns + rng.normal(0, 0.006, len(returns)) for skill in np.arange(20) / 80}
    judged = evofx.judge(rate, pd.DataFrame(guesses).rename_axis("time") / 10, units="returns")
    ends = pd.DataFrame({name: diagnostics.error_saved(judged, name).iloc[-1] for name in guesses}).T
    significant = judged.scores.p_adjusted[ends.index] < 0.05
    assert 3 < significant.sum() < 17
    assert (ends.saved > ends.high).tolist() == significant.tolist()


def test_the_best_earner_is_marked_with_its_worst_drawdown_and_its_years(result):
    best = result.scores.total_return.idxmax()
    worst, text = result.drawdowns.loc[best], read(result)
    fall = f"was {worst.depth:.1%}, from a peak on {worst.peak:%Y-%m-%d} to a trough on {worst.trough:%Y-%m-%d}"
    assert f"The best earner, {best}, made" in text
    assert readable(fall) in text
    assert f"{best} best earner {result.scores.total_return[best]:+.1%}" in text

    earnings, dates = diagnostics.earnings(result), ["peak", "trough", "recovered"]
    names = earnings.scores.index
    assert earnings.scores[dates].astype(str).equals(result.drawdowns.loc[names, dates].astype(str))
    assert np.allclose(earnings.years, result.years.pivot(index="year", columns="model", values="return")[names])


def test_it_says_so_when_everything_lost_money_or_nothing_was_traded():
    options = QUICK | {"models": ["mean", "macd"], "cost_bp": 300}
    losing = read(evofx.evaluate(RATE, plain=True, **options))
    assert "Every model lost money after costs." in losing
    assert "best earner" not in losing
    assert "No model ever took a position" in read(evofx.evaluate(RATE, **options))


def test_volatility_is_headlined_per_step_and_per_year(others):
    ahead = others.volatility.forecast
    top = read(others.volatility).partition("90% range")[0]
    assert f"Volatility per day {ahead.volatility:.3%}" in top
    assert f"Volatility per year {ahead.volatility_per_year:.1%}" in top


def test_warnings_and_doubts_come_before_the_verdict_s_text(result, others):
    assert result.verdict.doubtful
    for shown in result, result.explain(), others.forecast:
        top = read(shown).partition(" out-of-sample ")[0]
        assert f"Take care. {readable(shown.forecast.warnings[0])}" in top
    assert (
        read(result).count(result.verdict.headline) == read(result).count(f"Take care. {result.verdict.headline}") == 1
    )


@pytest.mark.parametrize(("term", "meaning"), [(r"\bp [=<]", "p is the chance"), (" bp", "A bp,"), ("R²", "R² is")])
def test_a_term_is_defined_once_and_close_to_its_first_use(others, term, meaning):
    text = read(others.forecast)
    assert text.count(meaning) == 1
    assert 0 < text.index(meaning) - re.search(term, text).start() < 800


def test_the_fan_passes_through_the_forecasts_and_the_page_has_every_answer(others):
    shown = others.forecast
    for name, field in ("low end of the 90% range", "low"), ("high end of the 90% range", "high"), ("forecast", "rate"):
        line = trace(shown, "Price and forecast", name)
        for ahead in shown.forecasts:
            assert (line.x[ahead.horizon], line.y[ahead.horizon]) == (ahead.due, pytest.approx(getattr(ahead, field)))
    text, last = read(shown), shown.forecasts[-1]
    assert all(f"{rate:.4f}" in text for rate in (last.forward, last.quantiles[0.99], last.chances[0].rate))
    assert f"{last.exposure.value_at_risk:,.0f}" in text
    assert not last.ranges.is_evidence
    assert f"{readable(last.due)} - - - 5% {last.cases}" in text


def test_a_screen_names_what_it_found_and_what_it_could_not_read(others):
    text = read(others.screen)
    assert "Series with skill 1 of 2" in text
    assert "was not screened" in text


def test_the_lines_of_strategies_end_at_their_scores(others):
    shown = others.strategies
    ends = {each.name: each.y[-1] for each in shown.figures["Return after costs"].data if each.yaxis == "y"}
    assert ends == pytest.approx({**shown.scores.total_return, "buy-and-hold": shown.holding.total_return})


def test_stamps_are_rewritten_but_not_in_names():
    stamps = "2024-03-05T13:00:00+00:00 to 2024-03-06T01:30:15-05:00, on 2024-12-01. See eur-2024-03-05, 2024-03-05.csv"
    written = (
        "5 Mar 2024, 13:00 UTC to 6 Mar 2024, 01:30:15 UTC-05:00, on 1 Dec 2024. See eur-2024-03-05, 2024-03-05.csv"
    )
    assert readable(stamps) == written


def test_a_notebook_gets_the_findings_and_tables_without_scripts(result, others):
    table = pd.DataFrame({"share": [0.5]}, ["all"])
    study = Study("small", (Finding("A title", "A claim.", table, "It holds.", {"share": ("share", ".0%")}),))
    judged = result, result.explain(), others.screen, others.strategies, others.volatility
    cases = [(others.forecast, "90% range"), (evofx.describe(RATE), "How it was read"), (study, "all 50% It holds.")]
    for shown, expected in cases + [(each, each.verdict.headline[:17]) for each in judged]:
        html = shown._repr_html_()
        assert expected in words(html)
        assert "<table>" in html
        assert "<script" not in html
        assert len(html) < 50_000
