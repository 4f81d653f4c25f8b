"""Statistics and baselines against values computed in R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.tsa.arima.model import ARIMA

from evofx.models.baselines.arima import ArimaFit, estimate_arma
from evofx.models.baselines.macd import macd_lines
from evofx.stats.backtest import performance, positions, sharpe_per_step, trade
from evofx.stats.direction import hit_rate, pesaran_timmermann
from evofx.stats.losses import mae, rmse
from evofx.stats.significance import clark_west, diebold_mariano, holm

ORACLE = Path(__file__).parent / "oracle"
CASES = json.loads((ORACLE / "expected.json").read_text())["cases"]
DATA = pd.read_csv(ORACLE / "inputs.csv", dtype=str).set_index("date").astype(float)
RETURNS = DATA.ret.to_numpy()
each_forecast = pytest.mark.parametrize("name", ["f_ma5", "f_noise", "f_skill"])


def agrees(case, **ours):
    for key, value in ours.items():
        assert value == pytest.approx(CASES[case]["values"][key], rel=CASES[case]["rtol"], abs=0), key


@each_forecast
def test_accuracy_and_direction(name):
    forecast = DATA[name].to_numpy()
    agrees(f"accuracy.{name}", rmse=rmse(RETURNS, forecast), mae=mae(RETURNS, forecast))
    hits, test = hit_rate(RETURNS, forecast), pesaran_timmermann(RETURNS, forecast)
    agrees(f"binomial.{name}", n=hits.calls, hits=hits.rate * hits.calls, ci95=[hits.low, hits.high])
    agrees(f"pt_ties_dropped.{name}", **{"Stat": test.statistic, "p.value": test.p_value})


@each_forecast
def test_comparisons_with_no_change(name):
    forecast = DATA[name].to_numpy()
    tests = {
        "cw_lag0": clark_west(RETURNS, forecast),
        "cw_lag5": clark_west(RETURNS, forecast, lags=5),
        "dm_h1": diebold_mariano(RETURNS**2, (RETURNS - forecast) ** 2),
        "dm_h1_abs": diebold_mariano(abs(RETURNS), abs(RETURNS - forecast)),
    }
    for case, test in tests.items():
        agrees(f"{case}.{name}", statistic=test.statistic, p_greater=test.p_value)


@each_forecast
def test_strategy(name):
    ledger = trade(positions(DATA[name].to_numpy()), RETURNS, cost=0.0)
    earned = performance(ledger, 252)
    agrees(f"sharpe.{name}", annualised=earned.sharpe)
    agrees(f"max_drawdown.{name}", max_drawdown=earned.max_drawdown)
    if f"psr.{name}" in CASES:
        sharpe, error = sharpe_per_step(ledger.net)
        agrees(f"psr.{name}", psr=stats.norm.cdf(sharpe / error))


def test_holm():
    agrees("p_adjust", holm=holm(np.array(CASES["p_adjust"]["values"]["p"])))


def test_macd():
    expected = CASES["macd"]["values"]
    line, signal = macd_lines(DATA.price.to_numpy())
    rows = np.array(expected["row"]) - 1
    np.testing.assert_allclose(line[rows], np.array(expected["macd"], float), rtol=1e-9)
    np.testing.assert_allclose(signal[rows], np.array(expected["signal"], float), rtol=1e-9)
    agrees("macd", rows_macd_above_signal=np.sum(line > signal))


@pytest.mark.parametrize("column", ["arma", "ret"])
def test_arma_forecasts(column):
    given = CASES[f"arima_fixed.{column}"]["values"]
    forecasts = ArimaFit(given["ar1"], given["ma1"], given["mean"]).next_values(DATA[column].to_numpy())
    agrees(f"arima_fixed.{column}", next_forecast=forecasts[np.array(given["rows_seen"]) - 1])


def test_arma_estimates():
    fit = estimate_arma(DATA.arma.to_numpy())
    agrees("arima_fit.arma", ar1=fit.ar, ma1=fit.ma, mean=fit.mean)


def test_arma_likelihood_where_the_roots_cancel():
    fit, model = estimate_arma(100 * RETURNS), ARIMA(100 * RETURNS, order=(1, 0, 1), concentrate_scale=True)
    agrees("arima_fit.ret_percent", loglik=model.loglike([fit.mean, fit.ar, fit.ma]))
