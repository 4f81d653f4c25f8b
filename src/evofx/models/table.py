"""Turns aligned series into the rows that models learn from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Floats
from evofx.data import Input, Panel
from evofx.features.columns import (
    MEAN_STEPS,
    Columns,
    direction_features,
    published_features,
    recent_sum,
    usual_move,
    volatility_features,
)
from evofx.models.protocol import Target, Window


def origins(returns: Floats) -> Flags:
    """The rows that a forecast can start from: not the first, which has no return, nor one that a hole follows."""
    usable = np.append(~np.isnan(returns[1:]), True)
    usable[0] = False
    return usable


def tabulate(panel: Panel, target: Target = "return", *, plain: bool = False, lags: int | None = None) -> Window:
    """Every origin of the panel. The last row is the live one: its next return is NaN."""
    own = _own(panel)
    return tabulate_series(panel.times, panel.prices, own, panel.inputs, panel.rates, target, plain=plain, lags=lags)


def count_inputs(panel: Panel, target: Target, *, plain: bool, lags: int | None) -> int:
    """How many columns `tabulate` would give, found from the first rows alone."""
    own, *others = (replace(each, values=each.values[:2]) for each in (_own(panel), *panel.inputs))
    return sum(1 for _ in _columns(panel.times[:2], own, others, target, plain, lags))


def tabulate_series(
    times: pd.DatetimeIndex,
    prices: Floats,
    own: Input,
    others: Sequence[Input] = (),
    rates: Floats | None = None,
    target: Target = "return",
    *,
    plain: bool = False,
    lags: int | None = None,
) -> Window:
    """As `tabulate`, from bare arrays. `own` holds the target's log returns, NaN in the first row."""
    rows, returns, nothing = origins(own.values), np.nan_to_num(own.values), np.zeros(len(times))
    inputs = {feature: values[rows] for feature, values in _columns(times, own, others, target, plain, lags)}
    return Window(
        target=target,
        features=tuple(inputs),
        inputs=np.stack(list(inputs.values()), axis=1),
        times=times[rows],
        prices=prices[rows],
        returns=returns[rows],
        scale=usual_move(own.values)[rows],
        known=(recent_sum(returns, MEAN_STEPS - 1) / MEAN_STEPS if target == "mean5" else nothing)[rows],
        rate_gap=(nothing if rates is None else np.nan_to_num((rates[:, 1] - rates[:, 0]) / 100))[rows],
        resets=np.isnan(own.values)[rows],
        next_returns=np.append(own.values[1:], np.nan)[rows],
    )


def _own(panel: Panel) -> Input:
    return Input(name=panel.name, kind="return", values=panel.returns)


def _columns(
    times: pd.DatetimeIndex, own: Input, others: Sequence[Input], target: Target, plain: bool, lags: int | None
) -> Columns:
    if plain:
        return published_features(own, others, lags)
    if target == "volatility":
        return volatility_features(own, others, lags, times)
    return direction_features(own, others, lags)
