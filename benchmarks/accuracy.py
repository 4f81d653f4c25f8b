"""How much of a planted pattern the defaults capture, and what they lose on real rates where there is none."""

import argparse
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor

import evofx
from benchmarks.planted import FRESH_RULES, HARDER_RULES, RULES, TUNING_RULES, planted
from benchmarks.tables import print_table
from evofx.models import NETWORKS
from evofx.models.ensemble import combine

GROUPS = {"tuning": TUNING_RULES, "harder": HARDER_RULES, "fresh": FRESH_RULES}
FLOATING = ("USD", "JPY", "GBP", "AUD", "CAD", "NZD", "SEK", "NOK", "PLN", "ZAR")


def captured(rule: str, seed: int) -> dict[str, float]:
    """Each forecaster's out-of-sample R squared, and the oracle's."""
    data = planted(RULES[rule], seed)
    series = {"series": data.rate, "when": "12:00,UTC", "inputs": [evofx.load(data["index"], when="12:00,UTC")]}
    ours = evofx.evaluate(**series)
    # Shallow and slow-learning, which suits so weak a signal far better than scikit-learn's defaults.
    boosting = HistGradientBoostingRegressor(max_depth=2, learning_rate=0.03, min_samples_leaf=40)
    boosting.name = "boosting"
    table = ours.forecasts.assign(
        boosting=evofx.evaluate(**series, models=[boosting]).forecasts.boosting,
        networks=combine(ours.contest.rows, {name: ours.contest.forecasts[name] for name in NETWORKS}, plain=False),
        oracle=data.oracle[ours.forecasts.time].to_numpy(),
    )
    names = ("ensemble", "networks", *NETWORKS, "linear", "boosting", "oracle")
    return {name: 1 - ((table.actual - table[name]) ** 2).sum() / (table.actual**2).sum() for name in names}


def report_planted(rules: Iterable[str], seeds: range) -> None:
    shares = {}
    for rule in rules:
        mean = pd.DataFrame([captured(rule, seed) for seed in seeds]).mean()
        shares[rule] = mean.drop("oracle") / mean.oracle
    table = pd.DataFrame(shares).assign(mean=lambda each: each.mean(axis=1)).T.map("{:.0%}".format)
    print_table(["rule", *table.columns], table.itertuples())


def real_rows() -> Iterator[list[str]]:
    for currency in FLOATING:
        result, volatility = (evofx.evaluate(f"EUR{currency}", target=target) for target in ("return", "volatility"))
        table, qlike = result.forecasts, volatility.scores.qlike
        inside, third = table.actual.between(table.low, table.high), pd.qcut(table.high - table.low, 3, labels=False)
        coverage = (inside.mean(), inside[third == 0].mean(), inside[third == 2].mean())
        yield [
            currency,
            f"{result.scores.rmse_ratio['ensemble']:.4f}",
            *(f"{share:.1%}" for share in (*coverage, result.walk.prediction(63, 0.95).coverage)),
            *(f"{np.round(qlike['ensemble'] - qlike[rival], 4):+.4f}" for rival in ("ewma", "garch")),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=[*GROUPS, "real"], help="default: all")
    parser.add_argument("--seeds", type=int, default=5)
    chosen = parser.parse_args()
    parts = chosen.part or [*GROUPS, "real"]
    for part, rules in GROUPS.items():
        if part in parts:
            report_planted(rules, range(chosen.seeds))
    if "real" in parts:
        ranges = ("90% range held", "calmest third", "wildest third", "95% at 63 days")
        print_table(["per euro", "RMSE ratio", *ranges, "QLIKE less ewma's", "less garch's"], real_rows())


if __name__ == "__main__":
    main()
