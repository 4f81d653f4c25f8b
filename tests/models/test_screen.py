import numpy as np
import pytest

from evofx.models.committee.sample import Sample, Traits
from evofx.models.committee.screen import Screen
from evofx.models.committee.trials import folds_of
from evofx.stats.smoothing import decayed_sum
from evofx.targets.objective import Objective
from evofx.targets.target import sums_ahead


def first_finding(x, y, overlap=1, counted=None):
    everywhere = np.ones(len(y), bool)
    counted = everywhere if counted is None else counted
    sample = Sample(x.astype(np.float32), Objective(y), Traits.alike(x.shape[1]), counted, ~everywhere, overlap)
    return Screen(sample).findings[0]


@pytest.mark.parametrize(
    ("columns", "rule"),
    [
        ((2,), lambda x: 0.3 * x[:, 2]),
        ((4,), lambda x: 0.4 * np.sin(5 * x[:, 4])),
        ((1, 3), lambda x: 0.3 * x[:, 1] * x[:, 3]),
        ((6, 7, 9), lambda x: 0.3 * x[:, 6] * x[:, 7] * x[:, 9]),
    ],
    ids=["line", "staircase", "product", "three signs"],
)
def test_each_kind_of_shape_is_found_and_fitted(columns, rule):
    rng = np.random.default_rng(0)
    x = np.hstack([rng.normal(size=(3000, 6)), rng.choice([-1.0, 1.0], (3000, 4))])
    found = first_finding(x, rule(x) + rng.normal(size=3000))
    assert found.view.columns == columns
    assert found.belief > 0.99
    assert np.mean((found.shape.output(x[:, columns]) - rule(x)) ** 2) < 0.6 * rule(x).var()


@pytest.mark.parametrize("overlap", [1, 40])
def test_noise_is_seldom_believed_even_where_slow_inputs_meet_overlapping_outcomes(overlap):
    def believed(rng):
        x = np.column_stack([decayed_sum(0.2 * rng.normal(size=1000), 0.98) for _ in range(8)])
        y = sums_ahead(rng.standard_t(5, 1000 + overlap), overlap)[:1000] / np.sqrt(overlap)
        return first_finding(x, y, overlap).belief > 0.5

    assert np.mean([believed(np.random.default_rng(seed)) for seed in range(100)]) <= 0.05


def test_rows_that_do_not_count_teach_nothing():
    rng = np.random.default_rng(0)
    x, y, counted = rng.normal(size=(1000, 3)), rng.normal(size=1000), np.arange(1000) % 4 > 0
    calm, wild = (first_finding(x, each, counted=counted) for each in (y, np.where(counted, y, 3 * x[:, 0])))
    assert calm.log_odds == wild.log_odds < 0


@pytest.mark.parametrize("overlap", [1, 21, 200])
def test_no_fold_trains_on_a_step_that_it_is_judged_on(overlap):
    folds = folds_of(1000, overlap)
    assert (sum(held for held, _ in folds) == 1).all()
    for held, seen in folds:
        assert np.abs(np.flatnonzero(held)[:, None] - np.flatnonzero(seen)).min() == overlap
