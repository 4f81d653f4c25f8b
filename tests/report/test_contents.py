"""The report has its parts in order for every kind of run, and its charts agree with the scores."""

import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import evofx
from evofx.verdict import diagnostics
from tests.rates import QUICK, constant, patterned, random_walk

RATE = patterned(strength=0.5).rate
HOURLY = RATE.set_axis(pd.date_range("2024-03-20", periods=len(RATE), freq="h", tz="Europe/London"))
USUAL = ["Verdict", "Contest", "Profit", "Accuracy", "Calibration", "Explanation", "Data", "To repeat it"]


def without(*headings):
    return [heading for heading in USUAL if heading not in headings]


def trace(result, title, name):
    return next(each for each in result.figures[title].data if each.name == name)


RUNS = {
    "plain": (RATE, {"plain": True, "inherit": True, "models": ["binary-elman"]}, USUAL),
    "mean5": (RATE, {"target": "mean5", "models": ["elman"]}, USUAL),
    "volatility": (RATE, {"target": "volatility", "models": ["rbf"]}, without("Profit")),
    "reruns": (RATE, {"reruns": 3, "models": ["mean"]}, [*USUAL[:4], "Reruns on noise", *USUAL[4:]]),
    "benchmark alone": (RATE, {"models": ["no-change"]}, USUAL),
    "constant": (constant(7.8, RATE), {"models": ["rbf"]}, without("Profit", "Accuracy", "Calibration", "Explanation")),
    "short": (RATE[:100], {"train": None, "test": None, "models": ["rbf"]}, USUAL),
    "hourly": (HOURLY, {"models": ["rbf"]}, USUAL),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", RUNS)
def test_each_kind_of_run_has_its_sections_and_an_explanation(kind):
    series, options, headings = RUNS[kind]
    result = evofx.evaluate(series, **QUICK | options)
    assert [section.heading for section in result.report.sections] == headings
    why = result.explain()
    assert json.loads(json.dumps(why.to_dict(), allow_nan=False))["forecast"] == result.to_dict()["forecast"]
    assert max(map(len, repr(why).splitlines())) <= 80
    assert not {"nan", "inf", "None"} & set(repr(why).replace("%", " ").split())


def test_judged_forecasts_have_a_report_but_no_explanation(result):
    judged = evofx.judge(RATE, result.forecasts)
    assert [section.heading for section in judged.report.sections] == without("Explanation")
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
    assert -trace(result, "Drawdown", "ensemble").y.min() == pytest.approx(scores.max_drawdown)
    assert trace(result, "ensemble: error saved", "ensemble").y[-1] == pytest.approx(1 - scores.rmse_ratio**2)


def test_the_calibration_is_that_of_the_exported_ranges(result):
    table = result.forecasts
    held = table.actual.between(table.low, table.high).mean()
    assert diagnostics.calibration(result.walk).overall[0.9] == pytest.approx(held)


def test_a_line_ends_above_the_band_of_luck_just_when_its_model_is_significant():
    rate, rng = random_walk(), np.random.default_rng(1)
    returns = np.log(rate).diff().dropna()
    guesses = {f"{skill:.2f}": skill * returns + rng.normal(0, 0.006, len(returns)) for skill in np.arange(20) / 80}
    judged = evofx.judge(rate, pd.DataFrame(guesses).rename_axis("time") / 10, units="returns")
    ends = pd.DataFrame({name: diagnostics.error_saved(judged, name).iloc[-1] for name in guesses}).T
    significant = judged.scores.p_adjusted[ends.index] < 0.05
    assert 3 < significant.sum() < 17
    assert (ends.saved > ends.high).tolist() == significant.tolist()


def test_a_notebook_gets_the_verdict_and_tables_without_scripts(result):
    for shown in (result, result.explain(), result.report):
        html = shown._repr_html_()
        assert result.verdict.headline[:17] in html
        assert "<table>" in html
        assert "<script" not in html
        assert len(html) < 50_000
