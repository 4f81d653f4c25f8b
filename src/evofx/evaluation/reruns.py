"""Repeats the whole training on histories with no direction to find, but the same volatility."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from evofx.compute.workers import Workers
from evofx.data import Panel
from evofx.evaluation.lineup import Lineup, slow_models
from evofx.evaluation.results import Reruns
from evofx.evaluation.run import Run, run_course, set_course
from evofx.evaluation.scoring import Contest
from evofx.evaluation.settings import Settings
from evofx.evaluation.stints import mean_train_fit
from evofx.stats.significance import SIGNIFICANT

_ALARM = 0.01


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
    """Every price's return takes one shared random sign a step, which keeps volatility and co-movement."""
    signs = rng.choice([-1.0, 1.0], len(panel.prices))
    steps = np.diff(np.log(panel.prices), prepend=np.log(panel.prices[0]))
    inputs = (replace(each, values=each.values * signs) if each.kind == "return" else each for each in panel.inputs)
    prices = panel.prices[0] * np.exp(np.cumsum(signs * steps))
    return replace(panel, prices=prices, returns=panel.returns * signs, inputs=tuple(inputs))


def contest_of(run: Run) -> Contest:
    """The run without its live row."""
    return Contest(run.rows[:-1], {name: each[:-1] for name, each in run.forecasts.items()})


def rerun_on_noise(run: Run, lineup: Lineup, workers: Workers) -> Reruns:
    count, real = run.settings.reruns, _summarise(run)
    shared, summaries = workers.share(Original(run.panel, lineup, run.settings)), []
    workers.watch("Rerunning on noise", 0, count)
    slow_fits = count * len(run.schedule.starts) * slow_models(lineup)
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
    panel = flipped(original.panel, np.random.default_rng([original.settings.seed, rerun]))
    course = set_course(panel, original.lineup, original.settings, rerun=rerun)
    return _summarise(run_course(panel, original.settings, course, Workers()))


def _summarise(run: Run) -> Summary:
    tests = contest_of(run).skill()
    fits = {name: mean_train_fit(run.tracks[name]) for name in run.models}
    return Summary(float(tests.statistic.max()), bool(tests.p_adjusted.min() < SIGNIFICANT), fits)
