"""The figures behind the report's charts. All are of forecasts made out of sample."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from evofx.arrays import Flags, Floats
from evofx.backtest.folds import mean_train_fit
from evofx.backtest.prediction import DEFAULT_LEVEL
from evofx.backtest.trading import HOLDING
from evofx.backtest.walk_forward import WalkForward
from evofx.models.lineup import ENSEMBLE
from evofx.stats.direction import hit_rate
from evofx.stats.ranges import RangeRecord
from evofx.targets import Window
from evofx.verdict.contest import Contest
from evofx.verdict.earnings import Earnings
from evofx.verdict.evaluation import Evaluation
from evofx.verdict.fan import fan
from evofx.verdict.outside.strategies.evaluation import StrategyEvaluation

REALISED = "what came"
_FEWEST_IN_GROUP = 30
_LEVELS = (0.5, DEFAULT_LEVEL, 0.99)
_MOST_STRETCHES, _MISSES_IN_STRETCH = 12, 10
_MOST_FOR_VOLATILITY, _FEWEST_FOR_VOLATILITY = 300, 5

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
class Calibration:
    """How the ranges held: a record for each of several levels, and rises by the chance that they were given.

    `misses` has the shares `below` and `above` the range at `level`, by the end of each stretch that has enough cases.
    """

    records: tuple[RangeRecord, ...]
    level: float
    misses: pd.DataFrame
    rises: tuple[Group, ...]


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """Tables are by model, for the featured ones. What does not apply to a contest is None or empty."""

    fan: pd.DataFrame | None
    earnings: Earnings | None
    volatility: pd.DataFrame | None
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
        fan=fan(found.panel, [found.forecast]) if found.forecast else None,
        calibration=calibration(walk) if walk else None,  # before the long tables, since it needs much memory
        earnings=earnings(found),
        volatility=volatility(found),
        error_saved={name: error_saved(found, name) for name in names},
        fits=fits(walk, contest) if walk else pd.DataFrame(),
        records={} if walk else {name: by_strength(contest.rows, contest.forecasts[name]) for name in names},
    )


def featured(found: Evaluation) -> list[str]:
    """The verdict's best model, and the ensemble that makes the forecast."""
    names = dict.fromkeys([found.verdict.best, ENSEMBLE])
    return [name for name in names if name in found.contest.contenders]


def earnings(found: Evaluation) -> Earnings | None:
    terms, holding, contest = found.terms, found.holding, found.contest
    if terms is None or holding is None:
        return None
    return Earnings.of(
        found.scores.loc[contest.contenders],
        holding,
        lambda name: terms.trade(found.positions[name]).net,
        terms.boundaries,
        found.verdict.trader,
    )


def strategy_earnings(found: StrategyEvaluation) -> Earnings:
    return Earnings.of(
        found.scores,
        found.holding,
        lambda name: found.holding_returns if name == HOLDING else found.returns[name].to_numpy(),
        pd.DatetimeIndex(found.returns.index.insert(0, found.start)),
        found.verdict.trader or found.verdict.best,
    )


def volatility(found: Evaluation) -> pd.DataFrame | None:
    """The volatility a year that was `realised`, and that the featured models forecast, in each stretch of time."""
    contest = found.contest
    if contest.target.directional:
        return None
    variances = pd.DataFrame({name: contest.expected[name] for name in featured(found)} | {REALISED: contest.actual})
    means = _by_stretch(variances, contest.times, _FEWEST_FOR_VOLATILITY, _MOST_FOR_VOLATILITY)
    return (means * found.panel.steps_per_year / contest.target.horizon) ** 0.5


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
    return pd.DataFrame(columns, pd.Index(found.forecasts.time)) / _whole(contest, benchmark)


def fits(walk: WalkForward, contest: Contest) -> pd.DataFrame:
    """Each model's mean fit to its `training` windows, and its fit to the `test` steps as they were scored."""
    plainest, *names = dict.fromkeys([walk.target.benchmarks[0], *walk.folds])
    naive = contest.loss(contest.scored[plainest])
    saved = {name: (naive - contest.loss(contest.scored[name])).sum() / _whole(contest, naive) for name in names}
    return pd.DataFrame({"training": {name: mean_train_fit(walk.folds[name]) for name in names}, "test": saved})


def _whole(contest: Contest, losses: Floats) -> float:
    """What a saving on those losses is a share of. A loss in logs is relative already."""
    return len(losses) if contest.target.objective.logarithmic else float(losses.sum())


def calibration(walk: WalkForward) -> Calibration:
    asked, scored, horizon = walk.prediction(), slice(len(walk.times)), walk.target.horizon
    records = [asked.record, *(walk.prediction(level=level).record for level in _LEVELS if level != asked.level)]
    actual = asked.actual[scored]
    missed = pd.DataFrame({"below": actual < asked.low[scored], "above": actual > asked.high[scored]})
    fewest = horizon * round(_MISSES_IN_STRETCH / (1 - asked.level))
    rises = _hits_by(asked.p_up[scored], actual, walk.rows.counted[scored].astype(float), horizon, most=8)
    return Calibration(
        tuple(sorted(records, key=lambda record: record.level)),
        asked.level,
        _by_stretch(missed, walk.times, fewest, _MOST_STRETCHES),
        rises if walk.target.directional else (),
    )


def _by_stretch(table: pd.DataFrame, times: pd.DatetimeIndex, fewest: int, most: int) -> pd.DataFrame:
    """The means in at `most` equal stretches of at least the `fewest` rows, by the time at which each ends."""
    stretch = np.arange(len(table)) * np.clip(len(table) // fewest, 1, most) // len(table)
    return table.groupby(stretch).mean().set_axis(times[np.cumsum(np.bincount(stretch)) - 1])


def by_strength(rows: Window, forecasts: Floats) -> tuple[Group, ...]:
    """Forecasts from weak to strong, and the share of their signs that were right, or the deviation that followed."""
    over, horizon = ~np.isnan(rows.next_returns) & rows.counted, rows.target.horizon
    sizes, actual = rows.target.strength(rows, forecasts)[over], rows.actual[over]
    if rows.target.directional:
        return _hits_by(sizes, actual, rows.unknown_part(forecasts)[over], horizon, most=5)

    def deviation(chosen: Flags) -> Estimate:
        centre, low, high = np.sqrt(np.maximum(mean_interval(actual[chosen], horizon), 0))
        return centre, low, high

    return grouped(sizes, deviation, most=5, overlap=horizon)


def grouped(values: Floats, measure: Callable[[Flags], Estimate], *, most: int, overlap: int = 1) -> tuple[Group, ...]:
    """Splits the steps by value into groups of about equal size, with ties kept together, and measures each.

    `overlap` consecutive steps make one case, and too few cases make no group.
    """
    if not (count := min(len(values) // (_FEWEST_IN_GROUP * overlap), most)):
        return ()
    labels = np.searchsorted(np.quantile(values, np.arange(1, count) / count, method="lower"), values)
    parts = [(values[chosen], measure(chosen)) for chosen in (labels == label for label in np.unique(labels))]
    return tuple(Group(part.min(), part.max(), part.mean(), len(part), *estimate) for part, estimate in parts)


def mean_interval(values: Floats, overlap: int = 1) -> Estimate:
    mean, margin = values.mean(), special.ndtri(0.975) * values.std() / np.sqrt(max(len(values) / overlap - 1, 1))
    return mean, mean - margin, mean + margin


def _hits_by(values: Floats, actual: Floats, calls: Floats, overlap: int, *, most: int) -> tuple[Group, ...]:
    counted = (actual != 0) & (calls != 0)
    actual, calls = actual[counted], calls[counted]

    def right(chosen: Flags) -> Estimate:
        hits = hit_rate(actual[chosen], calls[chosen], overlap)
        return hits.rate, hits.low, hits.high

    return grouped(values[counted], right, most=most, overlap=overlap)
