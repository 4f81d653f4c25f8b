"""The figures behind the report's charts. All are of forecasts made out of sample."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from evofx.arrays import Flags, Floats
from evofx.backtest.folds import mean_train_fit
from evofx.backtest.prediction import DEFAULT_LEVEL
from evofx.backtest.trading import HOLDING, TradingTerms
from evofx.backtest.walk_forward import WalkForward
from evofx.models.lineup import ENSEMBLE
from evofx.stats.backtest import drawdown, growth
from evofx.stats.direction import hit_rate
from evofx.targets import Window
from evofx.verdict.evaluation import Evaluation

_MOST_MODELS = 10
_FEWEST_IN_GROUP = 30
_LEVELS = (0.5, DEFAULT_LEVEL, 0.99)
_MOST_STRETCHES, _FEWEST_IN_STRETCH = 24, 100
_LARGEST_PLAIN_GROWTH = np.log(20)

Estimate = tuple[float, float, float]
"""A figure, and the ends of its 95% interval."""


@dataclass(frozen=True)
class Group:
    """The steps on which some value lay from `least` to `most`, and what followed them, with its 95% interval."""

    least: float
    most: float
    mean: float
    steps: int
    outcome: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Profits:
    """A column for each model and for holding. `returns` are cumulative, and in logs if they would dwarf each other."""

    returns: pd.DataFrame
    drawdowns: pd.DataFrame
    in_logs: bool


@dataclass(frozen=True, eq=False)
class Calibration:
    """By level, the share of ranges that held, in each stretch of time and overall; and rises by their given chance."""

    stretches: pd.DataFrame
    overall: dict[float, float]
    rises: tuple[Group, ...]


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """Tables are by model, for the `featured` ones. What does not apply to a contest is None or empty."""

    featured: list[str]
    profits: Profits | None
    error_saved: dict[str, pd.DataFrame]
    fits: pd.DataFrame
    calibration: Calibration | None
    records: dict[str, tuple[Group, ...]]


def diagnose(found: Evaluation) -> Diagnostics | None:
    """None for a rate that never moves, which leaves nothing to draw."""
    if not found.contest.actual.any():
        return None
    names, walk, contest = featured(found), found.walk, found.contest
    return Diagnostics(
        featured=names,
        profits=profits(found, found.terms) if found.terms else None,
        error_saved={name: error_saved(found, name) for name in names},
        fits=fits(walk) if walk else pd.DataFrame(),
        calibration=calibration(walk) if walk else None,
        records={} if walk else {name: by_strength(contest.rows, contest.forecasts[name]) for name in names},
    )


def featured(found: Evaluation) -> list[str]:
    """The verdict's best model, and the ensemble that makes the forecast."""
    names = dict.fromkeys([found.verdict.best, ENSEMBLE])
    return [name for name in names if name in found.contest.contenders]


def profits(found: Evaluation, terms: TradingTerms) -> Profits:
    """Of the featured models and the next best."""
    ranked = found.scores.loc[found.contest.contenders].sort_values("p_adjusted", kind="stable").index
    names = list(dict.fromkeys([*featured(found), *ranked]))[:_MOST_MODELS]
    nets = {name: terms.follow(name, found.contest.expected[name]).net for name in names} | {HOLDING: terms.hold().net}
    times = terms.times
    wealth = pd.DataFrame({name: np.cumsum(net) for name, net in nets.items()}, times)
    in_logs = bool(np.abs(wealth.to_numpy()).max() > _LARGEST_PLAIN_GROWTH)
    drawdowns = pd.DataFrame({name: -drawdown(net) for name, net in nets.items()}, times)
    return Profits(wealth if in_logs else wealth.apply(growth), drawdowns, in_logs)


def error_saved(found: Evaluation, name: str) -> pd.DataFrame:
    """The error that a model has `saved` on the benchmark so far, and the `low` and `high` that luck would give.

    It ends at R squared or, for volatility, at the mean QLIKE saved. A forecast of returns that knows nothing adds its
    own square to the error, so there the band sinks. It is as wide as the verdict's correction for the models tried.
    """
    contest, expected = found.contest, found.contest.scored[name]
    benchmark = contest.loss(contest.benchmark)
    saved = benchmark - contest.loss(expected)
    gains = contest.target.gains(contest.actual, contest.benchmark, expected)
    centre = np.cumsum(saved - gains)
    margin = contest.skill.critical * np.sqrt(contest.overlap * np.cumsum((gains - gains.mean()) ** 2))
    columns = {"saved": np.cumsum(saved), "low": centre - margin, "high": centre + margin}
    whole = (
        len(saved) if contest.target.objective.logarithmic else benchmark.sum()
    )  # a loss in logs is relative already
    return pd.DataFrame(columns, pd.Index(found.forecasts.time)) / whole


def fits(walk: WalkForward) -> pd.DataFrame:
    """Each model's mean fit to its `training` windows, and to the `test` steps that followed them."""
    table = {}
    for name in walk.folds:
        tested = [fold for fold in walk.folds[name] if np.isfinite(fold.test_fit)]
        if tested and name != walk.target.benchmarks[0]:
            test = np.average([fold.test_fit for fold in tested], weights=[len(fold.forecasts) for fold in tested])
            table[name] = {"training": mean_train_fit(walk.folds[name]), "test": test}
    return pd.DataFrame.from_dict(table, orient="index")


def calibration(walk: WalkForward) -> Calibration:
    ranges = {level: walk.prediction(level=level) for level in _LEVELS}
    scored = slice(len(walk.times))
    held = pd.DataFrame({level: each.held[scored] for level, each in ranges.items()})
    count = int(np.clip(len(held) // _FEWEST_IN_STRETCH, 1, _MOST_STRETCHES))
    stretch = np.arange(len(held)) * count // len(held)
    ends = walk.times[np.cumsum(np.bincount(stretch)) - 1]
    actual, p_up = ranges[DEFAULT_LEVEL].actual[scored], ranges[DEFAULT_LEVEL].p_up[scored]
    rises = _hits_by(p_up, actual, np.ones(len(actual)), most=8) if walk.target.directional else ()
    overall = {level: each.coverage for level, each in ranges.items()}
    return Calibration(held.groupby(stretch).mean().set_axis(ends), overall, rises)


def by_strength(rows: Window, forecasts: Floats) -> tuple[Group, ...]:
    """Forecasts from weak to strong, and the share of their signs that were right, or the deviation that followed."""
    over = ~np.isnan(rows.next_returns)
    sizes, actual = rows.target.strength(rows, forecasts)[over], rows.actual[over]
    if rows.target.directional:
        return _hits_by(sizes, actual, rows.unknown_part(forecasts)[over], most=5)

    def deviation(chosen: Flags) -> Estimate:
        centre, low, high = np.sqrt(np.maximum(mean_interval(actual[chosen]), 0))
        return centre, low, high

    return grouped(sizes, deviation, most=5)


def grouped(values: Floats, measure: Callable[[Flags], Estimate], *, most: int) -> tuple[Group, ...]:
    """Splits the steps by value into groups of about equal size, with ties kept together, and measures each."""
    if not len(values):
        return ()
    count = int(np.clip(len(values) // _FEWEST_IN_GROUP, 1, most))
    labels = np.searchsorted(np.quantile(values, np.arange(1, count) / count, method="lower"), values)
    parts = [(values[chosen], measure(chosen)) for chosen in (labels == label for label in np.unique(labels))]
    return tuple(Group(part.min(), part.max(), part.mean(), len(part), *estimate) for part, estimate in parts)


def mean_interval(values: Floats) -> Estimate:
    mean, margin = values.mean(), special.ndtri(0.975) * values.std() / np.sqrt(max(len(values) - 1, 1))
    return mean, mean - margin, mean + margin


def _hits_by(values: Floats, actual: Floats, calls: Floats, *, most: int) -> tuple[Group, ...]:
    counted = (actual != 0) & (calls != 0)
    actual, calls = actual[counted], calls[counted]

    def right(chosen: Flags) -> Estimate:
        hits = hit_rate(actual[chosen], calls[chosen])
        return hits.rate, hits.low, hits.high

    return grouped(values[counted], right, most=most)
