"""Reads the strategies' scores, and says in plain words what they show."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from evofx.data import Panel
from evofx.stats.losses import ratio
from evofx.stats.significance import SIGNIFICANT
from evofx.verdict.artefacts import impossible_moves, untradable_prices
from evofx.verdict.outside.strategies.returns import StrategyReturns
from evofx.verdict.outside.strategies.significance import StrategyTests
from evofx.verdict.verdict import Verdict, p_text

_IMPLAUSIBLE_SHARPE = 1.0  # for the low end of its interval


@dataclass(frozen=True, eq=False)
class StrategyEvidence:
    """`scores` have the highest Sharpe ratio first."""

    panel: Panel
    given: StrategyReturns
    scores: pd.DataFrame
    tests: StrategyTests

    def verdict(self) -> Verdict:
        if self.tests.foresight:
            name, share = self.tests.foresight
            text = (
                f"No verdict can be trusted: {name} is right about the very next move {share:.0%} of the time, so its "
                "positions know the return that they are about to earn (look-ahead). Date each one by the last price "
                "that went into it, which usually means moving the positions one row later."
            )
            return Verdict(False, False, name, self.scores.p_adjusted[name], text, doubtful=True)
        tradable = self._profitable and not self.panel.artefacts
        doubt = self._on_doubt()
        caveats = (self._on_rollover(), *untradable_prices(self.panel), impossible_moves(self.panel))
        text = " ".join(filter(None, [doubt, self._on_skill(), self._on_profit(doubt), *caveats, self._on_power()]))
        return Verdict(
            self._skill,
            tradable,
            self._best,
            self._p_value,
            text,
            self.tests.drift,
            doubtful=bool(doubt),
            trader=self._best,
        )

    @property
    def _skill(self) -> bool:
        return bool(self.scores.p_adjusted.min() < SIGNIFICANT)

    @property
    def _profitable(self) -> bool:
        return bool(self.scores.profit_p_adjusted.min() < SIGNIFICANT)

    @cached_property
    def _best(self) -> str:
        """The highest Sharpe ratio among the strategies that pass the hardest test that any passes."""
        passed = self.scores.profit_p_adjusted if self._profitable else self.scores.p_adjusted
        return str((passed < SIGNIFICANT).idxmax())

    @property
    def _name(self) -> str:
        """Backtesters name a strategy by its parameters, which alone do not read as a name."""
        return f"strategy {self._best}" if self._best[0].isdigit() else self._best

    @property
    def _p_value(self) -> float:
        return float(self.scores.p_adjusted[self._best] if self._skill else self.scores.p_adjusted.min())

    def _on_skill(self) -> str:
        count = len(self.scores)
        word = self.panel.step if np.median(self.given.ends - self.given.starts) == 1 else "step"
        period, before = f"over {len(self.given.ends):,} {word}s", " before costs" if self.given.terms else ""
        odds = p_text(self._p_value) + (f" after allowing for the {count:,} strategies tried" if count > 1 else "")
        if self._skill:
            return f"Evidence of skill: {period}, {self._name} gained more{before} than luck explains ({odds})."
        subject = "no strategy gained" if count > 1 else f"{self._name} gained no"
        return f"No evidence of skill: {period}, {subject} more{before} than luck explains ({odds})."

    def _on_profit(self, doubt: str) -> str:
        best, terms = self.scores.loc[self._best], self.given.terms
        costs = f"after costs of {terms.cost_text}" if terms else "as given"
        earned = f"{self._name} earned {best['annual_return']:z.1%} a year"
        earned += f" (Sharpe {best['sharpe']:z.2f})" if np.isfinite(best["sharpe"]) else ""
        if self._profitable and self.panel.artefacts:
            return f"It is not tradable, although on paper {earned}."
        if self._profitable:
            margin = f", and would break even at {best['break_even_bp']:.1f} bp" if terms else ""
            return f"{'If it is real, it' if doubt else 'It'} is tradable {costs}: {earned}{margin}."
        if self.tests.drift:
            way_out = "Give both interest rates" if terms else "Judge the positions with both interest rates"
            return (
                f"It is not tradable as shown: {earned}, but not reliably more than its average position in "
                f"{self.panel.name} did, and interest may offset that. {way_out} to see what is left."
            )
        return f"Nothing is shown to be tradable {costs}: {'at best, ' * (len(self.scores) > 1)}{earned}."

    def _on_rollover(self) -> str:
        earned = self.given.ledgers[self._best].net.sum()
        if not self.tests.at_rollover[list(self.given.ledgers).index(self._best)] > 0.25 * earned > 0:
            return ""
        return (
            "Much of that gain came around the 17:00 rollover in New York, when a wider spread moves the quote and "
            "nobody can deal at it, so the tests leave it out."
        )

    def _on_doubt(self) -> str:
        if not self._skill or self.tests.drift:
            return ""
        best, ledger = self.scores.loc[self._best], self.given.ledgers[self._best]
        figure = f"A Sharpe ratio of {best['sharpe']:.1f}" if best["sharpe"] < 100 else "A gain without risk"
        too_good = "" if best["sharpe_low"] <= _IMPLAUSIBLE_SHARPE else f"{figure} is implausible for a traded currency"
        if self.given.terms is None:
            return too_good and f"{too_good}: check that no trade used later prices, and that open trades are counted."
        # An edge that is held for many steps should survive being acted on one step late.
        position, market = ledger.position, self.given.market
        kept = ratio(np.dot(position[:-1], market[1:]), np.dot(position, market))
        fleeting = kept < 0.5 and np.diff(position).var() < 0.5 * position.var()
        opening = too_good or ("The gain comes right after each trade" if fleeting else "")
        return opening and (
            f"{opening}: check that no position used a price later than its date (look-ahead). Taken one step later, "
            f"the same positions keep {max(kept, 0):.0%} of their gain before costs."
        )

    def _on_power(self) -> str:
        if self._skill:
            return ""
        sharpe = self.tests.detectable_sharpe
        return (
            f"This much data would have shown a true Sharpe ratio of about {sharpe:.1f}; a lower one could be missed."
        )
