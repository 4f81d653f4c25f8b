"""How often the verdict finds skill where there is none, and where there is some.

noise       the contest on series with no direction to find, at each horizon
volatility  the contest on series whose variance a benchmark already knows
outside     `judge` on forecasts that fool the textbook tests
edge        the contest on an AR(1) edge of the size that it says it would find
slow        the contest on a slow cause, at each horizon
"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import signal

import evofx
from benchmarks.planted import NOISES, RULES, as_rate, planted, skill_free
from benchmarks.tables import print_table
from evofx.arrays import Floats
from evofx.stats.significance import SIGNIFICANT

Prices = pd.Series | pd.DataFrame
Kinds = dict[str, Callable[[int, int], Prices]]
Row = tuple[object, ...]

_DAILY_MOVE, _TICKS_A_BAR, _FIRST_JUDGED = 0.006, 24, 1000


def crashes(seed: int, rows: int) -> pd.Series:
    """Small steady gains that pay exactly for a crash of 15 usual moves about once a year."""
    rng, chance = np.random.default_rng([seed, 10]), 0.004
    return as_rate(_DAILY_MOVE * (rng.normal(size=rows) - 15 * ((rng.random(rows) < chance) - chance)))


def bars(seed: int, rows: int) -> pd.DataFrame:
    """Open, high, low, close and volume, where busy days cluster."""
    rng = np.random.default_rng([seed, 11])
    activity = np.exp(0.3 * persistent(rng, 0.97, rows))
    ticks = _DAILY_MOVE / np.sqrt(_TICKS_A_BAR) * activity[:, None] * rng.normal(size=(rows, _TICKS_A_BAR))
    close = as_rate(ticks.sum(axis=1))
    backward = close.to_numpy()[:, None] * np.exp(-np.c_[np.zeros(rows), ticks.cumsum(axis=1)])
    parts = {"open": backward[:, -1], "high": backward.max(axis=1), "low": backward.min(axis=1), "close": close}
    return pd.DataFrame(parts | {"volume": np.round(1000 * activity * rng.lognormal(0, 0.2, rows))})


def hours(seed: int, rows: int) -> pd.Series:
    """Fat-tailed hourly moves, three times as large in London's afternoon as at night."""
    rng, clock = np.random.default_rng([seed, 12]), pd.date_range("2020-01-06", periods=2 * rows, freq="h", tz="UTC")
    times = clock[clock.day_of_week < 5][:rows]
    cycle = 1 + 0.5 * np.cos(2 * np.pi * (times.hour.to_numpy() - 13) / 24)
    return as_rate(0.001 * cycle * rng.standard_t(5, rows)).set_axis(times)


def persistent(rng: np.random.Generator, decay: float, rows: int) -> Floats:
    """An AR(1) with a variance of 1."""
    shocks = np.sqrt(1 - decay**2) * rng.normal(size=rows)
    values: Floats = signal.lfilter([1], [1, -decay], shocks, zi=decay * rng.normal(size=1))[0]
    return values


KINDS: Kinds = {kind: partial(skill_free, kind) for kind in NOISES}
KINDS |= {"crashes": crashes, "bars": bars, "hours": hours}
STEADY_VARIANCE = {kind: KINDS[kind] for kind in ("gaussian", "jumps", "zeros", "crashes")}


class Trials:
    def __init__(self, chosen: argparse.Namespace) -> None:
        self.seeds, self.rows = range(chosen.seed, chosen.seed + chosen.series), chosen.rows
        self.horizons, self.kinds = chosen.horizon, chosen.kind
        given = {"models": chosen.model, "train": chosen.train, "jobs": chosen.jobs}
        self.options: dict[str, Any] = {name: value for name, value in given.items() if value}

    def noise(self) -> None:
        self._print("returns", self._contests(KINDS))

    def volatility(self) -> None:
        self._print("returns", self._contests(STEADY_VARIANCE, target="volatility"))

    def outside(self) -> None:
        cases = {
            "a pull toward the past mean": self._pull_to_mean,
            "always up, on crashes": self._always_up,
            "a variance as good as ewma's": self._twin_of_ewma,
        }
        self._print("forecasts", (self._row(name, case) for name, case in cases.items()))

    def slow(self) -> None:
        self._print("returns", [self._row("a slow cause", self._slow_cause)])

    def edge(self) -> None:
        days = pd.bdate_range(end="2025-12-31", periods=self.rows)
        noise = [planted(RULES["noise"], seed, self.rows).rate.set_axis(days) for seed in self.seeds[:5]]
        stated = evofx.screen(noise, **self.options).table.detectable_r_squared.mean()
        edges = (planted(RULES["linear"], seed, self.rows, np.sqrt(stated)).rate for seed in self.seeds)
        found = self._passes(each.set_axis(days) for each in edges)
        print_table(["rows", "stated R²", "series", "found"], [(self.rows, f"{stated:.2%}", len(self.seeds), found)])

    def _print(self, subject: str, rows: Iterable[Row]) -> None:
        print_table([subject, "series", *(f"skill at {horizon}" for horizon in self.horizons)], rows)

    def _row(self, name: str, case: Callable[[int, int], evofx.Result]) -> Row:
        counts = (sum(case(seed, horizon).verdict.skill for seed in self.seeds) for horizon in self.horizons)
        return name, len(self.seeds), *counts

    def _contests(self, kinds: Kinds, **options: Any) -> Iterator[Row]:
        for kind in self.kinds or kinds:
            # Far from 1, where a great jump could be taken for a quote the other way round.
            series = [100 * kinds[kind](seed, self.rows) for seed in self.seeds]
            yield kind, len(series), *(self._passes(series, horizon=each, **options) for each in self.horizons)

    def _passes(self, series: Iterable[Prices], **options: Any) -> int:
        # screen gives each series a core of its own; `p_value` is the verdict's for that series alone.
        table = evofx.screen(series, **self.options, **options).table
        if table.error.notna().any():
            raise RuntimeError(table.error.dropna().iloc[0])
        return int((table.p_value < SIGNIFICANT).sum())

    def _pull_to_mean(self, seed: int, horizon: int) -> evofx.Result:
        rate = skill_free("garch", seed, self.rows)
        logs = rate.apply(np.log)
        return _judged(rate, (1 - 0.999**horizon) * (logs.expanding().mean() - logs), horizon, units="returns")

    def _always_up(self, seed: int, horizon: int) -> evofx.Result:
        rate = crashes(seed, self.rows)
        return _judged(rate, pd.Series(1e-4 * horizon, rate.index), horizon, units="returns")

    def _twin_of_ewma(self, seed: int, horizon: int) -> evofx.Result:
        """The same average, of another rate with the same variance: no better, though its luck lasts for weeks."""
        rng = np.random.default_rng([seed, 14])
        own, twin = _DAILY_MOVE * np.exp(0.5 * persistent(rng, 0.995, self.rows)) * rng.normal(size=(2, self.rows))
        rate = as_rate(own)
        variance = horizon * pd.Series(twin**2, rate.index).ewm(alpha=0.06).mean()
        return _judged(rate, variance, horizon, target="volatility")

    def _slow_cause(self, seed: int, horizon: int) -> evofx.Result:
        """An input with a half-life of 69 days, which explains 2% of a day's variance."""
        rng = np.random.default_rng([seed, 15])
        cause = persistent(rng, 0.99, self.rows)
        rate = as_rate(_DAILY_MOVE * (0.14 * np.append(0, cause[:-1]) + rng.normal(size=self.rows)))
        known = evofx.load(pd.Series(cause, rate.index, name="cause"), when="same")
        return evofx.evaluate(rate, inputs=[known], horizon=horizon, **self.options)


def _judged(rate: pd.Series, forecast: pd.Series, horizon: int, **options: Any) -> evofx.Result:
    table = forecast.iloc[_FIRST_JUDGED:].rename("theirs").rename_axis("origin").reset_index()
    return evofx.judge(rate, table, horizon=horizon, **options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["noise", "volatility", "outside", "edge", "slow"], nargs="?", default="noise")
    parser.add_argument("--series", type=int, default=50, help="of each kind")
    parser.add_argument("--rows", type=int, default=1800)
    parser.add_argument("--horizon", type=int, nargs="+", default=[1, 5, 21, 63])
    parser.add_argument("--kind", nargs="+", help="of noise; by default all")
    parser.add_argument("--seed", type=int, default=200_000, help="the first; nothing was tuned on the default")
    parser.add_argument("--model", nargs="+")
    parser.add_argument("--train", type=int)
    parser.add_argument("--jobs", type=int)
    chosen = parser.parse_args()
    getattr(Trials(chosen), chosen.part)()


if __name__ == "__main__":
    main()
