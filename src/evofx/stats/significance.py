"""One-sided tests that a forecast gains on a benchmark, and corrections for having tried several."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from evofx.arrays import Floats
from evofx.errors import InputError

SIGNIFICANT = 0.05
_DRAWS = 40_000  # a simulation error of 0.001 at p = 0.05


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
    return Test(statistic, float(special.ndtr(-statistic)))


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
    return Test(statistic, float(special.stdtr(count - 1, -statistic)))


def max_adjusted(gains: Floats, p_values: Floats) -> Floats:
    """For each column of `gains` (steps, models), the chance that the best of them all looks as good by luck.

    The statistics are jointly normal under the null, with the gains' correlations.
    """
    varies = np.ptp(gains, axis=0) > 0
    if varies.sum() < 2:
        return p_values
    scaled = gains[:, varies] / np.abs(gains[:, varies]).max(axis=0)
    values, vectors = np.linalg.eigh(np.corrcoef(scaled, rowvar=False))
    root = (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T
    draws = np.random.default_rng(0).standard_normal((_DRAWS, len(root)))
    best = np.sort((draws @ root).max(axis=1))
    beaten = _DRAWS - np.searchsorted(best, -special.ndtri(p_values))
    # Bonferroni's bound takes over in the tail that the simulation cannot resolve.
    bonferroni = np.minimum(varies.sum() * p_values, 1)
    return np.where(beaten < 20, bonferroni, np.clip(beaten / _DRAWS, p_values, bonferroni))


def holm(p_values: Floats) -> Floats:
    """Corrects for many tests however they depend on each other. NaN is no test, and stays NaN."""
    from statsmodels.stats.multitest import multipletests

    adjusted, tested = np.full(len(p_values), np.nan), ~np.isnan(p_values)
    if tested.any():
        adjusted[tested] = multipletests(p_values[tested], method="holm")[1]
    return adjusted


def least_visible_correlation(steps: int, tries: int) -> float:
    """The correlation of forecast and outcome that the corrected test would find four times in five."""
    needed = special.ndtri(1 - SIGNIFICANT / max(tries, 1)) + special.ndtri(0.8)
    return float(min(needed / np.sqrt(steps), 1))
