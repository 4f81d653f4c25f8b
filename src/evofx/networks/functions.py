"""Elementary functions on float32 vectors, as minimax fits."""

import numpy as np

from evofx.compute.compiling import inlined
from evofx.compute.vectors import Vector, fma, load, look_up_floats, minimum, view

LOG2_E = 1.4426950408889634

_TANH_HIGH, _TANH_LOW = (int(bits) for bits in np.array([7, -7], np.float32).view(np.uint32))
_ROUNDER = 1.5 * 2**23  # adding it leaves the nearest whole number in the low bits
_PLACES = np.arange(8, dtype=np.int32)
_EIGHTHS = (0.240254686 * 2 ** (_PLACES / 8)).astype(np.float32)  # with the leading coefficient of a quadratic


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


@inlined
def eighths(weight: float) -> Vector:
    """The table with which `weighted_exp2` multiplies by this weight. It takes one nearer zero than 1e-20 as 1e-20."""
    powers = load(_EIGHTHS, 0, 8) * (weight if abs(weight) > 1e-20 else 1e-20)
    return view(view(powers, np.int32) - (load(_PLACES, 0, 8) << 20), np.float32)


@inlined
def weighted_exp2(x: Vector, factor: float, table: Vector, addend: Vector) -> Vector:
    """addend + weight * 2 ** (x * factor), to 4e-6 of that term, for exponents from -40 to 0.

    It looks up each eighth of a power, and so takes four multiplications in place of seven with `exp2_product`.
    """
    shifted = fma(x, factor, _ROUNDER / 8)
    rest, steps = fma(x, factor, _ROUNDER / 8 - shifted), view(shifted, np.int32)
    scale = view(view(look_up_floats(table, steps), np.int32) + (steps << 20), np.float32)
    return fma(fma(rest + 2.88572852, rest, 4.16224972), scale, addend)
