"""Putting inputs on the target's rows as they were known then, never as they are dated."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Floats, Integers
from evofx.data import schedule
from evofx.data.bars import closes_at_open, completed, merged, next_opens, sound_bars
from evofx.data.checks import check_history, check_peg
from evofx.data.findings import Effect, Finding
from evofx.data.panel import Input, Panel
from evofx.data.period import Bound, periods_of, rows_between, step_named
from evofx.data.reading import counted
from evofx.data.series import Series, age_notes, require_positive
from evofx.data.steps import DAY, NEW_YORK, Step, label, log_returns, steps_per_year
from evofx.data.timing import Moments, latest_known
from evofx.errors import InputError


def align(
    target: Series,
    inputs: Sequence[Series] = (),
    *,
    rates: tuple[Series | float, Series | float] | None = None,
    start: Bound = None,
    end: Bound = None,
    every: str | None = None,
) -> Panel:
    """The target's rows from `start` to `end` inclusive, or the last of each day, week or month among them.

    Inputs and rates (base, quote) never add or remove a row.
    """
    require_positive(target.reading, "Only an input may be an interest rate or another figure.")
    rows, step = rows_between(target, start, end), target.step
    times, prices = target.times[rows], target.values[rows]
    own, _ = sound_bars(target.bar.map(lambda values: values[rows]), prices, np.zeros(len(rows), dtype=bool))
    early = np.full(len(rows), target.reading.opening) | (closes_at_open(own, prices) & (not step.intraday))
    (bar, bar_close), next_open = completed(own, prices, early), next_opens(own, prices, early)
    delay, notes = target.timing.delay, list(target.reading.notes)
    if every:
        step = step_named(every)
        if step.length < target.step.length:
            raise InputError(
                f"{target.name} has a step of {target.step}, so it has no value every {every}. Drop --every."
            )
        following = schedule.times_after(times, target.step, 1, ecb=target.reading.ecb)
        periods, stamps = periods_of(target, pd.DatetimeIndex(times.append(following)), step)
        last = np.flatnonzero(periods[1:] != periods[:-1])
        if not len(last) or last[-1] < len(rows) - 1:
            last = np.append(last, len(rows) - 1)
            notes.append(f"its last {every} is unfinished, and stands at its value of {target.label(times[-1])}")
        bar = merged(replace(bar, variance=np.diff(np.log(prices), prepend=np.nan) ** 2), last)
        rows, times, prices, bar_close = rows[last], stamps[last], prices[last], bar_close[last]
        next_open = None if next_open is None else next_open[last]
        delay = step.length if step.intraday and delay else pd.Timedelta(0)
    returns = log_returns(times, prices, step)
    pegged, peg_notes = check_peg(times, prices, step)
    notes += [*check_history(times, prices, step, prices=True), *peg_notes]
    if inputs and target.timing.doubt:
        notes.append(target.timing.doubt)
    findings = [Finding(target.name, "note", Effect.NOTE, note) for note in notes]
    if end is None:
        findings += [
            Finding(target.name, "past", Effect.WARNING, note) for note in age_notes(target.reading, target.step)
        ]

    observed = target.timing.observed.take(rows)
    others = [*inputs, *(rate for rate in rates or () if isinstance(rate, Series))]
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
        notes = [
            *_input_notes(series, kind, latest, times, step),
            *(_timing_notes(series, target) if number < len(inputs) else ()),
        ]
        findings += [Finding(name, "note", Effect.NOTE, note) for note in notes]
    loaded = iter(columns[len(inputs) :])
    pair = [
        next(loaded).values if isinstance(rate, Series) else np.full(len(rows), float(rate)) for rate in rates or ()
    ]
    if observed.instants is None:
        market_times = (target.times[rows] + target.timing.delay).tz_localize(None)
    else:
        market_times = pd.DatetimeIndex(observed.instants, tz="UTC").tz_convert(NEW_YORK).tz_localize(None)
    return Panel(
        name=target.name,
        times=times,
        prices=prices,
        returns=returns,
        inputs=tuple(columns[: len(inputs)]),
        rates=np.column_stack(pair) if pair else None,
        steps_per_year=steps_per_year(times, step),
        findings=tuple(findings),
        impossible_moves=0,
        pegged=pegged,
        spacing=step,
        ecb=target.reading.ecb,
        bar=bar,
        bar_close=bar_close,
        next_open=next_open,
        side=target.reading.side,
        market_times=market_times,
        zoned=observed.instants is not None,
        delay=delay,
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
