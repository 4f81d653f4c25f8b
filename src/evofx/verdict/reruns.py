"""Repeats the whole training on histories with no direction to find, but the same volatility."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from evofx.arrays import Floats
from evofx.backtest.folds import mean_train_fit
from evofx.backtest.walk import walk_forward
from evofx.backtest.walk_forward import WalkForward
from evofx.compute.workers import Workers
from evofx.data import Panel
from evofx.models.lineup import Lineup, slow_models
from evofx.options import Settings
from evofx.stats.significance import SIGNIFICANT
from evofx.verdict.contest import Contest

_ALARM = 0.01
_PRICES = ("open", "high", "low", "close")


@dataclass(frozen=True)
class Reruns:
    """The whole training, repeated on histories whose returns had their signs flipped at random.

    `statistic` is the real history's largest statistic of skill and `statistics` are the reruns'. `significant`
    counts the reruns that would have been called skilful; `look_ahead` says that they are too many for chance.
    `train_fit` and `noise_train_fit` are each model's mean R squared in training, on the real and flipped histories.
    """

    count: int
    p_value: float
    statistic: float
    statistics: tuple[float, ...]
    significant: int
    look_ahead: bool
    train_fit: dict[str, float]
    noise_train_fit: dict[str, float]


@dataclass(frozen=True, eq=False)
class Original:
    panel: Panel
    lineup: Lineup
    settings: Settings


class Summary(NamedTuple):
    statistic: float
    significant: bool
    train_fit: dict[str, float]


def flipped(panel: Panel, rng: np.random.Generator) -> Panel:
    """Every price's return takes one shared random sign a step, which keeps volatility and co-movement.

    The bar that spans a flipped step is mirrored with it, so its high becomes its low. It keeps its volume and time.
    """
    signs = rng.choice([-1.0, 1.0], len(panel.prices))
    steps = np.diff(np.log(panel.prices), prepend=np.log(panel.prices[0]))
    prices = panel.prices[0] * np.exp(np.cumsum(signs * steps))

    def mirrored(values: Floats, by: Floats = signs) -> Floats:
        images: Floats = prices * (values / panel.prices) ** by
        return images

    bar = panel.bar
    moved: dict[str, Any] = {name: mirrored(bar.columns[name]) for name in _PRICES if name in bar.columns}
    if {"high", "low"} <= moved.keys():
        moved["high"], moved["low"] = np.where(signs > 0, [moved["high"], moved["low"]], [moved["low"], moved["high"]])
    if bar.spread is not None:
        moved["spread"] = bar.spread * prices / panel.prices
    inputs = (replace(each, values=each.values * signs) if each.kind == "return" else each for each in panel.inputs)
    return replace(
        panel,
        prices=prices,
        returns=panel.returns * signs,
        inputs=tuple(inputs),
        bar=replace(bar, **moved),
        bar_close=mirrored(panel.bar_close),
        next_open=None if panel.next_open is None else mirrored(panel.next_open, np.roll(signs, -1)),
    )


def rerun_on_noise(walk: WalkForward, lineup: Lineup, workers: Workers) -> Reruns:
    count, real = walk.settings["reruns"], _summarise(walk)
    shared, summaries = workers.share(Original(walk.panel, lineup, walk.settings)), []
    workers.watch("Rerunning on noise", 0, count)
    slow_fits = count * len(walk.schedule.starts) * slow_models(lineup)
    for summary in workers.map(_rerun, shared, range(1, count + 1), slow_fits):
        summaries.append(summary)
        workers.watch("Rerunning on noise", len(summaries), count)
    statistics = tuple(summary.statistic for summary in summaries)
    significant = sum(summary.significant for summary in summaries)
    noise_fits = pd.DataFrame([summary.train_fit for summary in summaries]).mean()
    return Reruns(
        count=count,
        p_value=(1 + sum(statistic >= real.statistic for statistic in statistics)) / (count + 1),
        statistic=real.statistic,
        statistics=statistics,
        significant=significant,
        look_ahead=bool(special.bdtrc(significant - 1, count, SIGNIFICANT) < _ALARM),
        train_fit=real.train_fit,
        noise_train_fit={str(name): float(fit) for name, fit in noise_fits.items()},
    )


def _rerun(original: Original, rerun: int) -> Summary:
    panel = flipped(original.panel, np.random.default_rng([original.settings["seed"], rerun]))
    return _summarise(walk_forward(panel, original.settings, original.lineup, Workers(), rerun=rerun))


def _summarise(walk: WalkForward) -> Summary:
    tests = Contest.of(walk).skill
    fits = {name: mean_train_fit(folds) for name, folds in walk.folds.items()}
    return Summary(float(tests.statistic.max()), bool(tests.p_adjusted.min() < SIGNIFICANT), fits)
