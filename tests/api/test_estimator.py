import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from evofx import EvolvedRegressor

RNG = np.random.default_rng(0)
X, NOISE = RNG.normal(size=(1500, 6)), RNG.normal(size=1500)


@parametrize_with_checks([EvolvedRegressor()])
def test_scikit_learn_accepts_it(estimator, check):
    check(estimator)


def test_a_grid_search_over_a_pipeline_finds_the_network_that_can_multiply():
    pipeline = make_pipeline(RobustScaler(), EvolvedRegressor(random_state=0))
    search = GridSearchCV(pipeline, {"evolvedregressor__network": ["rbf", "elman"]}, cv=2)
    search.fit(X, X[:, 1] * X[:, 4] + NOISE)
    assert search.best_params_ == {"evolvedregressor__network": "elman"}
    assert search.best_score_ > 0.25


@pytest.mark.parametrize("network", ["rbf", "elman", "binary-elman"])
def test_noise_is_predicted_at_about_its_mean(network):
    predictions = EvolvedRegressor(network, random_state=0).fit(X[:1000], 5 + NOISE[:1000]).predict(X[1000:])
    assert np.mean((predictions - 5) ** 2) < 0.01


def test_a_recurrent_network_remembers_earlier_rows():
    signal = np.sign(X[:, 0] * np.roll(X[:, 0], 1))
    fitted = EvolvedRegressor("binary-elman", random_state=0).fit(X[:1000], (signal + NOISE)[:1000])
    assert fitted.score(X[1000:], signal[1000:]) > 0.8
