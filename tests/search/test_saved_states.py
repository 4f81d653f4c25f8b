"""States that the first release saved, as its model files hold them."""

from pathlib import Path

import numpy as np
import pytest

from evofx import evolve
from evofx.networks import RBF
from evofx.search import CMA, SEARCHES

X, Y = np.arange(20) % 7 / 4, np.arange(20) % 3 - 1.0


@pytest.mark.parametrize("name", sorted(SEARCHES.keys() - {"mirrored-es"}))
def test_a_released_state_resumes_with_every_value_in_its_place(name):
    """Each is from 70 evaluations of `RBF(1)` on X and Y."""
    with np.load(Path(__file__).with_name("released_states.npz")) as file:
        saved = {key.removeprefix(f"{name}/"): file[key] for key in file if key.startswith(f"{name}/")}
    fit = evolve(RBF(1), SEARCHES[name](), X, Y, evaluations=30, start=saved)
    assert fit.evaluations == 100
    assert fit.loss <= saved["ledger.losses"][0]
    ours = {key for key in saved if not key.startswith("search.optimizer.")}
    assert ours == {key for key in fit.state if not key.startswith("search.optimizer.")}


def test_a_full_covariance_search_of_many_genes_goes_on_from_its_mean(monkeypatch):
    saved = evolve(RBF(1), CMA(step=0.01), X, Y + 5, evaluations=640).state
    monkeypatch.setattr("evofx.search.cma._MOST_GENES_WITH_COVARIANCE", 2)
    fit = evolve(RBF(1), CMA(step=0.01), X[1:], Y[1:] + 5, evaluations=32, start=saved)
    assert fit.loss < 2 < evolve(RBF(1), CMA(step=0.01), X[1:], Y[1:] + 5, evaluations=32).loss
