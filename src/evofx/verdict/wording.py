"""Reads the scores, and says in plain words what they show."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.backtest.trading import TradingTerms
from evofx.data import Panel
from evofx.models import MODELS, NETWORKS
from evofx.stats.significance import SIGNIFICANT, clark_west, least_visible_correlation
from evofx.verdict.artefacts import likely_leak
from evofx.verdict.contest import Contest
from evofx.verdict.reruns import Reruns
from evofx.verdict.verdict import Verdict

_IMPLAUSIBLE_R_SQUARED, _IMPLAUSIBLE_SHARPE = 0.02, 1.0


def p_text(p_value: float) -> str:
    digits = 4 if round(p_value, 3) == SIGNIFICANT else 3 if p_value < 0.1 else 2
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.{digits}f}"


@dataclass(frozen=True, eq=False)
class Evidence:
    """`past_mean` forecasts each next return by the mean of earlier ones, to tell skill from drift."""

    panel: Panel
    contest: Contest
    scores: pd.DataFrame
    terms: TradingTerms | None
    past_mean: Floats
    reruns: Reruns | None = None

    def verdict(self) -> Verdict:
        if not self.contest.actual.any():
            text = (
                f"{self.panel.name} never moves in the test period, so it is forecast at its level. "
                "No change is exactly right, and ratios to its error are undefined."
            )
            return Verdict(False, None if self.terms is None else False, None, None, text)
        caveat = self.contest.target.caveat(self.contest.rows)
        sentences = [self._on_skill(), self._on_rivals(), self._on_profit(), self._on_doubt(), caveat]
        tradable = None if self.terms is None else self._tradable
        drift = self._skill and self._directional and self._is_drift
        return Verdict(self._skill, tradable, self._best, self._p_value, " ".join(filter(None, sentences)), drift)

    @cached_property
    def _ranked(self) -> pd.DataFrame:
        return self.scores.loc[self.contest.contenders].sort_values(
            ["p_adjusted", "statistic"], ascending=[True, False]
        )

    @property
    def _directional(self) -> bool:
        return self.contest.target.directional

    @property
    def _best(self) -> str:
        return str(self._ranked.index[0])

    @property
    def _p_value(self) -> float:
        return float(self._ranked.p_adjusted.iloc[0])

    @property
    def _sees_future(self) -> bool:
        return self.reruns is not None and self.reruns.look_ahead

    @property
    def _skill(self) -> bool:
        return self._p_value < SIGNIFICANT and not self._sees_future

    @cached_property
    def _beats_mean(self) -> bool:
        return bool(self.contest.more_accurate(self.contest.contenders, self.past_mean).p_adjusted.min() < SIGNIFICANT)

    @property
    def _is_drift(self) -> bool:
        return not self._beats_mean and clark_west(self.contest.actual, self.past_mean).p_value < SIGNIFICANT

    @property
    def _clusters(self) -> bool:
        return bool(self.contest.more_accurate(["ewma"], self.contest.expected["constant"]).p_value.min() < SIGNIFICANT)

    @property
    def _tradable(self) -> bool:
        may_be_carry = self._is_drift and not (self.terms and self.terms.has_carry)
        return self._skill and not may_be_carry and bool(self._ranked.profit_p_adjusted.min() < SIGNIFICANT)

    def _on_skill(self) -> str:
        benchmark = self.contest.target.words.benchmarks
        period = f"over {len(self.contest.rows):,} out-of-sample {self.panel.step}s"
        tried = len(self._ranked)
        odds = p_text(self._p_value) + (f" after allowing for the {tried} models tried" if tried > 1 else "")
        if self.reruns and self._sees_future:
            return (
                f"No verdict can be trusted: {self.reruns.significant} of {self.reruns.count} reruns on noise also "
                "showed skill, so a model sees the future (look-ahead)."
            )
        if not self._skill:
            return f"No evidence of skill: {period}, no model reliably beat {benchmark} (best: {self._best}, {odds})."
        if not self._directional:
            return f"Evidence of skill: {period}, {self._best} forecast volatility better than {benchmark} ({odds})."
        less_accurate = self._ranked.rmse_ratio.iloc[0] > 1
        but = f", though it was still less accurate than {benchmark}" if less_accurate else ""
        return f"Evidence of skill: {period}, {self._best}'s forecasts carried information ({odds}){but}."

    def _on_rivals(self) -> str:
        sentence = ", and ".join(filter(None, [self._on_networks(), self._on_drift()]))
        return sentence and f"{sentence[0].upper()}{sentence[1:]}."

    def _on_drift(self) -> str:
        if not self._skill or not self._directional:
            return ""
        if self._is_drift:
            return "nothing beat the past mean, so the skill is a steady drift that interest rates may offset"
        return "the skill goes beyond the past mean" if self._beats_mean else "nothing reliably beat the past mean"

    def _on_networks(self) -> str:
        expected = self.contest.expected
        if not (networks := [name for name in expected if name in NETWORKS]):
            return ""
        simple = [name for name in expected if name in MODELS and name not in NETWORKS]
        baseline = min(simple, key=lambda name: self.contest.loss(expected[name]).mean())
        p_values = self.contest.more_accurate(networks, expected[baseline]).p_adjusted
        if p_values.min() < SIGNIFICANT:
            return (
                f"the {p_values.idxmin()} network beat the best simple baseline ({baseline}, {p_text(p_values.min())})"
            )
        return f"no network reliably beat the best simple baseline ({baseline})"

    def _on_profit(self) -> str:
        if self.terms is None:
            return ""
        costs = f"costs of {self.terms.cost_text}"
        if self._tradable:
            trader = self._ranked.sort_values(["profit_p_adjusted", "sharpe"], ascending=[True, False]).iloc[0]
            return (
                f"It survives {costs}: {trader.name} earned {trader.annual_return:.1%} a year (Sharpe "
                f"{trader.sharpe:.2f}), and would break even at {trader.break_even_bp:.1f} bp."
            )
        if self._skill and self._is_drift and not self.terms.has_carry:
            return "It is not tradable as shown: add --rates to see what is left after interest."
        caller = self._ranked.sort_values("direction_p_value").iloc[0]
        if caller.direction_p_value * len(self._ranked) < SIGNIFICANT:
            outcome = f"{costs} eat it" if caller.total_return <= 0 else f"its profit after {costs} is no proof"
            return (
                f"Direction is predictable ({caller.name} got {caller.hit_rate:.1%} of signs right, "
                f"{p_text(caller.direction_p_value)}), but {outcome}: it breaks even at {caller.break_even_bp:.2f} bp."
            )
        return f"Nothing is shown to be tradable after {costs}."

    def _on_doubt(self) -> str:
        if self._sees_future:
            return ""
        if not self._directional:
            captured = not self._skill and self._clusters
            return "Volatility does cluster, and EWMA already captures that." if captured else ""
        if not self._skill:
            correlation = least_visible_correlation(len(self.contest.rows), len(self._ranked))
            return (
                f"This much data would have shown an edge of about {0.5 + np.arcsin(correlation) / np.pi:.1%} right "
                f"signs (R² {correlation**2:.2%}); a smaller one could be missed."
            )
        strong = (
            self._ranked.r_squared.max() > _IMPLAUSIBLE_R_SQUARED or self._ranked.sharpe.max() > _IMPLAUSIBLE_SHARPE
        )
        if self._is_drift or not (strong or self.panel.inputs):
            return ""
        leak = likely_leak(self.contest.rows, self.panel.name, made_elsewhere=self.contest.made_elsewhere)
        opening = "This is implausibly good for a traded currency" if strong else "Such a result is most often a leak"
        return f"{opening}: check {leak}."
