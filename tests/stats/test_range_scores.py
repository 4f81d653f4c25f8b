import math

import numpy as np
import pytest
from scipy import stats

from evofx.stats.ranges import christoffersen, independent_cases, kupiec, pinball, score_ranges


def test_pinball_charges_each_side_by_its_probability():
    assert pinball(np.array([3.0, -1.0]), np.array([1.0, 1.0]), 0.05) == pytest.approx([0.1, 1.9])


def test_kupiec_is_the_binomial_likelihood_ratio():
    statistic = 2 * (stats.binom.logpmf(7, 250, 7 / 250) - stats.binom.logpmf(7, 250, 0.01))
    assert kupiec(np.arange(250) < 7, 0.01) == pytest.approx(stats.chi2.sf(statistic, 1))
    assert kupiec(np.zeros(250, bool), 0.01) == pytest.approx(stats.chi2.sf(-500 * math.log(0.99), 1))


def test_christoffersen_is_the_g_test_of_successive_misses():
    misses = np.array([0, 0, 1, 1, 1, 0, 0, 0, 0, 1, 0, 0], bool)
    expected = stats.chi2_contingency([[5, 2], [2, 2]], correction=False, lambda_="log-likelihood").pvalue
    assert christoffersen(misses) == pytest.approx(expected)
    assert math.isnan(christoffersen(np.zeros(50, bool)))


@pytest.mark.parametrize("horizon", [1, 21])
def test_right_ranges_are_seldom_rejected_and_narrow_ones_mostly(horizon):
    walks = np.random.default_rng(1).standard_normal((1000, 3000)).cumsum(axis=1)
    outcomes = (walks[:, horizon:] - walks[:, :-horizon]) / math.sqrt(horizon)
    end = np.full(outcomes.shape[1], stats.norm.ppf(0.95))
    right = [score_ranges(each, -end, end, 0.9, horizon) for each in outcomes]
    narrow = [score_ranges(each, -end, end / 2, 0.9, horizon) for each in outcomes]
    assert np.mean([each.p_below < 0.05 for each in right]) < 0.08
    assert np.mean([each.p_clustered < 0.05 for each in right]) < 0.08
    assert np.mean([each.p_above < 0.05 for each in narrow]) > 0.95


def test_a_record_counts_each_tail_and_skips_what_is_missing():
    record = score_ranges(np.array([-2, 0, 1, 3, 4, np.nan]), np.full(6, -1.0), np.ones(6), 0.8, horizon=2)
    assert (record.below, record.coverage, record.above, record.cases) == (0.2, 0.4, 0.4, 3)
    assert record.pinball == pytest.approx((0.9 + 0.1 + 0.2 + 0.4 + 0.5 + 0.3 + 0.1 + 0 + 1.8 + 2.7) / 10)
    assert not record.is_evidence
    assert score_ranges(np.full(3, np.nan), np.zeros(3), np.ones(3), 0.9).cases == 0


def test_overlapping_outcomes_count_once():
    assert [independent_cases(origins, 63) for origins in (0, 1, 63, 64)] == [0, 1, 1, 2]
