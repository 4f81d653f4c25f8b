"""The article's real-valued Elman network, which forecasts a moving average that is mostly known already."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evofx.api.contests import evaluate
from evofx.options import Options
from evofx.stats.direction import hit_rate
from evofx.stats.losses import r_squared
from evofx.studies.study import PAIR, Finding
from evofx.verdict.reruns import flipped

_NAMES = {"elman": "Elman network", "no-change": "no model"}


def moving_average(options: Options) -> Iterator[Finding]:
    recipe = options | {"models": ["elman"], "target": "mean5", "plain": True}
    real = evaluate(PAIR, **recipe)
    panel = flipped(real.panel, np.random.default_rng(real.settings["seed"]))
    noise = evaluate(pd.Series(panel.prices, panel.times, name="noise"), **recipe)
    rows = {}
    for data, result in (("EUR/USD", real), ("noise", noise)):
        actual = result.forecasts.actual.to_numpy()
        for name, label in _NAMES.items():
            forecasts = result.forecasts[name].to_numpy()
            rows[f"{data}, {label}"] = {
                "hit_rate": hit_rate(actual, forecasts).rate,
                "r_squared": r_squared(actual, forecasts),
                "rmse_ratio": result.scores.rmse_ratio[name],
            }
    yield Finding(
        "Forecasting the 5-day mean return",
        "The work that the article appears to follow claims an R² of at least 0.65, and is said to get about 80% of "
        f"signs right. Below are {real.test_steps:,} out-of-sample days. 'No model' assumes a zero return tomorrow, "
        "and 'noise' is EUR/USD with the sign of each return drawn at random.",
        pd.DataFrame.from_dict(rows, orient="index"),
        f"Four of the five days are already known, so only the fifth can show skill. {real.verdict.headline}",
        {"hit_rate": ("signs right", ".1%"), "r_squared": ("R²", ".3f"), "rmse_ratio": ("RMSE ratio", ".4f")},
    )
