"""Does the networks' edge survive once many use it? The `crowd` scenario, with the networks scaled up and down."""

import argparse
from collections.abc import Iterator

import pandas as pd
from scipy import stats

import evofx
from benchmarks.tables import print_table
from evofx.market import SimulatedMarket, read_scenario
from evofx.models import NETWORKS

STEPS = 3000
SIZES = (0.01, 0.3, 1, 3, 10)  # of the networks' limits in `crowd`
CASH_TO_LIMIT = 1000  # so that none is ruined, and a losing crowd stays in the market


def crowded(fill: str, size: float, seed: int) -> SimulatedMarket:
    scenario = read_scenario("crowd").to_dict()
    scenario["market_maker"]["fill"] = fill
    for group in scenario["forecasters"]:
        group["limit"] *= size
        group["cash"] = CASH_TO_LIMIT * group["limit"]
    market = evofx.simulate(scenario, steps=STEPS, seed=seed)
    if market.blow_up:
        raise RuntimeError(str(market.blow_up))
    return market


def measure(size: float, seed: int) -> dict[str, float]:
    """The fill changes who pays, and while nobody is ruined it leaves the prices alone."""
    market, free = crowded("last", size, seed), crowded("mean", size, seed)
    if not market.prices.equals(free.prices):
        raise RuntimeError("The two fills gave different prices.")
    networks = market.groups.loc[list(NETWORKS)]
    found = evofx.evaluate(market.prices.price, models=["elman", "linear"], test=1000, seed=seed, jobs=1).to_dict()
    return {
        "volume": networks.volume_share.sum(),
        "deviation": market.returns.std(),
        "edge": 1e4 * networks.edge.mean(),
        "free_edge": 1e4 * free.groups.edge[networks.index].mean(),
        "paper_edge": 1e4 * networks.paper_edge.mean(),
        "r_squared": 100 * (1 - found["models"]["ensemble"]["rmse_ratio"] ** 2),
        "skill": found["verdict"]["skill"],
    }


def interval(values: pd.Series) -> str:
    """The mean across seeds, and half its 95% interval."""
    return f"{values.mean():+.1f} ± {stats.t.ppf(0.975, len(values) - 1) * values.sem():.1f}"


def rows(seeds: int) -> Iterator[list[str]]:
    for size in SIZES:
        runs = pd.DataFrame([measure(size, seed) for seed in range(seeds)])
        market = [f"{size:g}", f"{runs.volume.mean():.1%}", f"{runs.deviation.mean():.2%}"]
        estimates = [interval(runs[column]) for column in ("edge", "free_edge", "paper_edge", "r_squared")]
        yield [*market, *estimates, f"{runs.skill.sum()} of {seeds}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=8)
    edges = ["Edge at `last`, bp", "Edge at `mean`, bp", "On paper, bp"]
    headers = ["Size", "Share of volume", "Daily deviation", *edges, "R², %", "Skill found"]
    print_table(headers, rows(parser.parse_args().seeds))


if __name__ == "__main__":
    main()
