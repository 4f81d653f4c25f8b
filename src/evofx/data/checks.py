"""Which moves between observations are steps, and what the steps show of a history."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Floats
from evofx.data.artefacts import check_dealable
from evofx.data.findings import Effect, Finding
from evofx.data.reading import Reading, counted
from evofx.data.steps import Step, instants, label, run_places, steps_per_year

PEGGED_VOLATILITY = 0.015
MANAGED_VOLATILITY = 0.02


def step_returns(times: pd.DatetimeIndex, prices: Floats, step: Step, breaks: Flags) -> Floats:
    """The log return into each row; NaN at the first, across a hole, in a coarse stretch and where `breaks` says."""
    no_step = step.holes(times) | _coarse(times, step) | breaks[1:]
    return np.append(np.nan, np.where(no_step, np.nan, np.log(prices[1:] / prices[:-1])))


def check_steps(reading: Reading, step: Step, returns: Floats, early: Flags, rollover: Flags) -> Iterator[Finding]:
    """`early` flags prices from the start of their bar, and `rollover` those seen while spreads were wide."""
    name, times = reading.name, reading.times
    yield from check_holes(name, times, step)
    if (coarse := np.flatnonzero(_coarse(times, step))).size:
        text = (
            f"from {label(times[coarse[0]], step)} to {label(times[coarse[-1] + 1], step)}, "
            f"{counted(len(coarse), 'move')} between rows much further apart than {step} are not used as steps"
        )
        yield Finding(name, "coarse", Effect.NO_STEP, text)
    if not reading.opening and (starts := np.flatnonzero(run_places(early) == 10)).size:
        text = (
            f"from {label(times[starts[0] - 9], step)} the close nearly always equals the open, so it is really the "
            "price at the start of each bar, and each row is given the bar before"
        )
        yield Finding(name, "close_is_open", Effect.NOTE, text)
    yield from _check_peg(reading, step, returns)
    # The dip of a bid at the rollover is dealt with by its own flags, and says nothing of the other hours.
    yield from check_dealable(reading, np.where(rollover | np.append(False, rollover[:-1]), np.nan, returns))


def check_holes(name: str, times: pd.DatetimeIndex, step: Step) -> Iterator[Finding]:
    holes = np.flatnonzero(step.holes(times))
    if len(holes):
        row = holes[np.argmax(times[holes + 1] - times[holes])]
        text = (
            f"{counted(len(holes), 'long hole')}, {'the longest ' * (len(holes) > 1)}from {label(times[row], step)} "
            f"to {label(times[row + 1], step)}; a move across a hole is not used as a step"
        )
        yield Finding(name, "hole", Effect.NO_STEP, text)


def is_pegged(findings: Iterable[Finding], name: str) -> bool:
    return any((each.series, each.kind) == (name, "pegged") for each in findings)


def _check_peg(reading: Reading, step: Step, returns: Floats) -> Iterator[Finding]:
    """Whether the rate is pegged throughout, or was held still in some years."""
    squares = pd.Series(returns**2, index=reading.times.year).dropna()
    per_year = steps_per_year(reading.times, step)
    if len(squares) and not squares.any():
        text = f"it never moves from {reading.values[-1]:.10g}, so it is pegged and there is nothing to forecast"
        yield Finding(reading.name, "pegged", Effect.WARNING, text)
    elif len(squares) < max(20, per_year / 12):
        return
    elif (volatility := np.sqrt(per_year * squares.mean())) < PEGGED_VOLATILITY:
        text = (
            f"it moves only {volatility:.2%} a year, so it looks pegged; rounding and the pull of a band "
            "can pass for skill, and its history does not show the risk of the peg breaking"
        )
        yield Finding(reading.name, "pegged", Effect.WARNING, text)
    else:
        yearly = squares.groupby(level=0).agg(["mean", "size"])
        still = (per_year * yearly["mean"] < MANAGED_VOLATILITY**2) & (yearly["size"] >= max(12, per_year / 2))
        if len(calm := yearly.index[still].to_numpy()):
            runs = np.split(calm, np.flatnonzero(np.diff(calm) > 1) + 1)
            years = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
            text = (
                f"it moved under {MANAGED_VOLATILITY:.0%} a year in {years}, as a pegged or managed rate does; "
                "what is learned in one regime may not hold in the next"
            )
            yield Finding(reading.name, "managed", Effect.NOTE, text)


def _coarse(times: pd.DatetimeIndex, step: Step) -> Flags:
    """For each gap, whether it is well into a stretch of long ones, or in a stretch that the history starts with.

    Brokers pad an hourly history with daily bars, and publishers a daily one with weekly figures.
    """
    places = run_places((np.diff(instants(times)) >= 4 * step.length.to_timedelta64()) & step.regular)
    leading = places == np.arange(1, len(places) + 1)
    return np.asarray((places >= 8) | (leading & (leading.sum() >= 8)))
