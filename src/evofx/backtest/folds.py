"""One model on one split: fitting it, and what is kept of that."""

from dataclasses import dataclass

import numpy as np

from evofx.arrays import Floats
from evofx.backtest.splits import Split
from evofx.models.protocol import Fitted, Leader, Model
from evofx.targets import Window


@dataclass(frozen=True, eq=False)
class Fold:
    """`peeked` marks a user's model that read later rows. Only a model's last fold keeps its `fitted`."""

    forecasts: Floats
    train_fit: float
    test_fit: float
    peeked: bool
    leader: Leader | None
    fitted: Fitted | None


Folds = dict[str, list[Fold]]


def fit_fold(
    model: Model, table: Window, split: Split, rng: np.random.Generator, earlier: Fitted | None, *, singly: bool
) -> Fold:
    rows, learnt, start = table[split.first : split.stop], split.learnt - split.first, split.start - split.first
    fitted = model.refit(rows[:learnt], rng, earlier)
    forecasts, peeked = model.forecast(fitted, rows.without_outcomes(), start, singly=singly)
    actual, expected = rows.actual, rows.unknown_part(forecasts)
    train_fit, test_fit = (
        rows.target.goodness(actual[part], expected[part], actual[:learnt]) if len(actual[part]) else np.nan
        for part in (slice(learnt), slice(start, np.count_nonzero(~np.isnan(actual))))
    )
    needed = split.stop >= len(table) or model.inherits
    return Fold(
        np.array(forecasts[start:]), train_fit, test_fit, peeked, model.leader(fitted), fitted if needed else None
    )


def joined(folds: list[Fold]) -> Floats:
    """Every out-of-sample forecast of one model, the live one last."""
    return np.concatenate([fold.forecasts for fold in folds])


def mean_train_fit(folds: list[Fold]) -> float:
    fits = [fold.train_fit for fold in folds if not np.isnan(fold.train_fit)]
    return float(np.mean(fits)) if fits else np.nan
