"""Which of a file's columns are strategies."""

import numpy as np
import pandas as pd

from evofx.arrays import Integers
from evofx.backtest.trading import HOLDING
from evofx.data import Panel
from evofx.errors import InputError
from evofx.verdict.outside.layout import OutsideTable, bare

_CLOSES = ("close", "adj close", "price")
_OF_A_BAR = (*_CLOSES, "open", "high", "low", "volume", "bid", "ask", "spread")
_SAMPLE = 500


def is_equity_curve(headers: "pd.Index[str]") -> bool:
    """Whether they are those of backtesting.py's equity curve."""
    return {"equity", "drawdownpct"} <= set(map(bare, headers))


def strategy_columns(panel: Panel, given: OutsideTable, part: str, rows: Integers) -> tuple[pd.DataFrame, list[str]]:
    """Without prices, and without the other columns of backtesting.py's equity curve and of our own backtest.csv.

    `part` is what the latter calls the columns that are wanted, and `rows` has the panel's row for each of the table's.
    """
    values = pd.DataFrame(given.values.to_numpy(float), columns=given.values.columns).dropna(axis="columns", how="all")
    if is_equity_curve(values.columns):
        values = values.loc[:, values.columns.map(bare) != "drawdownpct"]
    elif (own := f"{HOLDING} {part}") in values:
        values = values.drop(columns=own).filter(regex=f" {part}$").rename(columns=lambda name: name[: -len(part) - 1])
    values = values.drop(columns=["time", HOLDING], errors="ignore")
    if (infinite := values.abs().max() == np.inf).any():
        raise InputError(f"{values.columns[infinite][0]} has an infinite value. Correct it, or leave the cell empty.")
    sample = np.flatnonzero((rows > 0) & (rows < len(panel.times)))[:: max(1, len(rows) // _SAMPLE)]
    ratios = values.iloc[sample].div(panel.prices[rows[sample]], axis="index")
    # A constant offset, as between a bid and a mid, does not make it another price.
    strays = (ratios - ratios.median()).abs().median() / np.abs(np.nan_to_num(panel.returns)).mean().clip(1e-12)
    matching = (strays < 0.1) & ((ratios.median() - 1).abs() < 0.002) & (values.iloc[sample].std() > 0)
    headers = values.columns.str.lower()
    if part == "position" and (other := headers.isin(_CLOSES) & (strays >= 0.1)).any():
        raise InputError(
            f"The `{values.columns[other][0]}` column is not the price of {panel.name} on the same dates. Positions "
            "set from later prices would know part of its next move, so give the series that the strategy used."
        )
    prices = matching | (headers.isin(_OF_A_BAR) & headers.isin(_CLOSES).any())
    notices = [f"Columns of prices are not judged: {', '.join(values.columns[prices])}."] if prices.any() else []
    if prices.all():
        raise InputError(f"{given.title} has no strategy. {''.join(f'{each} ' for each in notices)}Give each a column.")
    return values.loc[:, ~prices], [*given.notices, *notices]
