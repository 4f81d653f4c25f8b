import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.rates import constant, random_walk

QUICK = "--train 200 --test 150 --evaluations 200"


def test_json_has_the_documented_keys_and_nothing_else_is_printed(evofx):
    run = evofx(f"evaluate prices.csv {QUICK} --json --out results")
    result = json.loads(run.out)
    assert run.status == 0
    assert {"series", "target", "test_steps", "notices", "models", "verdict", "forecast"} <= set(result)
    assert {"skill", "tradable", "best", "p_value", "text"} <= set(result["verdict"])
    assert {"origin", "time", "last", "rate", "low", "high", "level", "p_up"} <= set(result["forecast"])
    assert result["models"]["no-change"]["hit_rate"] is None
    assert json.loads(Path("results/result.json").read_text()) == result
    table = pd.read_csv("results/forecasts.csv")
    assert list(table) == ["origin", "time", "actual", *result["models"], "low", "high"]
    assert len(table) == len(pd.read_csv("results/backtest.csv")) == result["test_steps"]


def test_the_table_fits_80_columns_and_says_how_to_get_the_report(evofx):
    run = evofx(f"evaluate prices.csv {QUICK} --reruns 2")
    assert max(map(len, run.out.splitlines())) <= 80
    assert "Evidence of skill" in run.out
    assert "\x1b" not in run.out
    assert "--out DIR" in run.err


def test_a_saved_model_forecasts_what_training_did(evofx):
    trained = json.loads(evofx(f"train prices.csv {QUICK} --save rate.evofx --json").out)
    assert json.loads(evofx("forecast prices.csv --using rate.evofx --json").out)["forecast"] == trained["forecast"]
    month = json.loads(evofx("forecast prices.csv --using rate.evofx --horizon 21 --level 0.95 --json").out)["forecast"]
    assert month["low"] < trained["forecast"]["low"] < trained["forecast"]["high"] < month["high"]


def test_the_recorded_command_repeats_the_run(evofx):
    from evofx import evaluate

    result = evaluate("prices.csv", models=["rbf"], start="2005-02", evaluations=200, plain=True, cost_pips=2, seed=3)
    assert json.loads(evofx(result.command.removeprefix("evofx ") + " --json").out) == result.to_dict()


def test_a_constant_series_is_an_answer_and_no_error(evofx):
    constant(7.46, random_walk(300)).to_csv("peg.csv")
    run = evofx("evaluate peg.csv --evaluations 100")
    assert run.status == 0
    assert "never moves" in run.out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evaluate EURXYZ", "no rate for XYZ"),
        ("evaluate missing.csv", "There is no file"),
        ("evaluate prices.csv --to 2005-03-01", "at least 100"),
        ("evaluate prices.csv --model lstm", "binary-elman"),
        ("evaluate prices.csv --model uip", "--rates"),
        ("evaluate prices.csv --model garch", "--target volatility"),
        ("evaluate prices.csv --target price", "mean5"),
        ("evaluate prices.csv --train 490", "Lower --train"),
        ("evaluate prices.csv --train ten", "--train"),
        ("evaluate prices.csv --test 0", "--test"),
        ("evaluate prices.csv --hidden 1000000", "--hidden"),
        ("evaluate prices.csv --lags 1000000", "--lags"),
        ("evaluate prices.csv --jobs 0", "--jobs"),
        ("evaluate prices.csv --seed -1", "--seed"),
        ("evaluate prices.csv --cost-bp nan", "--cost-bp"),
        ("evaluate prices.csv --cost-bp 1 --cost-pips 1", "once"),
        ("evaluate prices.csv --target volatility --reruns 9", "flipping signs"),
        ("evaluate prices.csv --out prices.csv", "Cannot write"),
        ("evaluate prices.csv --frobnicate", "--frobnicate"),
        ("forecast prices.csv --level 95", "--level"),
        ("forecast prices.csv --horizon 400", "--horizon"),
        ("forecast prices.csv --using prices.csv", "not an evofx model"),
        ("judge prices.csv prices.csv", "origin"),
        ("reproduce everything", "moving-average"),
    ],
)
def test_bad_input_gets_status_2_and_its_cause(evofx, line, message):
    run = evofx(line)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_help_imports_no_heavy_library():
    code = "import sys, evofx.cli; print({'numpy', 'pandas', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
