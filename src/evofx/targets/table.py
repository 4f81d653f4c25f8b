"""Turns aligned series into the rows that models learn from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Floats
from evofx.data import Input, Panel
from evofx.errors import InputError
from evofx.features.feature import Feature, Sources
from evofx.features.moves import usual_move
from evofx.features.published import published_features
from evofx.targets.rows import Window
from evofx.targets.target import Target, sums_ahead

MOST_VALUES = 400_000_000


def origins(returns: Floats) -> Flags:
    """The rows that a forecast can start from: not the first, which has no return, nor one that a hole follows."""
    usable = np.append(~np.isnan(returns[1:]), True)
    usable[0] = False
    return usable


def outcome_times(panel: Panel, horizon: int) -> pd.DatetimeIndex:
    """When the outcome came, for each origin but the last `horizon`, which have none yet."""
    return panel.times[np.flatnonzero(origins(panel.returns))[horizon - 1 : -1] + 1]


def tabulate(panel: Panel, target: Target, *, plain: bool = False, lags: int | None = None, first: int = 0) -> Window:
    """Every origin of the panel from the `first` on. The last row is the live one."""
    bar = replace(panel.bar, close=panel.bar_close) if panel.bar.columns else panel.bar
    own = Input(panel.name, "return", panel.returns)
    sources = Sources(panel.times, own, panel.inputs, lags, panel.market_times, panel.spacing.intraday, bar)
    table = tabulate_sources(sources, panel.prices, target, panel.rates, plain=plain, first=first)
    if not target.directional:
        return table
    rows = np.flatnonzero(origins(panel.returns))[first:]
    ends = np.append(rows[target.horizon - 1 : -1] + 1, rows[-target.horizon :])
    return replace(table, counted=~(panel.rollover[rows] | panel.rollover[ends]))


def tabulate_sources(
    sources: Sources,
    prices: Floats,
    target: Target,
    rates: Floats | None = None,
    *,
    plain: bool = False,
    first: int = 0,
) -> Window:
    """As `tabulate`, from bare arrays. The target's own log returns are NaN in the first row."""
    own, columns = sources.own.values, published_features if plain else target.features
    rows, returns = origins(own), np.nan_to_num(own)
    rows[np.flatnonzero(rows)[:first]] = False
    features = tuple(feature for feature, _ in columns(sources.opening(2)))
    _require_room(len(own), len(features))
    inputs = np.empty((np.count_nonzero(rows), len(features)))
    for column, (_, values) in enumerate(columns(sources)):
        inputs[:, column] = values[rows]
    step_returns = np.append(own[1:], np.nan)[rows]
    actual = target.actual(step_returns)
    return Window(
        target=target,
        features=features,
        inputs=inputs,
        stopped=_stopped(() if plain else sources.others, features, rows),
        times=sources.times[rows],
        prices=prices[rows],
        returns=returns[rows],
        scale=usual_move(own)[rows] * np.sqrt(target.horizon),
        known=target.known(returns)[rows],
        rate_gap=(np.zeros(len(own)) if rates is None else np.nan_to_num((rates[:, 1] - rates[:, 0]) / 100))[rows],
        resets=np.isnan(own)[rows],
        step_returns=step_returns,
        next_returns=sums_ahead(step_returns, target.horizon),
        actual=actual,
        measured=target.measured(sources, rows, actual),
        counted=np.ones(len(actual), bool),
        costs=np.broadcast_to(0.0, len(actual)),
    )


def _stopped(others: Sequence[Input], features: Sequence[Feature], rows: Flags) -> Flags:
    """Where each feature's series has no value, though it had one earlier."""
    stopped = np.broadcast_to(False, (int(rows.sum()), len(features)))
    for series in others:
        missing = np.isnan(series.values)
        if (silent := (missing & ~np.logical_and.accumulate(missing))[rows]).any():
            stopped = stopped | np.outer(silent, [feature.source == series.name for feature in features])
    return stopped


def _require_room(steps: int, inputs: int) -> None:
    if steps * inputs > MOST_VALUES:
        raise InputError(
            f"{steps:,} steps of {inputs:,} inputs are over the limit of {MOST_VALUES:,} "
            "values. Use fewer --with or --lags, or shorten the history with --from or --every."
        )
