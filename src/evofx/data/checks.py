"""Signs that a history is not what it seems. Each check only reports; none changes a value."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Floats, Integers
from evofx.data.reading import counted
from evofx.data.steps import DAY, Step, instants, label, log_returns, steps_per_year

PEGGED_VOLATILITY = 0.015
MANAGED_VOLATILITY = 0.02
_SPIKE_NEIGHBOURS = 25


def sentences(name: str, notes: Iterable[str]) -> tuple[str, ...]:
    return tuple(f"{name}: {note}." for note in notes)


def check_history(times: pd.DatetimeIndex, values: Floats, step: Step, *, prices: bool) -> Iterator[str]:
    """Holes in any series; stale stretches and spikes only in prices, since a policy rate may well stand still."""
    holes = np.flatnonzero(step.holes(times))
    if len(holes):
        row = holes[np.argmax(times[holes + 1] - times[holes])]
        yield (
            f"{counted(len(holes), 'long hole')}, {'the longest ' * (len(holes) > 1)}from {label(times[row], step)} "
            f"to {label(times[row + 1], step)}; a move across a hole is not used as a step"
        )
    yield from _coarse_stretch(times, step)
    if prices and len(values) > 2:
        returns = log_returns(times, values, step)
        yield from _stale_stretches(times, values, step)
        if len(spikes := _spikes(returns)):
            row = spikes[np.argmax(np.abs(returns[spikes]))]
            yield (
                f"{counted(len(spikes), 'spike')} reversed at once, {'the largest ' * (len(spikes) > 1)}"
                f"{np.expm1(returns[row]):+.1%} on {label(times[row], step)}; "
                "kept as given, though a bad print can pass for skill"
            )
        jumps = np.setdiff1d(np.flatnonzero(np.abs(returns) > np.log(5)), np.append(spikes, spikes + 1))
        if len(jumps):
            before, after = values[jumps[0] - 1 : jumps[0] + 1]
            yield (
                f"it jumps from {before:.6g} to {after:.6g} on {label(times[jumps[0]], step)}; kept as given, "
                "so if the unit or the currency changed then, start later with --from"
            )


def check_peg(times: pd.DatetimeIndex, prices: Floats, step: Step) -> tuple[bool, list[str]]:
    """Whether the rate is pegged throughout, and a note if it is, or was held still in some years."""
    squares = pd.Series(log_returns(times, prices, step) ** 2, index=times.year).dropna()
    per_year = steps_per_year(times, step)
    if len(squares) and not squares.any():
        return True, [f"it never moves from {prices[-1]:.10g}, so it is pegged and there is nothing to forecast"]
    if len(squares) < max(20, per_year / 12):
        return False, []
    volatility = np.sqrt(per_year * squares.mean())
    if volatility < PEGGED_VOLATILITY:
        return True, [
            f"it moves only {volatility:.2%} a year, so it looks pegged; rounding and the pull of a band "
            "can pass for skill, and its history does not show the risk of the peg breaking"
        ]
    yearly = squares.groupby(level=0).agg(["mean", "size"])
    calm = yearly.index[(per_year * yearly["mean"] < MANAGED_VOLATILITY**2) & (yearly["size"] >= max(12, per_year / 2))]
    if not len(calm):
        return False, []
    runs = np.split(calm.to_numpy(), np.flatnonzero(np.diff(calm) > 1) + 1)
    years = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return False, [
        f"it moved under {MANAGED_VOLATILITY:.0%} a year in {years}, as a pegged or managed rate does; "
        "what is learned in one regime may not hold in the next"
    ]


def check_age(last: pd.Timestamp, step: Step) -> Iterator[str]:
    age = pd.Timestamp.now() - last.tz_localize(None)
    if -age > max(5 * DAY, step.length):
        yield f"its last row is dated in the future, on {last.date()}; if that is a slip or a projection, use --to"
    if age > max(45 * DAY, 4 * step.length):
        yield f"its history ended long ago, on {last.date()}, so a forecast starts from then and not from today"


def _runs(values: Floats | Flags) -> tuple[Integers, Integers]:
    """Where each run of equal values starts, and its length."""
    starts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
    return starts, np.diff(starts, append=len(values))


def _coarse_stretch(times: pd.DatetimeIndex, step: Step) -> Iterator[str]:
    """Brokers pad an hourly history with daily bars, and publishers a daily one with weekly figures."""
    coarse = np.diff(instants(times)) >= 4 * step.length.to_timedelta64()
    if step.regular and coarse.any():
        starts, lengths = _runs(coarse)
        lengths *= coarse[starts]
        if (length := lengths.max()) >= 20:
            first = starts[lengths.argmax()]
            yield (
                f"from {label(times[first], step)} to {label(times[first + length], step)} its rows are much further "
                f"apart than {step}; leave that period out with --from or --to"
            )


def _stale_stretches(times: pd.DatetimeIndex, values: Floats, step: Step) -> Iterator[str]:
    starts, lengths = _runs(values)
    stale = lengths >= (60 if step.length < DAY / 24 else 6)
    if stale.any() and len(starts) > 1:
        first, length = starts[lengths.argmax()], lengths.max()
        yield (
            f"stale in {counted(stale.sum(), 'place')}; it is unchanged for {length:,} rows from "
            f"{label(times[first], step)} to {label(times[first + length - 1], step)}"
        )


def _spikes(returns: Floats) -> Integers:
    """Rows reached by a move far larger than its neighbours, and left by one that undoes most of it."""
    sizes = np.abs(np.nan_to_num(returns))
    smaller = np.minimum(sizes[:-1], sizes[1:])
    rows = np.flatnonzero((smaller > 0.003) & (np.abs(returns[:-1] + returns[1:]) < 0.5 * smaller))
    total = np.append(0, np.cumsum(sizes))
    low, high = np.maximum(rows - _SPIKE_NEIGHBOURS, 1), np.minimum(rows + 2 + _SPIKE_NEIGHBOURS, len(sizes))
    around = total[high] - total[low] - sizes[rows] - sizes[rows + 1]
    return np.asarray(rows[smaller[rows] * (high - low - 2) > 8 * around])
