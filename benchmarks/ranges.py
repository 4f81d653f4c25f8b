"""How well the ranges hold, by tail, hour and horizon, and their pinball loss beside two rivals'.

python -m benchmarks.ranges daily hourly --release OLD/src --cache FOLDER
python -m benchmarks.ranges sanity future touching simulated speed

`hourly` and `touching` read publishers' files from the folder in EVOFX_TEST_FILES.
"""

import argparse
import os
from pathlib import Path

import numpy as np
import pandas as pd
from arch.bootstrap import CircularBlockBootstrap

import evofx
from benchmarks.planted import as_rate
from benchmarks.range_rivals import HORIZONS, PROBABILITIES, gjr_garch, release
from benchmarks.tables import print_table
from benchmarks.timing import timed
from evofx.backtest.prediction import scale_of
from evofx.data import align, ecb_currencies
from evofx.distribution import Distribution, Moves, Scale, drift
from evofx.distribution.moves import totals_after
from evofx.stats.ranges import kupiec, pinball, score_ranges

CURRENCIES = ("USD", "JPY", "GBP", "CHF", "AUD", "SEK", "PLN", "HUF", "ZAR", "TRY", "BRL", "INR")
_SINCE, _EVERY, _FEWEST_ROWS = "2013", 21, 1300  # arch bootstraps 252 steps only from five times as many
_LEVELS = np.array([0.1, 0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999])


def daily(chosen: argparse.Namespace) -> None:
    """The tails at every day since 2013, and the pinball loss at every 21st."""
    misses, losses = {horizon: {} for horizon in HORIZONS}, {horizon: {} for horizon in HORIZONS}
    for pair in (f"EUR{currency}" for currency in CURRENCIES):
        panel = align(evofx.load(pair), [])
        since = np.flatnonzero(panel.times >= _SINCE)
        origins = (each := since[::_EVERY])[each >= _FEWEST_ROWS]
        old = release(pair, chosen.release, chosen.cache / f"release-{pair}.npy")
        garch = gjr_garch(panel.returns, origins, chosen.cache / f"gjr-{pair}.npy")
        for number, horizon in enumerate(HORIZONS):
            ours, actual = _quantiles(pair, horizon, chosen.model), totals_after(panel.returns, horizon)[:, None]
            scored = since[~np.isnan(actual + ours)[since, 0]]
            misses[horizon][pair] = np.where(PROBABILITIES < 0.5, actual < ours, actual > ours)[scored]
            rivals = {"ours": ours, "release": old[number], "GJR-GARCH": garch[number]}
            loss = {name: pinball(actual, each, PROBABILITIES)[origins].mean(axis=1) for name, each in rivals.items()}
            losses[horizon][pair] = pd.DataFrame(loss, panel.times[origins]).dropna()
    print_table(
        ["days", *(f"beyond the {each:.0%} quantile" for each in PROBABILITIES)],
        (
            [horizon, *(f"{each:.1%}" for each in np.vstack([*misses[horizon].values()]).mean(0))]
            for horizon in HORIZONS
        ),
    )
    failed = sum(kupiec(each[:, tail], 0.01) < 0.05 for each in misses[1].values() for tail in (0, -1))
    print(f"\nOne-day 1% tails that fail Kupiec's test: {failed} of {2 * len(CURRENCIES)}.")
    print(
        "EURTRY's 90% range at 63 days misses {:.1%} below and {:.1%} above.".format(
            *misses[63]["EURTRY"].mean(0)[[1, 4]]
        )
    )
    print_table(
        ["days", "pinball loss over the release's", "over GJR-GARCH's"],
        ([each, *(_ratio(losses[each], each, rival) for rival in ("release", "GJR-GARCH"))] for each in HORIZONS),
    )


def hourly(chosen: argparse.Namespace) -> None:
    """The 90% range of the next hour. The constants were chosen on 2014 to 2016."""
    path = _shared("eurusd_hourly_2012_2020.csv.gz")
    panel, ours = align(evofx.load(path), []), _quantiles(path, 1, chosen.model)[:, [1, 4]]
    old = release(path, chosen.release, chosen.cache / "release-hourly.npy", ["mean", "linear"])[0][:, [1, 4]]
    assert len(old) == len(ours), "the two releases read different rows"
    actual = totals_after(panel.returns, 1)
    held = pd.Series((ours[:, 0] <= actual) & (actual <= ours[:, 1]))

    def row(year: int) -> list[str]:
        rows = (panel.times.year >= year) & ~np.isnan(actual)
        hours = [held[rows].groupby(clock.hour[rows]).mean() for clock in (panel.market_times, panel.times)]
        new_loss, old_loss = (score_ranges(actual[rows], *each[rows].T, 0.9).pinball for each in (ours, old))
        return [str(year), *(f"{each.min():.1%} to {each.max():.1%}" for each in hours), f"{new_loss / old_loss:.3f}"]

    print_table(
        ["since", "held, by New York hour", "by UTC hour", "pinball over the release's"], map(row, (2014, 2017))
    )


def sanity(chosen: argparse.Namespace) -> None:
    """Every ECB currency and dollar cross, from every day after its hundredth."""
    pairs = [base + quote for base in ("EUR", "USD") for quote in ecb_currencies(live=False) if quote != base]
    scales = {pair: scale_of(align(evofx.load(pair), [])) for pair in pairs}

    def row(horizon: int) -> list[object]:
        crossed, widest, latest, missed = 0, {}, {}, []
        for pair, scale in scales.items():
            ahead, actual = _unaided(scale, horizon)[100:], totals_after(scale.moves.returns, horizon)[100:]
            ends = np.array([ahead.quantile(each) for each in np.append(1 - _LEVELS[::-1], 1 + _LEVELS) / 2])
            crossed += int((~(np.diff(ends, axis=0) >= 0)).any(axis=0).sum())
            widest[pair], latest[pair] = np.exp((ends[-1] - ends[0]).max()), np.exp(ends[-1, -1] - ends[0, -1])
            missed.append(((actual < ends[0] - 1e-12) | (actual > ends[-1] + 1e-12))[~np.isnan(actual)])
        worst = (f"{max(each.values()):.2f} ({max(each, key=each.get)})" for each in (widest, latest))
        return [horizon, crossed, *worst, f"{np.concatenate(missed).mean():.2%}"]

    headers = ["days", "not nested", "99.9% range: largest top over bottom", "on the last day", "missed"]
    print_table(headers, map(row, (1, 2, 5, 21, 63, 126, 252)))
    print(f"\n{len(pairs)} pairs.")


def future(chosen: argparse.Namespace) -> None:
    """Prices after a date are turned upside down and made wilder."""
    prices = evofx.load("EURGBP").to_pandas()[-2000:]
    changed = pd.concat([prices[:1600], prices.iloc[1599] * (prices.iloc[1599] / prices[1600:]) ** 2])

    def row(horizon: int) -> list[int]:
        tables = (
            evofx.evaluate(each, horizon=horizon, models=chosen.model, jobs=1).forecasts for each in (prices, changed)
        )
        one, other = (each[each.origin < prices.index[1600]].drop(columns="actual") for each in tables)
        return [horizon, len(one), int((one != other).any(axis=1).sum())]

    print_table(["days", "earlier forecasts", "changed"], map(row, (1, 5, *HORIZONS[1:])))


def touching(chosen: argparse.Namespace) -> None:
    """The chance of touching a rate, beside how often daily highs and lows reached it."""
    panel = align(evofx.load(_shared("eurusd_mt5_daily.csv")), [])

    def row(horizon: int, move: float) -> list[object]:
        extreme = pd.Series(panel.bar.high if move > 0 else panel.bar.low).rolling(horizon)
        reached = np.log((extreme.max() if move > 0 else extreme.min()).shift(-horizon) / panel.prices) / move >= 1
        chance, rows = _unaided(scale_of(panel), horizon).chance_of_touching(move), slice(1000, -horizon)
        return [horizon, f"{move:+.0%}", f"{chance[rows].mean():.1%}", f"{reached[rows].mean():.1%}"]

    cases = [(horizon, sign * move) for horizon, move in ((1, 0.01), (21, 0.04), (63, 0.08)) for sign in (1, -1)]
    print_table(["days", "move", "mean chance given", "touched"], (row(*case) for case in cases))


def simulated(chosen: argparse.Namespace) -> None:
    """Random walks, on which the right answer is known."""
    walks = 0.005 * np.random.default_rng(0).standard_normal((200, 3000))
    scales = [scale_of(align(evofx.load(as_rate(each)), [])) for each in walks]

    def held(horizon: int, level: float) -> str:
        cases = ((totals_after(each.moves.returns, horizon), _unaided(each, horizon)) for each in scales)
        return f"{np.mean([score_ranges(a[1000:], *d[1000:].range(level), level).coverage for a, d in cases]):.1%}"

    print_table(
        ["days", "90% range held", "99% range held"], ([each, held(each, 0.9), held(each, 0.99)] for each in HORIZONS)
    )


def speed(chosen: argparse.Namespace) -> None:
    """CPU time for a range at every row, 60 steps ahead, from minute bars."""

    def row(rows: int) -> list[str]:
        returns = 1e-4 * np.random.default_rng(0).standard_normal(rows)
        moves = Moves(returns, np.datetime64("2020-01-01T00:00") + np.arange(rows), 1440, abs(returns))
        took = timed(lambda: _unaided(Scale.of(moves), 60).range(0.9))
        return [f"{rows:,}", f"{took.processor:.3f}"]

    row(100)  # loads the compiled code
    print_table(["rows", "seconds"], map(row, (7000, 100_000, 1_000_000)))


def _quantiles(series: str, horizon: int, models: list[str] | None) -> np.ndarray:
    """Shape (rows of the series, probabilities), from models trained for that horizon."""
    walk = evofx.evaluate(series, horizon=horizon, models=models, jobs=1).walk
    ahead, quantiles = walk.prediction().distribution, np.full((len(walk.panel.times), len(PROBABILITIES)), np.nan)
    quantiles[walk.panel.times.get_indexer(walk.rows.times)] = np.transpose([ahead.quantile(p) for p in PROBABILITIES])
    return quantiles


def _unaided(scale: Scale, horizon: int) -> Distribution:
    """As a model file gives it at a horizon that it was not trained for."""
    return Distribution.around(drift(scale, horizon), scale, horizon)


def _ratio(losses: dict[str, pd.DataFrame], horizon: int, rival: str) -> str:
    """The geometric mean over currencies, and its 90% interval, from blocks of dates drawn for all at once."""
    ours, theirs = (pd.DataFrame({pair: each[name] for pair, each in losses.items()}) for name in ("ours", rival))

    def mean_ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
        return np.exp(np.log(np.nanmean(top, axis=0) / np.nanmean(bottom, axis=0)).mean(keepdims=True))

    tables = ours.to_numpy(), theirs.to_numpy()
    blocks = CircularBlockBootstrap(max(6, 2 * horizon // _EVERY), *tables, seed=0)
    low, high = blocks.conf_int(mean_ratio, 2000, method="percentile", size=0.9)[:, 0]
    return f"{mean_ratio(*tables)[0]:.3f} ({low:.3f} to {high:.3f})"


def _shared(name: str) -> str:
    return str(Path(os.environ["EVOFX_TEST_FILES"]) / "data" / name)


def main() -> None:
    parts = {part.__name__: part for part in (daily, hourly, sanity, future, touching, simulated, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--release", type=Path, help="the src folder of the release to compare with")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the rivals' quantiles")
    parser.add_argument("--model", action="append", help="default: all")
    chosen = parser.parse_args()
    if {"daily", "hourly"} & {*chosen.parts}:
        if not (chosen.release and chosen.cache):
            parser.error("daily and hourly need --release and --cache")
        chosen.cache.mkdir(parents=True, exist_ok=True)
    for name in chosen.parts:
        parts[name](chosen)


if __name__ == "__main__":
    main()
