"""Turns aligned series into the rows that models learn from."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Floats
from evofx.data import Input, Panel
from evofx.data.features import (
    MEAN_STEPS,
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
    own = Input(name=panel.name, kind="return", values=panel.returns)
    return tabulate_series(panel.times, panel.prices, own, panel.inputs, panel.rates, target, plain=plain, lags=lags)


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
    if plain:
        columns = published_features(own, others, lags)
    elif target == "volatility":
        columns = volatility_features(own, others, lags, times)
    else:
        columns = direction_features(own, others, lags)
    rows, returns, nothing = origins(own.values), np.nan_to_num(own.values), np.zeros(len(times))
    inputs = {feature: values[rows] for feature, values in columns}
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
