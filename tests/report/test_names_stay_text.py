"""File, column and model names that hold HTML, terminal markup or a spreadsheet formula."""

import csv
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from typer.testing import CliRunner

import evofx
from evofx.cli import app
from tests.rates import QUICK, patterned

FILE = "=1+1 <i id=f>[red]f"
COLUMN = "-SUM(1) <img id=c src=x>[bold]\x1b[31m"
MODEL = "@SUM(2) </script><b id=m>[/red]%{x}$y$"
SHOWN = {"file": FILE, "column": COLUMN.replace("\x1b", r"\x1b"), "model": MODEL}


class Named:
    name = MODEL

    def fit(self, window, rng):
        return self

    def predict(self, history):
        return 0.5 * np.append(0, history.returns[:-1]) + 0.5 * history.returns


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.ids, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.ids.add(dict(attributes).get("id"))

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, data = tmp_path_factory.mktemp("names"), patterned(strength=0.5)
    data.rate.rename("close").to_csv(folder / f"{FILE}.csv")
    data[["rate", "index"]].rename(columns={"rate": COLUMN}).to_csv(folder / "wide.csv")
    return folder


@pytest.fixture(scope="module")
def results(folder):
    by_file, by_column = folder / f"{FILE}.csv", evofx.load(folder / "wide.csv", name=COLUMN)
    contest = evofx.evaluate(by_file, models=["rbf", Named()], **QUICK)
    contest.forecasts[["origin", MODEL]].to_csv(folder / "theirs.csv", index=False)
    results = {
        "evaluate": (contest, ["file", "model"]),
        "explain": (evofx.evaluate(by_column, models=["binary-elman"], **QUICK).explain(), ["column"]),
        "judge": (evofx.judge(by_column, folder / "theirs.csv"), ["column", "model"]),
        "screen": (evofx.screen([by_file, by_column], models=[Named()], **QUICK), ["file", "column", "model"]),
        "forecast": (evofx.forecast(by_column, models=["mean"], **QUICK), ["column"]),
        "strategies": (evofx.judge(by_column, folder / "theirs.csv", units="positions"), ["column", "model"]),
    }
    for command, (result, _) in results.items():
        result.save(folder / command)
    return results


@pytest.mark.parametrize("command", ["evaluate", "explain", "judge", "screen", "forecast", "strategies"])
def test_in_the_page_and_the_notebook(results, folder, command):
    result, names = results[command]
    for html in (folder / command / "report.html").read_text(encoding="utf-8"), result._repr_html_():
        parsed = Parsed(html)
        assert parsed.ids.isdisjoint("fcm")
        assert all(SHOWN[name] in parsed.text for name in names)


def test_in_the_charts(results, folder, visit):
    seen = visit(folder / "evaluate" / "report.html", unfolded=True)
    drawn = seen.tab.locator(".chart text").all_text_contents()
    assert MODEL in drawn
    assert f"{FILE} move, lag 1" in drawn
    assert seen.tab.locator("#f, #c, #m").count() == 0
    assert (seen.errors, len(seen.requests)) == ([], 1)


def test_in_the_terminal(results, folder):
    def run(*words):
        ran = CliRunner().invoke(app, list(map(str, words)), env={"COLUMNS": "300"}, catch_exceptions=False)
        assert ran.exit_code == 0
        assert "\x1b" not in ran.output
        return ran.output

    judged = run("judge", f"{folder / 'wide.csv'}#{COLUMN}", folder / "theirs.csv")
    assert SHOWN["column"] in judged
    assert MODEL in judged
    series, model = folder / f"{FILE}.csv", folder / "saved.model"
    evofx.train(series, model, models=["rbf"], **QUICK)
    assert f"{FILE}, lag 1" in run("explain", model, series)


def test_in_every_csv(results, folder):
    files = sorted(folder.glob("*/*.csv"))
    assert {file.stem for file in files} >= {"forecasts", "backtest", "contributions", "screen", "periods"}
    for file in files:
        with file.open(newline="", encoding="utf-8") as stream:
            words = {cell for row in csv.reader(stream) for cell in row if not re.fullmatch(r"-?[\d.]+(e-?\d+)?", cell)}
        assert not [word for word in words if word.startswith(("=", "+", "-", "@"))]
        assert any(name in word for word in words for name in (FILE, COLUMN, MODEL))
