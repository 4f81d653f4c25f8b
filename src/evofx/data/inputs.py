"""Putting an input on the target's rows as it was known then, never as it is dated."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Floats, Integers
from evofx.data.checks import check_holes
from evofx.data.cleaning import CleanedInput, clean_input
from evofx.data.findings import Effect, Finding
from evofx.data.moments import latest_known
from evofx.data.panel import Input
from evofx.data.reading import counted
from evofx.data.series import Series
from evofx.data.spec import parse_when
from evofx.data.steps import DAY, Stamps, all_midnight, instants
from evofx.errors import InputError


@dataclass(frozen=True, eq=False)
class Origins:
    """The target's `rows` from which forecasts start, and which of them no step leads into."""

    target: Series
    rows: Integers
    no_step: Flags

    def label(self, origin: int) -> str:
        return self.target.label(self.target.times[self.rows[origin]])


def as_known(series: Series, name: str, kind: str, origins: Origins) -> tuple[Input, list[Finding]]:
    rows = np.arange(len(series.times) - (series.unfinished is not None))
    latest = _latest_rows(series, rows, origins)[0]
    # Only the rows in use are checked, so that --from and --to leave an input's faults behind too.
    first = series.times.searchsorted(series.times[max(latest[0], 0)] - (400 if kind == "yoy" else 10) * DAY)
    rows = rows[first : max(latest[-1], 0) + 1]
    cleaned = clean_input(replace(series.reading.take(rows), name=name), series.step, kind)
    rows = rows[cleaned.rows]
    latest, usable, now = _latest_rows(series, rows, origins)
    stale = series.step.too_long(usable[latest], now)
    if not series.step.regular and not series.step.intraday and series.kind != "return":
        # A list of a policy rate's changes is silent for as long as the rate holds.
        stale &= rows[latest] == len(series.times) - 1
    latest = np.where(stale, -1, latest)
    times = series.times[rows]
    values = _by_kind(series, times, cleaned, kind, latest, origins.no_step)
    if np.isnan(values).all() and len(values) > 1:
        raise InputError(
            f"{name} ({series.label(series.times[0])} to {series.label(series.times[-1])}) gives no {kind} at any "
            f"row of {origins.target.name} ({origins.label(0)} to {origins.label(-1)}). "
            "Use series that overlap, or change --from and --to."
        )
    findings = [Finding(name, "reading", Effect.NOTE, note) for note in series.reading.notes]
    findings += cleaned.findings
    if series.step.regular or kind == "return":
        findings += check_holes(name, times, series.step)
    findings += _coverage(series, name, series.label(times[-1]), latest, origins, _overdue(usable, now[-1]))
    return Input(name, kind, values), findings


def timing_notes(series: Series, name: str, target: Series) -> Iterator[Finding]:
    """Say so when a default holds an input back, and how to tell better."""
    if series.timing.same:
        return
    if target.timing.guessed and series.timing.known.exact and target.timing.observed.exact:
        taken = "by the stamp" if _held_at_stamp(target, series) else "a step after the stamp"
        text = f"a value is used if it was known {taken} of {target.name}; @open or @close there says which is right"
        yield Finding(name, "timing", Effect.NOTE, text)
    if series.step.length > DAY and series.step.regular:
        if series.given.when is None:
            text = (
                f"each value is taken as {series.timing.text.partition(';')[0]}; a shift such as @+45d says otherwise"
            )
            yield Finding(name, "timing", Effect.NOTE, text)
    elif vague := [each for each in (series, target) if not each.timing.known.exact]:
        example = "zone, such as @UTC" if vague[0].step.intraday else "time and zone, such as @16:00,America/New_York"
        whose = " and ".join(dict.fromkeys(each.name for each in vague))
        text = f"each value is used from the next date on, at the soonest; to use it sooner, give {whose} a {example}"
        yield Finding(name, "timing", Effect.NOTE, text)


def _latest_rows(series: Series, rows: Integers, origins: Origins) -> tuple[Integers, Stamps, Stamps]:
    """As `latest_known`, among the series' `rows`."""
    target = origins.target
    if not series.timing.same:
        one_clock = series.source is not None and (series.source, series.given.when) == (
            target.source,
            target.given.when,
        )
        known, observed = series.timing.known.take(rows), target.timing.observed.take(origins.rows)
        if _held_at_stamp(target, series):
            observed = observed.shifted(-target.timing.delay)
        return latest_known(known, observed, one_clock=one_clock)
    if (
        target.step.intraday
        and series.step.length > target.step.length
        and (series.reading.bars or all_midnight(series.times))
    ):
        raise InputError(
            f"{series.name} has a step of {series.step} and {target.name} of {target.step}, so with `same` each value "
            "would be used before its own period had ended. Give its zone, or its time and zone, in place of `same`."
        )
    own, theirs = series.times[rows] + (parse_when(series.given.when).shift or 0 * DAY), target.times[origins.rows]
    if own.tz is None or theirs.tz is None:
        usable, now = series.written(own), target.written(theirs)
    else:
        usable, now = instants(own), instants(theirs)
    # Where autumn repeats an hour, stamps as written cannot say which pass a row is from, so it waits for the second.
    now = np.minimum.accumulate(now[::-1])[::-1]
    return np.searchsorted(np.maximum.accumulate(usable), now, side="right") - 1, usable, now


def _held_at_stamp(target: Series, series: Series) -> bool:
    """Whether to allow that the target's prices held at their stamps, and not a bar later.

    A column headed as closes comes from bars, and an input of the same form is taken to be stamped in the same way.
    """
    alike = series.timing.guessed and series.step == target.step
    return target.timing.guessed and not alike and not re.search("(?i)clos|last", target.reading.column + target.name)


def _by_kind(
    series: Series, times: pd.DatetimeIndex, cleaned: CleanedInput, kind: str, latest: Integers, no_step: Flags
) -> Floats:
    values = _year_on_year(times, cleaned.values, series.step.length) if kind == "yoy" else cleaned.values
    levels = np.where(latest < 0, np.nan, values[latest])
    if kind in ("level", "yoy"):
        return levels
    moves = np.append(np.nan, np.log(levels[1:] / levels[:-1]) if kind == "return" else np.diff(levels))
    before_hole = np.append(series.step.holes(times), False) & (series.step.regular or kind == "return")
    crossed = (before_hole[latest[:-1]] & (latest[1:] > latest[:-1])) | (
        latest[1:] >= cleaned.retracted_at[latest[:-1]]
    )
    return np.where(np.append(False, crossed) | no_step, np.nan, moves)


def _year_on_year(times: pd.DatetimeIndex, values: Floats, step: pd.Timedelta) -> Floats:
    """Growth, as a fraction, since the row nearest to a year before."""
    times = times if times.tz is None else times.tz_convert(None)
    tolerance = min(max(5 * DAY, step / 2), 45 * DAY)
    earlier = times.get_indexer(times - pd.DateOffset(years=1), method="nearest", tolerance=tolerance)
    return np.where(earlier < 0, np.nan, values / values[earlier] - 1)


def _overdue(usable: Stamps, now: np.datetime64) -> bool:
    """Whether a series has been silent for longer than at any time in its last rows, weekends included."""
    recent = usable[min(int(np.searchsorted(usable, usable[-1] - np.timedelta64(15, "D"))), max(len(usable) - 12, 0)) :]
    return len(recent) > 2 and bool(now - usable[-1] > 1.5 * np.diff(recent).max())


def _coverage(
    series: Series, name: str, last: str, latest: Integers, origins: Origins, overdue: bool
) -> Iterator[Finding]:
    present = np.flatnonzero(latest >= 0)
    if not len(present):
        return
    if present[0] > 5:
        text = f"it is first known on {origins.label(present[0])}, so is missing from {present[0]:,} earlier rows"
        yield Finding(name, "late_start", Effect.NOTE, text)
    if after := len(latest) - 1 - present[-1]:
        text = f"it stops on {last}, so the forecast is made without it, and it is missing from the last "
        yield Finding(name, "stopped", Effect.WARNING, text + counted(after, "row"))
    elif overdue and (series.step.regular or series.step.intraday):
        yield Finding(
            name, "stopped", Effect.WARNING, f"its next value is overdue, so the forecast uses that of {last}"
        )
