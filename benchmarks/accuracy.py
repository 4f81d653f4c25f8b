"""How much of a planted pattern the defaults capture, what they find in real bars, and what they lose on noise.

The parts on real bars read their files from the folder that EVOFX_TEST_FILES names.
"""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor

import evofx
from benchmarks.planted import FAMILIES, LASTING, drawn, planted, slow_cause
from benchmarks.tables import print_table
from evofx.models import NETWORKS
from evofx.models.ensemble import combine
from evofx.stats.losses import r_squared

FLOATING = ("USD", "JPY", "GBP", "AUD", "CAD", "NZD", "SEK", "NOK", "PLN", "ZAR")
HOURLY, DAILY_BARS = "eurusd_hourly_2012_2020.csv.gz", "eurusd_mt5_daily.csv"
SHOWN = ("ensemble", "networks", *NETWORKS, "shapes", "linear")


def forecasts_of(result: evofx.Result) -> pd.DataFrame:
    """The result's table, with `networks`, the ensemble of the three alone."""
    walk, table = result.walk, result.forecasts
    networks = combine(walk.rows, {name: walk.forecasts[name] for name in NETWORKS}, plain=False, growing=True)
    return table.assign(networks=networks[: len(table)], counted=walk.rows.counted[: len(table)])


def explained(table: pd.DataFrame, names: tuple[str, ...]) -> dict[str, float]:
    return {name: r_squared(table.actual.to_numpy(), table[name].to_numpy()) for name in names}


def on_drawn_rule(family: str, seed: int) -> dict[str, float]:
    """Each forecaster's out-of-sample R squared, and the oracle's."""
    data = planted(drawn(family, seed), seed)
    series = {"series": data.rate, "when": "12:00,UTC", "inputs": [evofx.load(data["index"], when="12:00,UTC")]}
    table = forecasts_of(evofx.evaluate(**series))
    # Shallow and slow-learning, which suits so weak a signal far better than scikit-learn's defaults.
    boosting = HistGradientBoostingRegressor(max_depth=2, learning_rate=0.03, min_samples_leaf=40)
    boosting.name = "boosting"
    table = table.assign(
        boosting=evofx.evaluate(**series, models=[boosting]).forecasts.boosting,
        oracle=data.oracle[table.time].to_numpy(),
    )
    return explained(table, (*SHOWN, "boosting", "oracle"))


def report_rules(seeds: range) -> None:
    means = pd.DataFrame(
        {each: pd.DataFrame([on_drawn_rule(each, seed) for seed in seeds]).mean() for each in FAMILIES}
    )
    shares = means.drop("oracle") / means.loc["oracle"]
    shares.insert(len(LASTING), "mean of these", shares[list(LASTING)].mean(axis=1))
    print_table(["family", *shares.index], shares.T.map("{:.0%}".format).itertuples())


def report_slow_cause(seeds: range) -> None:
    def row(horizon: int) -> list[object]:
        scores, found = [], 0
        for data in (slow_cause(seed, horizon) for seed in seeds):
            result = evofx.evaluate(data.rate, inputs=[evofx.load(data.cause, when="same")], horizon=horizon)
            table = forecasts_of(result)
            scores.append(explained(table.assign(oracle=data.oracle[table.origin].to_numpy()), (*SHOWN, "oracle")))
            found += result.verdict.skill
        mean = pd.DataFrame(scores).mean()
        return [horizon, f"{found} of {len(seeds)}", *(mean.drop("oracle") / mean.oracle).map("{:.0%}".format)]

    print_table(["horizon", "verdicts of skill", *SHOWN], map(row, (21, 63)))


def report_bars(_: range) -> None:
    folder = Path(os.environ["EVOFX_TEST_FILES"]) / "data"
    hourly = evofx.evaluate(folder / HOURLY)
    table = forecasts_of(hourly).query("counted")
    periods = {"2014 to 2020": (2014, 2020), "2014 to 2016": (2014, 2016), "2017 to 2020": (2017, 2020)}
    scores = {name: explained(table[table.time.dt.year.between(*years)], SHOWN) for name, years in periods.items()}
    print_table(["R²", *SHOWN], ([name, *map("{:.3%}".format, each.values())] for name, each in scores.items()))
    print(f"\n{hourly.verdict.text}")

    shown = ["ensemble", *NETWORKS, "shapes", "har", "garch"]

    def row(name: str, every: str | None) -> list[str]:
        qlike = evofx.evaluate(folder / name, target="volatility", every=every).scores.qlike
        return [name, *(qlike[shown] - qlike["ewma"]).map("{:+.4f}".format)]

    print_table(["QLIKE less ewma's", *shown], map(row, (DAILY_BARS, HOURLY), (None, "day")))


def report_rates(_: range) -> None:
    def rows() -> Iterator[list[str]]:
        for currency in FLOATING:
            result, volatility = (evofx.evaluate(f"EUR{currency}", target=each) for each in ("return", "volatility"))
            qlike = volatility.scores.qlike
            yield [
                currency,
                "yes" if result.verdict.skill else "no",
                f"{result.scores.rmse_ratio['ensemble']:.4f}",
                *(f"{qlike['ensemble'] - qlike[rival]:+.4f}" for rival in ("ewma", "garch", "har")),
            ]

    print_table(["per euro", "skill", "RMSE ratio", "QLIKE less ewma's", "less garch's", "less har's"], rows())


PARTS = {"rules": report_rules, "slow": report_slow_cause, "bars": report_bars, "rates": report_rates}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=PARTS, help="default: all")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0, help="the defaults were tuned on seeds 100 to 199")
    chosen = parser.parse_args()
    for part in chosen.part or PARTS:
        PARTS[part](range(chosen.first_seed, chosen.first_seed + chosen.seeds))


if __name__ == "__main__":
    main()
