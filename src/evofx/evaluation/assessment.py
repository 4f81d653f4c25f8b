"""Puts scores, verdict and notices together, for our own walk or for forecasts made elsewhere."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from evofx.compute.workers import Workers
from evofx.data import Panel
from evofx.evaluation.artefacts import autocorrelation_artefact, wrong_units
from evofx.evaluation.lineup import Lineup
from evofx.evaluation.reruns import contest_of, rerun_on_noise
from evofx.evaluation.results import Forecast, Reruns, Verdict, plain_data
from evofx.evaluation.run import Run
from evofx.evaluation.scoring import Contest, score
from evofx.evaluation.settings import DEFAULT_TRAIN, Settings
from evofx.evaluation.stints import mean_train_fit
from evofx.evaluation.trading import Terms
from evofx.evaluation.verdict import Findings
from evofx.stats.backtest import Performance, performance


@dataclass(frozen=True, eq=False)
class Assessment:
    """`scores` has a row a model. `forecasts` has a row a step: `origin`, `time`, `actual` and a column a model.

    `forecast` and `run` are None for forecasts made elsewhere; `terms` is None for volatility, which is not traded.
    """

    panel: Panel
    settings: Settings
    contest: Contest
    terms: Terms | None
    scores: pd.DataFrame
    forecasts: pd.DataFrame
    verdict: Verdict
    notices: tuple[str, ...]
    forecast: Forecast | None = None
    reruns: Reruns | None = None
    run: Run | None = None

    @property
    def series(self) -> str:
        return self.panel.name

    @property
    def target(self) -> str:
        return self.settings.target

    @property
    def test_steps(self) -> int:
        return len(self.forecasts)

    @property
    def holding(self) -> Performance | None:
        """Buying one unit and keeping it."""
        return performance(self.terms.hold(), self.terms.steps_per_year) if self.terms else None

    @property
    def backtest(self) -> pd.DataFrame | None:
        """Every step's price and return, and each model's position, costs, carry and equity."""
        if self.terms is None:
            return None
        account = pd.DataFrame({"price": self.contest.rows.prices} | self.terms.account(self.contest.expected))
        return pd.concat([self.forecasts[["origin", "time"]], account], axis=1)

    def to_dict(self) -> dict[str, Any]:
        fields = {
            "series": self.series,
            "target": self.target,
            "test_steps": self.test_steps,
            "notices": self.notices,
            "models": self.scores.to_dict("index"),
            "buy_and_hold": self.holding,
            "reruns": self.reruns,
            "verdict": self.verdict,
        }
        converted: dict[str, Any] = plain_data(fields | ({"forecast": self.forecast} if self.forecast else {}))
        return converted


def assess(
    panel: Panel, settings: Settings, contest: Contest, times: pd.DatetimeIndex, reruns: Reruns | None = None
) -> Assessment:
    """`times` is when each outcome came."""
    rows = contest.rows
    terms = None if contest.of_variance else Terms.of(panel, rows, times, settings)
    scores = score(contest, terms)
    past_mean = pd.Series(panel.returns).rolling(settings.train or DEFAULT_TRAIN, min_periods=1).mean().fillna(0)
    drift = contest.expected.get("mean", past_mean.to_numpy()[panel.times.get_indexer(rows.times)])
    verdict = Findings(panel, contest, scores, terms, drift, reruns).verdict()
    artefact = autocorrelation_artefact(panel.name, panel.returns[~np.isnan(panel.returns)])
    notices = (*panel.notices, *([artefact, terms.notice] if terms else []), *wrong_units(scores, settings.target))
    forecasts = pd.DataFrame({"origin": rows.times, "time": times, "actual": rows.outcomes} | contest.forecasts)
    return Assessment(
        panel, settings, contest, terms, scores, forecasts, verdict, tuple(filter(None, notices)), reruns=reruns
    )


def assess_run(run: Run, lineup: Lineup, workers: Workers) -> Assessment:
    reruns = rerun_on_noise(run, lineup, workers) if run.settings.reruns else None
    assessment = assess(run.panel, run.settings, contest_of(run), run.times, reruns)
    ranges = run.ranges()
    low, high = (ranges.centre + side * ranges.half_width for side in (-1, 1))
    if run.settings.target == "volatility":
        bounds = {"low": 0 * low, "high": high**2}
    else:
        bounds = {"low": run.rows.expecting(low), "high": run.rows.expecting(high)}
    train_fits = pd.Series({name: mean_train_fit(run.tracks[name]) for name in run.models})
    return replace(
        assessment,
        scores=assessment.scores.assign(train_fit=train_fits),
        forecasts=assessment.forecasts.assign(**{name: bound[:-1] for name, bound in bounds.items()}),
        notices=(*assessment.notices, *_notices_of_walk(run)),
        forecast=run.forecast(),
        run=run,
    )


def _notices_of_walk(run: Run) -> list[str]:
    notices = [
        f"Look-ahead: the forecasts of {name} moved when later rows were withheld, so it reads them (or its predict is "
        "random). It was shown one row at a time instead, so its scores are of what it could have known."
        for name in run.models
        if any(stint.peeked for stint in run.tracks[name])
    ]
    if run.settings.train is None and run.schedule.train < DEFAULT_TRAIN:
        notices.append(
            f"The history is short, so models train on {run.schedule.train:,} steps "
            f"and refit every {run.schedule.test:,}."
        )
    return notices
