"""The units that outside forecasts come in, and how to tell which."""

import numpy as np

from evofx.arrays import Floats
from evofx.errors import InputError
from evofx.targets import Window

UNITS = ("prices", "log-prices", "returns", "percent")
_FARTHEST = 30  # usual moves between a forecast and no change, beyond which it is not in those units
_SAMPLE = 5_000


def in_target_units(values: Floats, rows: Window, units: str) -> Floats:
    """A value that those units cannot have, such as a negative price, becomes NaN."""
    if units in ("returns", "percent"):
        return values / 100 if units == "percent" else values
    logs = values if units == "log-prices" else np.log(np.where(values > 0, values, np.nan))
    return rows.expecting(logs - np.log(rows.prices))


def stated_in(units: str, outcomes: Floats, rows: Window) -> Floats:
    """The reverse of `in_target_units`."""
    if units in ("returns", "percent"):
        return 100 * outcomes if units == "percent" else outcomes
    logs = np.log(rows.prices) + rows.unknown_part(outcomes)
    return np.exp(logs) if units == "prices" else logs


def forecast_units(name: str, values: Floats, rows: Window, of_outcomes: str | None) -> str:
    """The units that the values' size shows. Where it does not, those of the file's outcomes, if it has them."""
    filled = np.flatnonzero(~np.isnan(values))
    filled = filled[:: max(1, len(filled) // _SAMPLE)]
    values, rows = values[filled], rows[filled]
    usual = np.abs(rows.next_returns).mean()

    def within(units: str, moves: float) -> bool:
        return bool(np.median(np.abs(in_target_units(values, rows, units) - rows.known)) <= moves * usual)

    if of_outcomes in ("log-prices", "percent") and within(of_outcomes, _FARTHEST):
        return of_outcomes
    as_prices, as_returns = within("prices", _FARTHEST), bool(np.median(np.abs(values)) <= 3 * usual)
    if as_prices == as_returns:
        raise InputError(
            f"It is unclear whether the column {name} holds prices, log returns, or log returns in percent. Add "
            "--as prices, --as returns or --as percent, or remove it if it is no forecast. For strategies, add "
            "--as positions, --as pnl or --as equity."
        )
    return "prices" if as_prices else "returns"
