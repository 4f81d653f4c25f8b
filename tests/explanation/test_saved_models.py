import json
import shlex

import pandas as pd
import pytest
from typer.testing import CliRunner

import evofx
from evofx.cli import app
from evofx.models import NETWORKS
from tests.rates import QUICK, patterned

RATE = patterned(days=800, strength=0.5).rate


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "my model"
    return path, evofx.train(RATE[:480], path, models=NETWORKS, **QUICK)


def test_a_saved_model_is_explained_as_its_training_was(saved):
    path, trained = saved
    loaded, fresh = evofx.explain(path, RATE[:480]), trained.explain()
    assert repr(loaded).split("Notice:")[0] == repr(fresh).split("Notice:")[0]
    pd.testing.assert_frame_equal(loaded.contributions, fresh.contributions)


def test_newer_prices_explain_the_newer_forecast_and_leave_earlier_parts_alone(saved):
    path, trained = saved
    later = evofx.explain(path, RATE)
    assert later.forecast == evofx.forecast(RATE, using=path).forecast
    assert any("last fitted" in notice for notice in later.notices)
    for name, network in later.networks.items():
        before = trained.explain().networks[name].contributions
        after = network.contributions.loc[before.index, before.columns]
        pd.testing.assert_frame_equal(after, before, rtol=0, atol=1e-7)
        assert network.contributions.iloc[-1].sum() == pytest.approx(network.forecast, abs=1e-8)


def test_the_command_prints_plain_text_or_json_and_records_how_to_repeat_it(saved, tmp_path):
    def run(*words):
        return CliRunner().invoke(app, list(map(str, words)), env={"COLUMNS": "80"}, catch_exceptions=False)

    RATE.to_csv(prices := tmp_path / "prices.csv")
    printed = run("explain", saved[0], prices)
    assert max(map(len, printed.stdout.splitlines())) <= 80
    assert "\x1b" not in printed.stdout
    assert "--out" in printed.stderr

    expected = evofx.explain(saved[0], prices, end="2007-06-01")
    repeated = run(*shlex.split(expected.command)[1:], "--json", "--out", tmp_path / "why")
    assert json.loads(repeated.stdout) == expected.to_dict()
    assert {file.name for file in tmp_path.glob("why/[!.]*")} == {"result.json", "report.html", "contributions.csv"}
