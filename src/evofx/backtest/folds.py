"""One model on one split: fitting it, and what is kept of that."""

from dataclasses import dataclass

import numpy as np

from evofx.arrays import Floats
from evofx.backtest.splits import Split
from evofx.models.protocol import Fitted, Leader, Model
from evofx.targets import Window

_OPENING_ROWS = 20  # of a history, too early to know its volatility, and so left out of the fit in training


@dataclass(frozen=True, eq=False)
class Fold:
    """`peeked` marks a user's model that read later rows. Only a fold that forecasts the live row keeps its `fitted`.

    `lasting` is the fit on all earlier rows, if one was made at the same time. It forecasts until the next such fit.
    """

    forecasts: Floats
    train_fit: float
    peeked: bool
    leader: Leader | None
    fitted: Fitted | None
    lasting: "Fold | None" = None

    @property
    def peeks(self) -> list[bool]:
        return [fold.peeked for fold in (self, self.lasting) if fold]


Folds = dict[str, list[Fold]]


class SplitRows:
    """One split's rows. Every model is given the same objects, so that they can share what they work out from them."""

    def __init__(self, table: Window, split: Split) -> None:
        self._rows, self._start = table[split.first : split.stop], split.start - split.first
        self._window, self._history = self._rows[: split.learnt - split.first], self._rows.without_outcomes()
        self._settled = max(_OPENING_ROWS - split.first, 0)
        self._live = split.stop >= len(table)

    def fold(self, model: Model, rng: np.random.Generator, earlier: Fitted | None = None, *, singly: bool) -> Fold:
        rows, start, learnt = self._rows, self._start, len(self._window)
        fitted = model.refit(self._window, rng, earlier)
        forecasts, peeked = model.forecast(fitted, self._history, start, singly=singly)
        settled = slice(0 if model.settings["plain"] else self._settled, learnt)
        actual, expected = rows.actual[settled], rows.unknown_part(forecasts)[settled]
        train_fit = rows.target.goodness(actual, expected, rows.actual[:learnt]) if len(actual) else np.nan
        kept = fitted if self._live or model.inherits else None
        return Fold(np.array(forecasts[start:]), train_fit, peeked, model.leader(fitted), kept)


def joined(folds: list[Fold]) -> Floats:
    """Every out-of-sample forecast of one model, the live one last."""
    return np.concatenate([fold.forecasts for fold in folds])


def lasting_folds(folds: list[Fold]) -> list[Fold]:
    return [fold.lasting for fold in folds if fold.lasting]


def mean_train_fit(folds: list[Fold]) -> float:
    fits = [fold.train_fit for fold in folds if not np.isnan(fold.train_fit)]
    return float(np.mean(fits)) if fits else np.nan
