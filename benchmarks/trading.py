"""What the trading rule earns on hourly EUR/USD, and what evolving for profit adds.

The hourly file is read from the folder that EVOFX_TEST_FILES names. Name a function below to run only that part.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import evofx
from benchmarks.planted import LASTING, NOISES, drawn, planted, skill_free
from benchmarks.tables import print_table
from evofx.models import NETWORKS
from evofx.stats.significance import mean_test

SEEDS, NOISE_SERIES, COST_BP = range(700, 704), 40, 5
SHRINKAGE = 500  # rows of no change, added to each hour's own


def hourly() -> None:
    """Beside the simplest method that sees the clock: each hour's mean so far, held until a change pays."""
    file = Path(os.environ["EVOFX_TEST_FILES"]) / "data" / "eurusd_hourly_2012_2020.csv.gz"

    def row(cost: float) -> list[str]:
        result = evofx.evaluate(file, cost_bp=cost)
        steps, panel = result.backtest.set_index("origin"), result.panel
        moves = pd.Series(np.append(panel.returns[1:], np.nan), panel.times).fillna(0)
        by_hour = moves.groupby(panel.market_times.hour.to_numpy())
        means = (by_hour.cumsum() - moves) / (by_hour.cumcount() + SHRINKAGE)
        means[panel.rollover | np.append(panel.rollover[1:], False)] = 0
        held = np.sign(means).where(means.abs() > cost / 1e4)[steps.index].ffill().fillna(0)
        sketch = held * steps["return"] - cost / 1e4 * held.diff().fillna(held).abs()
        ours, scores = np.diff(np.log(steps["ensemble equity"]), prepend=0), result.scores.loc["ensemble"]
        return [
            *(f"{cost:g} bp", f"{scores.sharpe:.2f}", f"{scores.total_return:+.1%}"),
            f"{steps['ensemble position'].ne(0).mean():.0%}",
            f"{sketch.mean() / sketch.std() * np.sqrt(panel.steps_per_year):.2f}" if sketch.any() else "flat",
            f"{mean_test(sketch.to_numpy() - ours).p_value:.2f}",
        ]

    headers = ["cost", "Sharpe", "return", "in the market", "hourly means' Sharpe", "p that they earn more"]
    print_table(headers, map(row, (0.2, 1)))


def objective() -> None:
    def row(family: str) -> list[str]:
        rates = [planted(drawn(family, seed), seed) for seed in SEEDS]
        cells = [family]
        for name in ("error", "profit"):
            options = {"models": NETWORKS, "objective": name, "cost_bp": COST_BP, "when": "12:00,UTC"}
            results = [
                evofx.evaluate(each.rate, inputs=[evofx.load(each["index"], when="12:00,UTC")], **options)
                for each in rates
            ]
            sharpe = pd.concat([each.scores.sharpe for each in results], axis=1).fillna(0).mean(axis=1)
            cells += [f"{sharpe[list(NETWORKS)].max():.2f}", f"{sharpe['ensemble']:.2f}"]
        return cells

    headers = ["rule", "error: best network", "ensemble", "profit: best network", "ensemble"]
    print_table(headers, map(row, LASTING))


def noise() -> None:
    def row(kind: str) -> list[object]:
        rates = (skill_free(kind, 9000 + seed, 1800) for seed in range(NOISE_SERIES))
        verdicts = [evofx.evaluate(rate, objective="profit").verdict for rate in rates]
        return [kind, len(verdicts), sum(each.skill for each in verdicts), sum(each.tradable for each in verdicts)]

    print_table(["noise", "series", "called skilful", "called tradable"], map(row, NOISES))


if __name__ == "__main__":
    for part in (hourly, objective, noise):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
