"""Reads the scores, and says in plain words what they show."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.backtest.splits import DEFAULT_TRAIN
from evofx.backtest.trading import TradingTerms
from evofx.models import MODELS, NETWORKS
from evofx.stats.contests import information_tests
from evofx.stats.losses import r_squared
from evofx.stats.significance import SIGNIFICANT
from evofx.verdict import artefacts, power
from evofx.verdict.contest import Contest
from evofx.verdict.periods import only_stretch
from evofx.verdict.profit import judge_profit
from evofx.verdict.reruns import Reruns
from evofx.verdict.verdict import Verdict, p_text

_MOST_PLAUSIBLE_SHARPE = {False: 1.0, True: 2.0}  # by whether steps are intraday, where costs keep most traders out
_LEAST_PLAUSIBLE_VARIANCE_ERROR = 0.75  # even the true variance removes only a third of a squared return's error


@dataclass(frozen=True, eq=False)
class Evidence:
    contest: Contest
    scores: pd.DataFrame
    terms: TradingTerms | None
    reruns: Reruns | None = None

    def verdict(self) -> Verdict:
        contest, horizon = self.contest, self.contest.target.horizon
        if not contest.rows.actual.any():
            text = (
                f"{contest.panel.name} never moves in the test period, so it is forecast at its level. "
                "No change is exactly right, and ratios to its error are undefined."
            )
            return Verdict(False, None if self.terms is None else False, None, None, text, horizon=horizon)
        profit = self.terms and judge_profit(contest, self.scores, self.terms, skill=self._skill, drift=self._drift)
        doubt, on_prices = self._doubt(), artefacts.untradable_prices(contest.panel) if self._directional else []
        caveats = [
            artefacts.rollover_dip(contest),
            artefacts.impossible_moves(contest.panel),
            contest.target.caveat(contest.rows),
        ]
        sentences = [
            *([doubt, *on_prices, self._on_skill()] if self._skill else [self._on_skill()]),
            self._on_stretch(),
            self._on_networks(),
            self._on_drift(),
            *([] if self._skill else on_prices),
            profit.text if profit else "",
            self._on_inputs() if self._skill and not doubt else "",
            self._on_reruns(),
            self._on_what_was_missed(),
            *caveats,
        ]
        return Verdict(
            skill=self._skill,
            tradable=profit.tradable if profit else None,
            trader=profit.trader if profit else None,
            best=self._best,
            p_value=self._p_value,
            text=" ".join(filter(None, sentences)),
            drift=self._drift,
            horizon=horizon,
            detectable_r_squared=self._detectable,
            doubtful=self._skill and bool(doubt or on_prices),
            stretch=self._stretch,
            caveats=tuple(filter(None, [*on_prices, *caveats])),
        )

    @property
    def _directional(self) -> bool:
        return self.contest.target.directional

    @property
    def _best(self) -> str:
        return self.contest.ranked[0]

    @property
    def _p_value(self) -> float:
        return float(self.contest.skill.p_adjusted.min())

    @property
    def _sees_future(self) -> bool:
        return self.reruns is not None and self.reruns.look_ahead

    @property
    def _skill(self) -> bool:
        return self._p_value < SIGNIFICANT and not self._sees_future

    @cached_property
    def _past_mean(self) -> Floats:
        """Forecasts by the mean of earlier returns, which tell skill from drift."""
        contest = self.contest
        if "mean" in contest.scored and not contest.made_elsewhere:
            return contest.scored["mean"]
        means = (
            pd.Series(contest.panel.returns)
            .rolling(contest.learnt_from or DEFAULT_TRAIN, min_periods=1)
            .mean()
            .fillna(0)
        )
        return contest.as_scored(means.to_numpy()[contest.origins] * contest.target.horizon)

    @cached_property
    def _mean_has_skill(self) -> bool:
        return bool(information_tests(self.contest.bets_on([self._past_mean])).p_value[0] < SIGNIFICANT)

    @cached_property
    def _explained(self) -> float:
        """The best R squared, against no change or against a real drift, whichever leaves less to explain."""
        contest, drift = self.contest, self._past_mean * self._mean_has_skill
        rival = min(contest.benchmark, drift, key=lambda each: contest.loss(each).sum())
        return max(r_squared(contest.actual - rival, contest.scored[name] - rival) for name in contest.contenders)

    @property
    def _explains_too_much(self) -> bool:
        return self._explained > artefacts.most_plausible_r_squared(self.contest)

    @cached_property
    def _beats_mean(self) -> bool:
        """A lead that comes from a few huge moves fails a test of accuracy, but is no drift."""
        tests = self.contest.more_accurate(self.contest.contenders, self._past_mean)
        return bool(tests.p_adjusted.min() < SIGNIFICANT) or self._explains_too_much

    @cached_property
    def _drift(self) -> bool:
        return self._skill and self._directional and self._mean_has_skill and not self._beats_mean

    @cached_property
    def _stretch(self) -> tuple[str, str] | None:
        return only_stretch(self.contest, self._best) if self._skill else None

    @cached_property
    def _detectable(self) -> float | None:
        return power.detectable_r_squared(self.contest) if self._directional else None

    def _doubt(self) -> str:
        """Why the result is too good to believe, if it is."""
        contest = self.contest
        only_the_prices = self._directional and contest.panel.artefacts and not contest.panel.inputs
        if not self._skill or self._drift or only_the_prices:
            return ""
        scores = self.scores.loc[contest.contenders]
        if not self._directional:
            if contest.target.horizon > 1 or not scores.rmse_ratio.min() < _LEAST_PLAUSIBLE_VARIANCE_ERROR:
                return ""
            figure = f"errors {1 - scores.rmse_ratio.min():.0%} smaller than {contest.target.words.benchmark}'s"
        elif self._explains_too_much:
            figure = f"R² {scores.r_squared.max():.1%}"
        elif scores.sharpe.max() > _MOST_PLAUSIBLE_SHARPE[contest.panel.spacing.intraday]:
            figure = f"a Sharpe ratio of {scores.sharpe.max():.1f} after costs"
        else:
            return ""
        return (
            f"This result is implausibly good for a traded currency {self._ahead} ({figure}), so suspect a leak of "
            f"the future: check {artefacts.likely_leak(contest)}."
        )

    @property
    def _ahead(self) -> str:
        horizon, step = self.contest.target.horizon, self.contest.panel.step
        return f"one {step} ahead" if horizon == 1 else f"{horizon:,} {step}s ahead"

    def _on_skill(self) -> str:
        if self.reruns and self._sees_future:
            return (
                f"No verdict can be trusted: {self.reruns.significant} of {self.reruns.count} reruns on noise also "
                "showed skill, so a model sees the future (look-ahead)."
            )
        contest, benchmark, tried = self.contest, self.contest.target.words.benchmarks, len(self.contest.contenders)
        period = f"over {len(contest.rows):,} out-of-sample {contest.panel.step}s"
        if contest.target.horizon > 1:
            cases = len(contest.rows) // contest.overlap
            separate = f" (about {cases:,} that do not overlap)" if contest.overlap > 1 else ""
            period = f"in {len(contest.rows):,} out-of-sample forecasts {self._ahead}{separate}"
        odds = p_text(self._p_value) + (f" after allowing for the {tried:,} models tried" if tried > 1 else "")
        if not self._skill:
            return f"No evidence of skill: {period}, no model reliably beat {benchmark} (best: {self._best}, {odds})."
        if not self._directional:
            return f"Evidence of skill: {period}, {self._best} forecast volatility better than {benchmark} ({odds})."
        less_accurate = self.scores.rmse_ratio[self._best] > 1
        but = f", though they were still less accurate than {benchmark}" if less_accurate else ""
        return f"Evidence of skill: {period}, the forecasts of {self._best} carried information ({odds}){but}."

    def _on_stretch(self) -> str:
        if not self._stretch:
            return ""
        start, end = self._stretch
        return f"The skill came from one stretch only, {start} to {end}, and the rest of the test shows none."

    def _on_networks(self) -> str:
        scored = self.contest.scored
        if self.contest.made_elsewhere or not (networks := [name for name in scored if name in NETWORKS]):
            return ""
        simple = [name for name in scored if name in MODELS and name not in NETWORKS]
        baseline = min(simple, key=lambda name: self.contest.loss(scored[name]).mean())
        p_values = self.contest.more_accurate(networks, scored[baseline]).p_adjusted
        if p_values.min() >= SIGNIFICANT:
            return f"No network reliably beat the best simple baseline ({baseline})."
        network = networks[p_values.argmin()]
        return f"The {network} network beat the best simple baseline ({baseline}, {p_text(p_values.min())})."

    def _on_drift(self) -> str:
        if self._drift:
            return "Nothing beat the past mean, so the skill is a steady drift, which interest rates may offset."
        if self._skill and self._directional and self._mean_has_skill:
            return "The past mean had some skill too, but the models did better than that drift."
        return ""

    def _on_inputs(self) -> str:
        if not self._directional or self._drift or not self.contest.panel.inputs:
            return ""
        return f"Skill from other series is most often a leak: check {artefacts.likely_leak(self.contest)}."

    def _on_reruns(self) -> str:
        reruns = self.reruns
        if not (self._skill and reruns and reruns.p_value > max(SIGNIFICANT, 1 / (reruns.count + 1))):
            return ""
        return f"The reruns on noise do not confirm the skill ({p_text(reruns.p_value)})."

    def _on_what_was_missed(self) -> str:
        contest = self.contest
        if self._skill or self._sees_future:
            return ""
        if self._detectable is None:
            clusters = contest.more_accurate(["ewma"], contest.scored["constant"]).p_value[0] < SIGNIFICANT
            return "Volatility does cluster, and EWMA already captures that." if clusters else ""
        hits = 0.5 + np.arcsin(np.sqrt(self._detectable)) / np.pi
        size = f"about {hits:.1%} right signs (R² {self._detectable:.{3 if self._detectable < 1e-3 else 2}%})"
        if power.cost_of_learning(contest):
            return (
                f"This much data would have shown an edge of {size} four times in five, if it came from one simple "
                "cause; a smaller or more intricate one could be missed."
            )
        return f"This much data would have shown an edge of {size} in these forecasts, four times in five."
