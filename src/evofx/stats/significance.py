"""One-sided tests that a forecast gains on a benchmark, and corrections for having tried several."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from evofx.arrays import Floats, Singles
from evofx.errors import InputError

SIGNIFICANT = 0.05
_FEWEST_PAIRS, _MOST_PAIRS, _MOST_VALUES = 5_000, 20_000, 2_000_000  # simulation errors of 0.002 to 0.001 at p = 0.05
_STEADY = 1e-5  # of a gain's mean square: any less variance would be lost in rounding
_JITTER = 1e-8  # copies of a model make the correlations singular


@dataclass(frozen=True)
class Test:
    """A statistic that is positive in the model's favour, and its one-sided p-value."""

    statistic: float
    p_value: float


UNDEFINED = Test(float("nan"), float("nan"))
_NO_DIFFERENCE = Test(0.0, 1.0)


def require_cases(count: int) -> None:
    if count < 2:
        raise InputError("There is too little data to compare forecasts: a test needs at least two.")


def mean_test(gains: Floats, lags: int = 0) -> Test:
    """Whether the mean is above zero, by its Newey-West error."""
    require_cases(len(gains))
    centred = gains - gains.mean()
    variance = centred @ centred + 2 * sum(
        (1 - lag / (lags + 1)) * (centred[lag:] @ centred[:-lag]) for lag in range(1, lags + 1)
    )
    if variance <= 0:
        return Test(np.inf, 0.0) if gains.mean() > 0 else _NO_DIFFERENCE
    statistic = float(gains.sum() / np.sqrt(variance))
    return Test(statistic, float(scipy.special.ndtr(-statistic)))


def clark_west_gains(actual: Floats, forecast: Floats) -> Floats:
    """Each step's gain in squared error on a zero forecast, with the cost of estimation noise given back."""
    return 2 * actual * forecast


def clark_west(actual: Floats, forecast: Floats, lags: int = 0) -> Test:
    """Whether forecasts carry information. One-step gains are uncorrelated under the null, so no lags are needed."""
    return mean_test(clark_west_gains(actual, forecast), lags)


def diebold_mariano(benchmark_loss: Floats, loss: Floats) -> Test:
    """Whether one-step forecasts lose less than the benchmark's, with Harvey's small-sample correction."""
    test, count = mean_test(benchmark_loss - loss), len(loss)
    if test == _NO_DIFFERENCE:
        return test
    statistic = test.statistic * float(np.sqrt((count - 1) / count))
    return Test(statistic, float(scipy.special.stdtr(count - 1, -statistic)))


def best_by_luck(gains: Floats) -> tuple[Floats, int]:
    """Sorted draws of the largest statistic of the columns of `gains` (steps, models), and how many of those vary.

    With no skill the statistics are jointly normal, with the gains' correlations.
    """
    uncentred, totals = gains.T @ gains, gains.sum(axis=0)
    products = uncentred - np.outer(totals, totals) / len(gains)
    varies = products.diagonal() > _STEADY * uncentred.diagonal()
    if (tried := int(varies.sum())) < 2:
        return scipy.special.ndtri(np.linspace(0, 1, _FEWEST_PAIRS)[1:-1]), 1
    sizes = np.sqrt(products.diagonal()[varies])
    correlations = products[np.ix_(varies, varies)] / np.outer(sizes, sizes)
    root = np.linalg.cholesky(correlations + _JITTER * np.eye(tried)).astype(np.float32)
    draws = root @ _normal_draws(tried)
    # Each draw's mirror image is as likely, and costs nothing.
    return np.sort(np.concatenate([draws.max(axis=0), -draws.min(axis=0)], dtype=float)), tried


@lru_cache(maxsize=2)  # each of a contest's tests asks for the same
def _normal_draws(tried: int) -> Singles:
    pairs = int(np.clip(_MOST_VALUES // tried, _FEWEST_PAIRS, _MOST_PAIRS))
    return np.random.default_rng(0).standard_normal((tried, pairs), dtype=np.float32)


def adjusted_by(best: Floats, tried: int, p_values: Floats) -> Floats:
    """The share of those draws that look as good as each p-value."""
    beaten = len(best) - np.searchsorted(best, -scipy.special.ndtri(p_values))
    # Bonferroni's bound takes over in the tail that the simulation cannot resolve.
    bonferroni = np.minimum(tried * p_values, 1)
    return np.where(beaten < 20, bonferroni, np.clip(beaten / len(best), p_values, bonferroni))


def max_adjusted(gains: Floats, p_values: Floats) -> Floats:
    """For each column of `gains` (steps, models), the chance that the best of them all looks as good by luck."""
    return adjusted_by(*best_by_luck(gains), p_values)


def holm(p_values: Floats) -> Floats:
    """Corrects for many tests however they depend on each other. NaN is no test, and stays NaN."""
    from statsmodels.stats.multitest import multipletests

    adjusted, tested = np.full(len(p_values), np.nan), ~np.isnan(p_values)
    if tested.any():
        adjusted[tested] = multipletests(p_values[tested], method="holm")[1]
    return adjusted
