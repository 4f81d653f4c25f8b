"""The target's own part of a panel: its clean observations, at its own step or at a longer one."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Floats, Integers
from evofx.data.bars import completed, merged, next_opens
from evofx.data.cleaning import clean
from evofx.data.findings import Effect, Finding, refuse
from evofx.data.period import periods_of, step_named
from evofx.data.reading import Bar, Reading
from evofx.data.schedule import times_after
from evofx.data.series import Series
from evofx.data.steps import NO_TIME, Step, instants
from evofx.errors import InputError


@dataclass(frozen=True, eq=False)
class Sample:
    """`rows` are the target's rows in use, and `reading` holds them under the sample's stamps.

    `breaks` flags the rows reached by an impossible move. The other fields are as in `Panel`.
    """

    rows: Integers
    reading: Reading
    step: Step
    delay: pd.Timedelta
    breaks: Flags
    bar: Bar
    bar_close: Floats
    next_open: Floats | None
    impossible_moves: int
    findings: tuple[Finding, ...]


def sample(target: Series, rows: Integers, every: str | None, *, midnight_days: bool) -> Sample:
    findings = [Finding(target.name, "reading", Effect.NOTE, note) for note in target.reading.notes]
    if target.unfinished and len(rows) > 1 and rows[-1] == len(target.times) - 1:
        rows = rows[:-1]
        findings.append(target.unfinished)
    cleaned = clean(replace(target.reading, times=target.times).take(rows), target.step)
    refuse(cleaned.findings)
    rows, reading, breaks = rows[cleaned.rows], cleaned.reading, cleaned.breaks
    early = target.timing.early[rows]
    bar, bar_close = completed(reading.bar, reading.values, early)
    next_open = next_opens(reading.bar, reading.values, early, breaks)
    found = (*findings, *cleaned.findings)
    own = Sample(
        rows, reading, target.step, target.timing.delay, breaks, bar, bar_close, next_open, cleaned.impossible, found
    )
    if every is not None:
        return _by_period(target, own, every, midnight_days)
    _refuse_finer_end(target, reading.times)
    return own


def _by_period(target: Series, fine: Sample, every: str, midnight_days: bool) -> Sample:
    step, prices, findings = step_named(every), fine.reading.values, fine.findings
    last, stamps = _period_ends(target, fine.rows, step, every, midnight_days)
    if last[-1] < len(prices) - 1:
        latest = f"{prices[-1]:.6g} on {target.label(fine.reading.times[-1])}"
        text = f"its last {every} is unfinished and left out; the price stood at {latest}"
        findings += (Finding(target.name, "unfinished", Effect.WARNING, text),)
    breaks = np.diff(np.cumsum(fine.breaks)[last], prepend=0) > 0
    bar = merged(replace(fine.bar, variance=np.diff(np.log(prices), prepend=np.nan) ** 2), last)
    delay = fine.delay
    if target.step.intraday and delay:
        # Hours are stamped at their start, and days by their date.
        delay = step.length if step.intraday else NO_TIME
    return Sample(
        rows=fine.rows[last],
        reading=replace(fine.reading.take(last), times=stamps),
        step=step,
        delay=delay,
        breaks=breaks,
        bar=bar.map(lambda values: np.where(breaks, np.nan, values)),
        bar_close=fine.bar_close[last],
        next_open=None if fine.next_open is None else fine.next_open[last],
        impossible_moves=fine.impossible_moves,
        findings=findings,
    )


def _period_ends(
    target: Series, rows: Integers, step: Step, every: str, midnight_days: bool
) -> tuple[Integers, pd.DatetimeIndex]:
    """The last row of each finished period, and the periods' stamps."""
    if step.length < target.step.length:
        raise InputError(f"{target.name} has a step of {target.step}, so it has no value every {every}. Drop --every.")
    times, following = target.times[rows], target.times[rows[-1] + 1 :][:1]
    if following.empty or following[0].day_of_week >= 5:  # a weekend's row may be a filler
        following = times_after(times, target.step, 1, ecb=target.reading.ecb)
    periods, stamps = periods_of(target, pd.DatetimeIndex(times.append(following)), step, midnight_days=midnight_days)
    ends = periods[1:] != periods[:-1]
    ends[-1] |= midnight_days
    last = np.flatnonzero(ends)
    if not len(last):
        raise InputError(f"{target.name} has no finished {every} in this period. Give more data, or drop --every.")
    return last, stamps[last]


def _refuse_finer_end(target: Series, times: pd.DatetimeIndex) -> None:
    """Weekly history that ends in daily rows would be forecast a week ahead from a day's moves."""
    fine = np.diff(instants(times[-21:])) < (target.step.length / 2).to_timedelta64()
    if target.step.regular and fine.sum() >= 15:
        raise InputError(
            f"{target.name} has a step of {target.step}, but its latest rows are much closer together. "
            "Use only those, with --from, or give one step to all of them with --every."
        )
