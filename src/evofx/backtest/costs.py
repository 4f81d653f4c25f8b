"""What it costs to trade one unit: as the user says, else as the file's spread shows, else a default."""

import re

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.data import Panel
from evofx.errors import InputError
from evofx.options import Settings

BASIS_POINT = 1e-4
DEFAULT_COST_BP = 1.0
_FOUR_DECIMALS = ("USD", "EUR", "GBP", "CHF", "AUD", "NZD", "CAD", "SEK", "NOK", "DKK", "PLN", "SGD", "HKD")
_PIPS = dict.fromkeys((*_FOUR_DECIMALS, "ZAR", "MXN", "TRY", "CNH"), 0.0001) | {"JPY": 0.01, "THB": 0.01}
_NEAR_PARITY = 0.4, 2.5


def costs_of(panel: Panel, settings: Settings) -> tuple[Floats, str]:
    """The cost at each row, as a fraction of the unit traded, and the words for it."""
    if (pips := settings["cost_pips"]) is not None:
        pip = settings["pip"] or _pip_of(panel)
        return pips * pip / panel.prices, f"{pips:g} x {pip:g} (a pip)"
    points = DEFAULT_COST_BP if settings["cost_bp"] is None else settings["cost_bp"]
    flat = np.full(len(panel.prices), points * BASIS_POINT)
    if settings["cost_bp"] is not None or panel.bar.spread is None:
        return flat, f"{points:g} bp"
    half = pd.Series(panel.bar.spread / 2 / panel.prices)
    if panel.bar.least_spread:  # the spread that was really paid was at least this
        costs, words = np.fmax(half.to_numpy(), flat), f"half the file's spread but at least {points:g} bp"
    else:
        costs, words = half.where(half > 0).ffill().fillna(flat[0]).to_numpy(), "half the file's spread"
    return costs, f"{words} ({costs.mean() / BASIS_POINT:.2g} bp on average)"


def _pip_of(panel: Panel) -> float:
    """A pip belongs to the pair, and never to the period. Brokers differ on metals and on the rarer currencies."""
    name, known = panel.name.upper(), "|".join(_PIPS)
    if pair := re.search(f"({known})[-/_ ]?({known})", name):
        if pair[1] not in ("JPY", "THB"):
            return _PIPS[pair[2]]
    elif not re.search(known, name) and _NEAR_PARITY[0] < panel.prices[0] < _NEAR_PARITY[1]:
        return 0.0001
    raise InputError(
        f"Brokers differ on the size of a pip for {panel.name}, or its pair is not in its name. "
        "Add --pip with your broker's, such as --pip 0.01, or give the cost with --cost-bp."
    )
