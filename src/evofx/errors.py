"""The one error that means "fix the input", and the checks that raise it."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral, Real

from evofx.phrasing import phrased


class InputError(ValueError):
    """Bad data or a bad option. The message names the cause and the way out; the command exits with status 2."""

    def __str__(self) -> str:
        return phrased(super().__str__())


def require_choice(what: str, value: object, choices: Iterable[str]) -> None:
    """Refuse a name that is not among the choices, and suggest the nearest."""
    names = list(choices)
    if value not in names:
        nearest = get_close_matches(str(value).lower(), names, n=1)
        hint = f" Did you mean {nearest[0]}?" if nearest else ""
        raise InputError(f"Unknown {what} {value!r}.{hint} Choose from: {', '.join(names)}.")


def require_count(what: str, value: object, low: int, high: int) -> None:
    """Refuse anything but a whole number from low to high."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{what} must be a whole number from {low:,} to {high:,}, not {value!r}.")


def require_number(what: str, value: object, low: float, high: float) -> None:
    """Refuse anything but a number from low to high; NaN is in no range."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{what} must be a number from {low:g} to {high:g}, not {value!r}.")
