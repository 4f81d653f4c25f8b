"""A caller's arrays, checked and copied into the form that kernels trust."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evofx.arrays import Flags, Singles
from evofx.errors import InputError, require_count

MAX_STEPS = 20_000_000
MAX_INPUTS = 256
MAX_VALUES = 250_000_000
LARGEST = 1e15  # its square still fits in a float32


def numbers(what: str, values: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asarray(values)
        if array.dtype.kind == "O":
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be a rectangular array of numbers.") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what} must hold real numbers, not {array.dtype}.")
    return array


def singles(what: str, array: NDArray[Any]) -> Singles:
    """A fresh float32 copy, refusing NaN and anything huge."""
    if array.size and not -LARGEST <= float(array.min()) <= float(array.max()) <= LARGEST:
        at = tuple(np.argwhere(~(np.abs(array.astype(np.float64)) <= LARGEST))[0])
        place = ", ".join(map(str, at))
        raise InputError(f"{what}[{place}] is {array[at]}. Every value must be finite and within ±{LARGEST:g}.")
    return np.array(array, np.float32, order="C")


def per_step(what: str, values: ArrayLike, steps: int) -> NDArray[Any]:
    array = numbers(what, values)
    if array.shape not in {(steps,), (steps, 1)}:
        raise InputError(f"{what} must have one value for each of the {steps:,} rows of x, not shape {array.shape}.")
    return array.reshape(steps)


def require_inputs(inputs: int) -> None:
    require_count("The number of inputs", inputs, 1, MAX_INPUTS)


def checked_series(x: ArrayLike, resets: ArrayLike | None) -> tuple[Singles, Flags]:
    """Inputs (steps, inputs) and resets (steps,). A flat x is one input."""
    array = numbers("x", x)
    if array.ndim == 1:
        array = array[:, None]
    if array.ndim != 2:
        raise InputError(f"x must have shape (steps, inputs), not {array.shape}.")
    steps = len(array)
    require_inputs(array.shape[1])
    if steps > MAX_STEPS or array.size > MAX_VALUES:
        raise InputError(f"x has shape {array.shape}; the limits are {MAX_STEPS:,} steps and {MAX_VALUES:,} values.")
    if resets is None:
        return singles("x", array), np.zeros(steps, bool)
    flags = per_step("resets", resets, steps)
    if flags.dtype != bool and not np.isin(flags, (0, 1)).all():
        raise InputError("resets must be True or False at each step.")
    return singles("x", array), flags.astype(bool)


def checked_genes(genes: ArrayLike, size: int, inputs: int) -> Singles:
    """Genes (size,) or (candidates, size)."""
    array = numbers("genes", genes)
    if array.ndim not in {1, 2} or array.shape[-1] != size:
        raise InputError(
            f"With {inputs} input(s) this network has {size} genes, but genes has shape {array.shape}. "
            "Give it the inputs that it was evolved on."
        )
    return singles("genes", array)
