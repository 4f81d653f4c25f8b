"""Elementary functions on float32 vectors, as minimax fits."""

import numpy as np

from evofx.compute.compiling import inlined
from evofx.compute.vectors import Vector, fma, minimum, view

LOG2_E = 1.4426950408889634

_TANH_HIGH, _TANH_LOW = (int(bits) for bits in np.array([7, -7], np.float32).view(np.uint32))
_ROUNDER = 1.5 * 2**23  # adding it leaves the nearest whole number in the low bits


@inlined
def tanh(x: Vector) -> Vector:
    """Within 2e-6 everywhere."""
    # Clamp to ±7 on the bits: integer units are idle here, and signed and unsigned order each see one tail.
    x = view(minimum(view(minimum(view(x, np.int32), _TANH_HIGH), np.uint32), _TANH_LOW), np.float32)
    square = x * x
    top = fma(fma(square, 11.8514277, 768.055497), square, 6754.8493)
    bottom = fma(fma(square + 146.940592, square, 3171.89), square, 6947.61951)
    return x * (top / bottom + 0.0277462249)


@inlined
def exp2_product(x: Vector, factor: float) -> Vector:
    """2 ** (x * factor), within 3e-6 of itself, for exponents from -120 to 120."""
    shifted = fma(x, factor, _ROUNDER)
    rest = fma(x, factor, _ROUNDER - shifted)
    power = fma(fma(rest, 0.009582866676, 0.05590646014), rest, 0.2402409859)
    power = fma(fma(power, rest, 0.6931241894), rest, 1.0)
    return view(view(power, np.int32) + (view(shifted, np.int32) << 23), np.float32)
