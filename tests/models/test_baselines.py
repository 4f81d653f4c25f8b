from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from arch import arch_model
from sklearn.linear_model import RidgeCV

import evofx
from evofx.data import align
from evofx.models import build_model
from evofx.models.baselines.linear import ridge
from evofx.options import settings_of
from evofx.targets import tabulate, target_named
from tests.rates import patterned, table_of

DATA = patterned(days=600)


def forecasts(name, table, **options):
    return build_model(name, settings_of(options)).fit(table[:400], np.random.default_rng(0)).predict(table)


def test_no_change_knows_four_fifths_of_the_moving_mean():
    returns = np.log(DATA.rate).diff()
    table = table_of(DATA, "mean5")
    np.testing.assert_allclose(forecasts("no-change", table)[4:], returns.rolling(4).sum()[5:-1] / 5, atol=1e-15)
    np.testing.assert_allclose(table.outcomes[4:], returns.rolling(5).mean()[6:], atol=1e-15)


@pytest.mark.parametrize(("plain", "sign"), [(False, 0), (True, 1)])
def test_a_majority_that_loses_money_is_shrunk_to_nothing_unless_plain(plain, sign):
    table = table_of(DATA)
    table = replace(table, next_returns=np.resize([0.001, 0.001, -0.01], len(table)))
    assert (np.sign(forecasts("majority", table, plain=plain)) == sign).all()


def test_uip_expects_the_higher_paying_currency_to_fall():
    table = table_of(DATA)
    table = replace(table, rate_gap=np.full(len(table), 0.01 - 0.05))
    np.testing.assert_allclose(forecasts("uip", table), -0.04 * (7 / 5) / 360, rtol=0.01)


def test_ridge_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2000, 6))
    y = x[:, 0] * 0.2 + rng.normal(size=2000) + 3
    theirs = RidgeCV(alphas=2000 * np.logspace(-3, 3, 25)).fit(x, y)
    slopes, intercept = ridge(np.array_split(x, 3), y, np.ones(len(y), bool))
    np.testing.assert_allclose([*slopes, intercept], [*theirs.coef_, theirs.intercept_], atol=1e-8)


def test_ewma_is_the_riskmetrics_recursion():
    table = table_of(DATA, "volatility")
    expected = pd.Series(table.returns**2).ewm(alpha=0.06, adjust=False).mean()
    np.testing.assert_allclose(forecasts("ewma", table)[400:], expected[400:], rtol=1e-8)


def test_garch_forecasts_are_those_of_arch():
    table = table_of(patterned("noise", days=600, seed=3), "volatility")
    fitted = arch_model(100 * table.next_returns, mean="zero", rescale=False).fit(last_obs=400, disp="off")
    theirs = fitted.forecast(start=399).variance.to_numpy()[:-1, 0] / 1e4
    np.testing.assert_allclose(forecasts("garch", table)[400:], theirs, rtol=0.02)


def test_garch_ends_its_window_where_arch_does_even_if_it_never_forgets_its_start():
    window = tabulate(align(evofx.load("EURGBP"), []), target_named("volatility"))[2600:3600]
    fit = build_model("garch", settings_of({})).fit(window, None)
    theirs = arch_model(100 * window.next_returns, mean="zero", rescale=False).fit(disp="off").conditional_volatility
    assert fit.alpha < 0.001
    assert fit.predict(window)[-1] == pytest.approx((theirs[-1] / 100) ** 2, rel=0.1)
