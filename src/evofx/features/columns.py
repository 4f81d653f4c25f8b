"""The inputs that models see. Each is a function of its own row and earlier ones, so none needs fitting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.data import Input
from evofx.stats.smoothing import running_mean

DEFAULT_LAGS = 10
MEAN_STEPS = 5  # the article's moving average
LARGEST_MOVE = 4.0  # in usual moves; a devaluation should not own a whole window
_SPANS = (2, 3, 4, 5, 7, 10, 20)
_SIZE_SPANS = (3, 5, 10, 20)
_LONGEST_RUN = 5
_VOLATILITY_SPANS = (3, 10, 100, 500)

Form = Literal["return", "move", "sign", "size", "run", "level", "volatility", "calendar"]


@dataclass(frozen=True)
class Feature:
    """One input column: of which series, in what form, how far back (1 is the latest) and over how many steps.

    A `return` is a log return, a `move` is one divided by the volatility known before it, a `size` is the mean absolute
    move, a `run` is the signed length of a streak, a `level` is a figure less its first known value, and a `volatility`
    is the log of a recent variance over the usual one.
    """

    source: str
    form: Form
    lag: int = 1
    span: int = 1

    @property
    def name(self) -> str:
        if self.form == "calendar":
            return self.source
        return f"{self.source} {self.form}, " + (f"last {self.span}" if self.span > 1 else f"lag {self.lag}")


Columns = Iterator[tuple[Feature, Floats]]


def usual_move(returns: Floats) -> Floats:
    """The deviation to expect of the next return. A slow part keeps it from collapsing in a stale stretch."""
    squares = returns * returns
    return np.sqrt(0.95 * running_mean(squares, 0.96) + 0.05 * running_mean(squares, 0.998))


def in_units(values: Floats, unit: Floats, limit: float = LARGEST_MOVE) -> Floats:
    """`values / unit` within the limit; 0 where the value is missing or the rate has not yet moved."""
    known = (unit > 0) & ~np.isnan(values)
    return np.clip(np.divide(values, unit, out=np.zeros(known.shape), where=known), -limit, limit)


def lagged(values: Floats, steps: int) -> Floats:
    """Each row takes the value from `steps` rows earlier; 0 before the start."""
    return np.concatenate([np.zeros(min(steps, len(values))), values[: max(len(values) - steps, 0)]])


def recent_sum(values: Floats, steps: int) -> Floats:
    total = values.copy()
    for back in range(1, steps):
        total[back:] += values[:-back]
    return total


def direction_features(target: Input, others: Sequence[Input], lags: int | None) -> Columns:
    """Every series' recent moves, their signs, sums, sizes and runs. None reaches back past a given `lags`."""
    for series in (target, *others):
        if series.kind != "return":
            yield from _levels(series, lags or 1)
            continue
        moves, signs = _moves(series.values), np.sign(np.nan_to_num(series.values))
        yield from _lags(series.name, "move", moves, lags or DEFAULT_LAGS)
        yield from _lags(series.name, "sign", signs, lags or DEFAULT_LAGS)
        for span in _SPANS:
            if lags is None or span <= lags:
                yield Feature(series.name, "move", span=span), recent_sum(moves, span) / np.sqrt(span)
        for span in _SIZE_SPANS:
            if lags is None or span <= lags:
                yield Feature(series.name, "size", span=span), recent_sum(np.abs(moves), span) / span
        if lags is None or lags >= _LONGEST_RUN:
            yield Feature(series.name, "run", span=_LONGEST_RUN), _run(signs)


def volatility_features(target: Input, others: Sequence[Input], lags: int | None, times: pd.DatetimeIndex) -> Columns:
    """Recent moves, volatility over several spans, and the clock, since news keeps to a timetable."""
    for series in (target, *others):
        if series.kind != "return":
            yield from _levels(series, lags or 1)
            continue
        yield from _lags(series.name, "move", _moves(series.values), lags or 2)
        usual = usual_move(series.values) ** 2
        for span in _VOLATILITY_SPANS:
            relative = in_units(running_mean(series.values**2, 1 - 1 / span), usual, limit=20)
            yield Feature(series.name, "volatility", span=span), np.log(np.maximum(relative, 0.05))
    yield Feature("day of the week", "calendar"), times.day_of_week.to_numpy(float)
    yield Feature("hour of the day", "calendar"), times.hour.to_numpy(float)


def published_features(target: Input, others: Sequence[Input], lags: int | None) -> Columns:
    """The two studies' inputs: the other series, the target's last returns (three if alone) and their 5-step mean."""
    for series in (*others, target):
        if series.kind == "return":
            yield from _lags(series.name, "return", np.nan_to_num(series.values), lags or (1 if others else 3))
        else:
            yield from _levels(series, lags or 1)
    mean = recent_sum(np.nan_to_num(target.values), MEAN_STEPS) / MEAN_STEPS
    yield Feature(target.name, "return", span=MEAN_STEPS), mean


def _moves(returns: Floats) -> Floats:
    return in_units(returns, lagged(usual_move(returns), 1))


def _run(signs: Floats) -> Floats:
    """How many of the steps before the latest went its way with no break, with its sign."""
    unbroken = np.cumprod([lagged(signs, back) == signs for back in range(1, _LONGEST_RUN)], axis=0, dtype=np.int8)
    run: Floats = signs * unbroken.sum(axis=0)
    return run


def _lags(source: str, form: Form, values: Floats, lags: int) -> Columns:
    for back in range(lags):
        yield Feature(source, form, lag=back + 1), lagged(values, back)


def _levels(series: Input, lags: int) -> Columns:
    """Counted from the first known value, so that the zeros before it are no jump; later gaps take the recent mean."""
    missing = np.isnan(series.values)
    levels = series.values - series.values[np.argmin(missing)]
    yield from _lags(series.name, "level", np.where(missing, running_mean(levels, 0.998), levels), lags)
