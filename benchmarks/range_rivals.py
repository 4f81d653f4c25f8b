"""The quantiles that benchmarks.ranges compares with: an earlier release's, and those of arch's GJR-GARCH.

Each rival gives an array (horizons, rows, probabilities) of log returns, NaN at the rows that it does not forecast.
Run as a script, with the release on the path, this file saves the release's.
"""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

PROBABILITIES = np.array([0.01, 0.05, 0.25, 0.75, 0.95, 0.99])
HORIZONS = (1, 21, 63, 252)
_MODELS = ["elman", "rbf", "mean", "linear"]
_PATHS = 1500


def release(series: str, source: Path, saved: Path, models: list[str] = _MODELS) -> np.ndarray:
    """`source` is the release's src folder."""
    if not saved.exists():
        command = [sys.executable, __file__, series, str(saved), *models]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": str(source)}, check=True)
    return np.load(saved)


def gjr_garch(returns: np.ndarray, origins: np.ndarray, saved: Path) -> np.ndarray:
    """With a constant mean, refitted on all earlier rows at every twelfth origin, and bootstrapped paths."""
    from arch import arch_model

    if not saved.exists():
        quantiles = np.full((len(HORIZONS), len(returns), len(PROBABILITIES)), np.nan)
        percent, rng = 100 * np.nan_to_num(returns), np.random.RandomState(0)
        for count, origin in enumerate(origins):
            model = arch_model(percent[1 : origin + 1], o=1, rescale=False)
            if count % 12 == 0:
                fitted = model.fit(disp="off", show_warning=False).params
            ahead = model.forecast(
                fitted, horizon=HORIZONS[-1], start=origin - 1, method="bootstrap", simulations=_PATHS, random_state=rng
            )
            paths = ahead.simulations.values[-1].cumsum(axis=1)[:, np.array(HORIZONS) - 1] / 100
            quantiles[:, origin] = np.quantile(paths, PROBABILITIES, axis=0).T
        np.save(saved, quantiles)
    return np.load(saved)


def _save_release(series: str, saved: str, *models: str) -> None:
    from evofx.models.table import origins

    import evofx

    run = evofx.evaluate(series, models=list(models), jobs=1).run
    rows = np.flatnonzero(origins(run.panel.returns))[run.schedule.train :]
    quantiles = np.full((len(HORIZONS), len(run.panel.returns), len(PROBABILITIES)), np.nan)
    for each, horizon in zip(quantiles, HORIZONS, strict=True):
        for column, probability in enumerate(PROBABILITIES):
            ranges = run.ranges(horizon, abs(2 * probability - 1))
            each[rows, column] = ranges.centre + np.sign(probability - 0.5) * ranges.half_width
    np.save(saved, quantiles)


if __name__ == "__main__":
    _save_release(*sys.argv[1:])
