"""Telling impossible moves from real ones. Each is judged against the moves before it, never those after."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from evofx.arrays import Floats, Integers
from evofx.data.steps import DAY, Step, instants

Cause = Literal["units", "inverted", "split", "size", "doubtful"]
LONGEST_BAD_RUN = 5
_LEAST_MOVE = 0.02  # in logs; a smaller move is never questioned
FEWEST_PRICES = 10  # among which a jump can be told
_WINDOW, _SHORT_WINDOW, _FIRST_ROWS = 60, 10, 20
_LEAST_INVERSION = 0.13  # nearer to parity, the inverse is only an ordinary crash away
_QUIETEST = 1e-4
_SPLITS = np.log([*(1 / shares for shares in (2, 3, 4, 5, 6, 7, 8, 15, 20)), 3, 4, 5, 6, 8, 15, 20])
_ODD_SPLITS = np.log([2 / 3, 2 / 5])  # a crash could end near these, so only the opening price can show them


@dataclass(frozen=True)
class Jump:
    """A move into `row` that is far larger than those before it.

    If the price then comes back at once, `back` is the row that does, and the rows between are bad prints.
    Any cause but "doubtful" could be told at `row` itself.
    """

    row: int
    cause: Cause
    back: int | None = None


def find_jumps(times: pd.DatetimeIndex, prices: Floats, step: Step, opens: Floats | None = None) -> list[Jump]:
    logs = np.log(prices)
    sizes = np.abs(np.diff(logs, prepend=logs[0]))
    rows = np.flatnonzero(sizes > _LEAST_MOVE)
    if len(prices) < FEWEST_PRICES or not len(rows):
        return []
    stamps = instants(times)
    steps_spanned = (stamps[rows] - stamps[rows - 1]) / step.length.to_timedelta64()
    usual = _usual_moves(sizes, rows) * np.sqrt(
        np.where(step.too_long(stamps[rows - 1], stamps[rows]), steps_spanned, 1)
    )
    large = sizes[rows] > 6 * usual
    jumps: list[Jump] = []
    for row, deviation in zip(rows[large].tolist(), usual[large].tolist(), strict=True):
        if jumps and row <= (jumps[-1].back or 0):
            continue
        later = stamps[row : row + LONGEST_BAD_RUN + 1]
        # Where the price stands after a hole says nothing of this move.
        around = slice(row - 1, row + 1 + int(np.cumprod(~step.too_long(later[:-1], later[1:])).sum()))
        # The share of each move that was made between bars, as all of a split's is.
        with np.errstate(divide="ignore", invalid="ignore"):
            gaps = None if opens is None else (np.log(opens[around][1:]) - logs[around][:-1]) / np.diff(logs[around])
        cause = _cause(logs[row - 1], logs[row], deviation, step, gap=np.nan if gaps is None else gaps[0])
        back = _way_back(logs[around], deviation, impossible=cause != "doubtful")
        least = max(10 * deviation, 0 if step.intraday else 0.03)
        if back and (cause != "doubtful" or _is_bad_print(logs[around][: back + 1], gaps, deviation, step)):
            jumps.append(Jump(row, cause, row - 1 + back))
        elif back or cause != "doubtful" or sizes[row] > least or near_inverse(prices[row - 1], prices[row]):
            jumps.append(Jump(row, cause))
    return jumps


def near_inverse(before: float, after: float) -> bool:
    return bool(abs(np.log(before * after)) < 0.3 * abs(np.log(after / before)))


def _usual_moves(sizes: Floats, rows: Integers) -> Floats:
    """The deviation of the moves before each row, by quantiles that a few bad prints do not shift.

    The first rows have no past and start no forecast, so they share the figure that follows them.
    """
    windows = sliding_window_view(np.concatenate([np.full(_WINDOW, np.nan), sizes[1:]]), _WINDOW)
    ends = np.minimum(np.maximum(rows - 1, _FIRST_ROWS), len(windows) - 1)
    parts = []
    for chunk in np.array_split(ends, len(ends) // 50_000 + 1):
        before = windows[chunk]
        upper = np.sort(before)[np.arange(len(chunk)), 3 * np.minimum(chunk, _WINDOW) // 4]
        parts.append(np.fmax(upper / 1.15, np.median(before[:, -_SHORT_WINDOW:], axis=1) / 0.67))
    return np.asarray(np.maximum(np.concatenate(parts), _QUIETEST))


def _cause(before: float, after: float, deviation: float, step: Step, *, gap: float) -> Cause:
    """`before` and `after` are log prices, and `gap` is the share of the move that was made at the open, if known."""
    move, tens = after - before, round((after - before) / np.log(10))
    size, slack = abs(move), max(3.5 * deviation, min(0.05 * abs(move), 0.03))
    off_units = abs(move - tens * np.log(10)) if tens else np.inf
    # A real crash through parity ends near the inverse too, so the match must be close however wild the market.
    mirrored = abs(after + before) < min(
        slack, off_units, size / 4, max(0.04 * np.sqrt(max(1, step.length / DAY)), 0.1 * size)
    )
    # Weeks and months have few sudden moves, so a smaller one stands out.
    if mirrored and size > max((10 if step.length <= DAY else 6) * deviation, _LEAST_INVERSION):
        return "inverted"
    if off_units < slack:
        return "units"
    # Shares can lose nine tenths in a day, but only shares that were already volatile.
    daily = deviation * np.sqrt(max(1.0, min(DAY / step.length, 1440)))
    if size > min(np.log(20), max(np.log(3), 60 * daily)):
        return "size"
    near_split = np.abs(move - _SPLITS).min() < min(slack, 0.08 if size > 1 else 0.05)
    near_split |= np.abs(gap * move - _ODD_SPLITS).min() < min(1.5 * deviation, 0.025)
    return "split" if not gap < 0.5 and near_split and size > 10 * deviation else "doubtful"


def _way_back(logs: Floats, deviation: float, *, impossible: bool) -> int | None:
    """Of log prices from just before a jump, the index of the first that is suddenly back where it started."""
    away, size = np.abs(logs - logs[0]), abs(logs[1] - logs[0])
    for index in range(2, len(logs) if impossible else min(len(logs), 5)):
        drift = max(4 * deviation * np.sqrt(index), 0.05 * size)
        if away[index] < (min(size / 2, max(drift, 0.2)) if impossible else min(size / 4, drift)):
            return index if impossible or away[1:index].min() > 0.7 * size else None
    return None


def _is_bad_print(logs: Floats, gaps: Floats | None, deviation: float, step: Step) -> bool:
    """Whether no market would go out and back as these log prices do. A plausible move may revert, and stays."""
    size, missed = abs(logs[1] - logs[0]), abs(logs[-1] - logs[0])
    inverted = size > 8 * deviation and abs(logs[0] + logs[1]) < 3.5 * deviation
    # Nothing was dealt on the way there or on the way back.
    island = gaps is not None and size > 0.04 and min(gaps[0], gaps[len(logs) - 2]) > 0.8
    wild = size > max(12 * deviation, 0 if step.intraday else 0.05) or size > max(8 * deviation, 0.1, 6 * missed)
    return bool(inverted or island or wild)
