"""Putting inputs on the target's rows as they were known then, never as they are dated."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Floats, Integers
from evofx.data import schedule
from evofx.data.checks import check_history, check_peg, sentences
from evofx.data.panel import Input, Panel
from evofx.data.period import Bound, period_of, rows_between, sampled
from evofx.data.reading import counted
from evofx.data.series import Series, age_notes, require_positive
from evofx.data.steps import DAY, Step, label, log_returns, steps_per_year
from evofx.data.timing import Moments, latest_known
from evofx.errors import InputError


def align(
    target: Series,
    inputs: Sequence[Series] = (),
    *,
    rates: tuple[Series, Series] | None = None,
    start: Bound = None,
    end: Bound = None,
    every: str | None = None,
) -> Panel:
    """The target's rows from `start` to `end` inclusive, or the last of each day, week or month among them.

    Inputs and rates (base, quote) never add or remove a row.
    """
    require_positive(target.reading, "Only an input may be an interest rate or another figure.")
    period = rows_between(target, start, end)
    rows, step = sampled(target, period, every)
    times, prices = target.times[rows], target.values[rows]
    if every and target.step.intraday:
        times = times.tz_localize(None).normalize()
    returns = log_returns(times, prices, step)
    pegged, peg_notes = check_peg(times, prices, step)
    notes = [*target.reading.notes, *check_history(times, prices, step, prices=True), *peg_notes]
    if end is None:
        notes += age_notes(target.reading, target.step)
    if every and _unfinished(target, period, every):
        notes.append(f"its last {every} is unfinished, and stands at its value of {label(times[-1], step)}")
    if inputs and target.timing.doubt:
        notes.append(target.timing.doubt)
    notices = list(sentences(target.name, notes))

    observed = target.timing.observed.take(rows)
    others = [*inputs, *(rates or ())]
    columns = []
    for number, (series, name) in enumerate(zip(others, _unique_names(target, others), strict=True)):
        kind = series.kind if number < len(inputs) else "level"
        latest = _current_rows(series, observed)
        values = _by_kind(series, kind, latest, np.isnan(returns))
        if np.isnan(values).all() and len(rows) > 1:
            raise InputError(
                f"{name} ({series.label(series.times[0])} to {series.label(series.times[-1])}) gives no {kind} at any "
                f"row of {target.name} ({label(times[0], step)} to {label(times[-1], step)}). "
                "Use series that overlap, or change --from and --to."
            )
        columns.append(Input(name, kind, values))
        notices += sentences(name, _input_notes(series, kind, latest, times, step))
        if number < len(inputs):
            notices += sentences(name, _timing_notes(series, target))
    return Panel(
        name=target.name,
        times=times,
        prices=prices,
        returns=returns,
        inputs=tuple(columns[: len(inputs)]),
        rates=np.column_stack([column.values for column in columns[len(inputs) :]]) if rates else None,
        steps_per_year=steps_per_year(times, step),
        notices=tuple(notices),
        pegged=pegged,
        spacing=step,
        ecb=target.reading.ecb,
    )


def _current_rows(series: Series, observed: Moments) -> Integers:
    """The series' latest known row at each moment; -1 where there is none, or it is too old to stand for now."""
    latest, usable, now = latest_known(series.timing.known, observed)
    stale = series.step.too_long(usable[latest], now)
    if not series.step.regular and not series.step.intraday and series.kind != "return":
        # A list of a policy rate's changes is silent for as long as the rate holds.
        stale &= latest == len(usable) - 1
    return np.where(stale, -1, latest)


def _by_kind(series: Series, kind: str, latest: Integers, after_hole: Flags) -> Floats:
    levels = np.where(latest < 0, np.nan, (_year_on_year(series) if kind == "yoy" else series.values)[latest])
    if kind in ("level", "yoy"):
        return levels
    moves = np.append(np.nan, np.log(levels[1:] / levels[:-1]) if kind == "return" else np.diff(levels))
    before_hole = np.append(series.step.holes(series.times), False) & (series.step.regular or kind == "return")
    crossed = np.append(False, before_hole[latest[:-1]] & (latest[1:] > latest[:-1]))
    return np.where(crossed | after_hole, np.nan, moves)


def _year_on_year(series: Series) -> Floats:
    """Growth, as a fraction, since the row nearest to a year before."""
    times = series.times if series.times.tz is None else series.times.tz_convert(None)
    tolerance = min(max(5 * DAY, series.step.length / 2), 45 * DAY)
    earlier = times.get_indexer(times - pd.DateOffset(years=1), method="nearest", tolerance=tolerance)
    return np.where(earlier < 0, np.nan, series.values / series.values[earlier] - 1)


def _unfinished(target: Series, period: Integers, every: str) -> bool:
    times = target.times[period]
    following = schedule.time_after(times, target.step, 1, ecb=target.reading.ecb)
    return len(set(period_of(pd.DatetimeIndex([times[-1], following]), every))) == 1


def _unique_names(target: Series, others: Sequence[Series]) -> list[str]:
    names = [target.name]
    for series in others:
        name, copy = series.name, 1
        while name in names:
            copy += 1
            name = f"{series.name}_{copy}"
        names.append(name)
    return names[1:]


def _input_notes(series: Series, kind: str, latest: Integers, times: pd.DatetimeIndex, step: Step) -> Iterator[str]:
    yield from series.reading.notes
    present = np.flatnonzero(latest >= 0)
    if not len(present):
        return
    used = slice(latest[present[0]], latest[present[-1]] + 1)
    if series.step.regular or kind == "return":
        yield from check_history(series.times[used], series.values[used], series.step, prices=kind == "return")
    if present[0] > 5:
        yield f"it is first known on {label(times[present[0]], step)}, so is missing from {present[0]:,} earlier rows"
    if after := len(times) - 1 - present[-1]:
        stop = series.label(series.times[used][-1])
        yield f"it stops on {stop} and is not carried on, so is missing from the last {counted(after, 'row')}"


def _timing_notes(series: Series, target: Series) -> Iterator[str]:
    """Say so when a default holds an input back, and how to tell better."""
    if series.step.length > DAY and series.step.regular:
        if series.given.when is None:
            yield f"each value is taken as {series.timing.text.partition(';')[0]}; a shift such as @+45d says otherwise"
    elif vague := [s for s in (series, target) if s.timing.known.instants is None]:
        example = "zone, such as @UTC" if vague[0].step.intraday else "time and zone, such as @16:00,America/New_York"
        whose = " and ".join(dict.fromkeys(s.name for s in vague))
        yield f"each value is used from the next date on; to use it sooner, give {whose} a {example}"
