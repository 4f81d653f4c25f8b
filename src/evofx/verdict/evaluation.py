"""The one pipeline from a panel to its verdict, whose last part also serves forecasts made elsewhere."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from evofx.backtest import statements
from evofx.backtest.costs import costs_of
from evofx.backtest.folds import mean_train_fit
from evofx.backtest.positions import Positions
from evofx.backtest.splits import DEFAULT_TRAIN
from evofx.backtest.trading import HOLDING, TradingTerms
from evofx.backtest.walk import Checkpoint, walk_forward
from evofx.backtest.walk_forward import WalkForward
from evofx.compute.workers import Workers
from evofx.data import Panel
from evofx.errors import InputError
from evofx.jsonable import jsonable
from evofx.models import Lineup
from evofx.options import Settings
from evofx.stats.backtest import Performance, performance
from evofx.stats.ranges import RangeRecord
from evofx.targets import target_named
from evofx.verdict.artefacts import rollover_notice, wrong_units
from evofx.verdict.contest import Contest
from evofx.verdict.forecast import Forecast, live_forecast
from evofx.verdict.periods import period_records, scores_by_period
from evofx.verdict.reruns import Reruns, rerun_on_noise
from evofx.verdict.scores import score
from evofx.verdict.verdict import Verdict
from evofx.verdict.wording import Evidence


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`scores` has a row a model. `forecasts` has a row a step: `origin`, `time`, `actual` and a column a model.

    `forecast` and `walk` are None for forecasts made elsewhere; `terms` is None for a target that is not traded.
    """

    panel: Panel
    settings: Settings
    contest: Contest
    terms: TradingTerms | None
    scores: pd.DataFrame
    forecasts: pd.DataFrame
    verdict: Verdict
    notices: tuple[str, ...]
    forecast: Forecast | None = None
    ranges: RangeRecord | None = None
    reruns: Reruns | None = None
    walk: WalkForward | None = None

    @property
    def series(self) -> str:
        return self.panel.name

    @property
    def target(self) -> str:
        return self.contest.target.name

    @property
    def test_steps(self) -> int:
        return len(self.forecasts)

    @cached_property
    def periods(self) -> pd.DataFrame:
        """The scores in equal parts of the test period: a row for each part and model."""
        return scores_by_period(self.contest)

    @property
    def holding(self) -> Performance | None:
        """Buying one unit and keeping it."""
        return performance(self.terms.hold(), self.terms.steps_per_year) if self.terms else None

    @property
    def backtest(self) -> pd.DataFrame | None:
        """Every step's price and return, and each model's position, costs, carry and equity."""
        return pd.concat(stretches, ignore_index=True) if (stretches := self.account()) else None

    def account(self) -> Iterator[pd.DataFrame] | None:
        """`backtest`, a stretch of rows at a time."""
        return self.terms.account(self.positions) if self.terms else None

    @property
    def trades(self) -> pd.DataFrame | None:
        """A row for each trade of each model."""
        return self._statement(statements.trades)

    @property
    def years(self) -> pd.DataFrame | None:
        """A row for each model and calendar year."""
        return self._statement(statements.years)

    @cached_property
    def drawdowns(self) -> pd.DataFrame | None:
        """By model, its worst drawdown: the `depth`, `peak`, `trough`, and when it was `recovered`."""
        if (terms := self.terms) is None:
            return None
        times = terms.boundaries
        worst = {name: statements.worst_drawdown(terms.trade(each).net, times) for name, each in self.positions.items()}
        return pd.DataFrame(worst.values(), pd.Index(worst, name="model"))

    def _statement(self, statement: statements.Statement) -> pd.DataFrame | None:
        return statements.stacked(statement, self.terms, self.positions) if self.terms else None

    @cached_property
    def positions(self) -> dict[str, Positions]:
        """Each model's, and those of buying and holding."""
        if (terms := self.terms) is None:
            return {}
        taken = {name: terms.positions(name, each) for name, each in self.contest.expected.items()}
        return taken | {HOLDING: terms.holding}

    def own_walk(self) -> WalkForward:
        if self.walk is None:
            raise InputError("Forecasts made elsewhere have no model to look inside. Explain a result of evaluate.")
        return self.walk

    def _labelled(self, value: object) -> object:
        return self.panel.label(value) if isinstance(value, pd.Timestamp) else None if value is pd.NaT else value

    def to_dict(self) -> dict[str, Any]:
        fields = {
            "series": self.series,
            "target": self.target,
            "test_steps": self.test_steps,
            "impossible_moves": self.panel.impossible_moves,
            "notices": self.notices,
            "models": self.scores.to_dict("index"),
            "periods": period_records(self.periods),
            "buy_and_hold": self.holding,
            "ranges": self.ranges,
            "drawdowns": None if self.drawdowns is None else self.drawdowns.map(self._labelled).to_dict("index"),
            "reruns": self.reruns,
            "verdict": self.verdict,
        }
        converted: dict[str, Any] = jsonable(fields | ({"forecast": self.forecast} if self.forecast else {}))
        return converted


def evaluate_panel(
    panel: Panel, settings: Settings, lineup: Lineup, workers: Workers, checkpoint: Checkpoint | None = None
) -> Evaluation:
    if settings["reruns"] and not target_named(name := settings["target"]).directional:
        raise InputError(f"--reruns cannot test --target {name}: flipping signs leaves squared returns the same.")
    costs_of(panel, settings)  # an unknown pip is asked for before the work
    walk = walk_forward(panel, settings, lineup, workers, checkpoint)
    reruns = rerun_on_noise(walk, lineup, workers) if settings["reruns"] else None
    found, ranges = assess(panel, settings, Contest.of(walk), reruns), walk.prediction()
    low, high = (
        bound[: found.test_steps] for bound in walk.target.bounds(walk.rows, ranges.low, ranges.high, ranges.level)
    )
    train_fits = pd.Series({name: mean_train_fit(folds) for name, folds in walk.folds.items()})
    return replace(
        found,
        scores=found.scores.assign(train_fit=train_fits),
        forecasts=pd.DataFrame({**found.forecasts, "low": low, "high": high}, copy=False),
        notices=(*found.notices, *_notices_of_walk(walk)),
        forecast=live_forecast(walk, found.verdict),
        ranges=ranges.record,
        walk=walk,
    )


def assess(panel: Panel, settings: Settings, contest: Contest, reruns: Reruns | None = None) -> Evaluation:
    rows, target = contest.rows, contest.target
    terms = TradingTerms.of(panel, contest.origins, settings, target.horizon) if target.directional else None
    scores = score(contest, terms)
    verdict = Evidence(contest, scores, terms, reruns).verdict()
    notices = (
        *panel.notices,
        f"{terms.rule_text} {terms.notice}" if terms else "",
        rollover_notice(contest),
        *wrong_units(scores, contest.target),
    )
    steps = {"origin": rows.times, "time": contest.times, "actual": rows.outcomes}
    forecasts = pd.DataFrame(steps | contest.forecasts, copy=False)
    return Evaluation(
        panel, settings, contest, terms, scores, forecasts, verdict, tuple(filter(None, notices)), reruns=reruns
    )


def _notices_of_walk(walk: WalkForward) -> list[str]:
    notices = [
        f"Look-ahead: the forecasts of {name} moved when later rows were withheld, so it reads them (or its predict is "
        "random). It was shown one row at a time instead, so its scores are of what it could have known."
        for name, folds in walk.folds.items()
        if any(fold.peeked for fold in folds)
    ]
    if walk.settings["train"] is None and walk.schedule.train < DEFAULT_TRAIN:
        notices.append(
            f"The history is short, so models train on {walk.schedule.train:,} steps "
            f"and refit every {walk.schedule.test:,}."
        )
    return notices
