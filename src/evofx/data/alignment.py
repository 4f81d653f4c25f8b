"""From a target, its inputs and its rates to a panel."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from evofx.arrays import Floats, Integers
from evofx.data import schedule
from evofx.data.bars import completed, merged, next_opens
from evofx.data.checks import check_steps, is_pegged, step_returns
from evofx.data.cleaning import clean
from evofx.data.findings import Effect, Finding
from evofx.data.inputs import Origins, as_known, timing_notes
from evofx.data.panel import Panel
from evofx.data.period import Bound, periods_of, step_named, within
from evofx.data.series import Series, require_positive
from evofx.data.steps import NO_TIME, Step, instants, steps_per_year
from evofx.errors import InputError, require_number


def align(
    target: Series,
    inputs: Sequence[Series] = (),
    *,
    rates: tuple[Series | float, Series | float] | None = None,
    start: Bound = None,
    end: Bound = None,
    every: str | None = None,
    midnight_days: bool = False,
) -> Panel:
    """The target's observations from `start` to `end` inclusive, or the last of each finished period among them.

    Inputs and rates (base, quote; a number is percent a year throughout) never add or remove a row.
    With `midnight_days`, periods are cut as the first model files had them: at midnight on the stamps' own clock,
    and with an unfinished last one kept.
    """
    require_positive(target.reading, "Only an input may be an interest rate or another figure.")
    target, rows = within(target, start, end)
    findings = [Finding(target.name, "reading", Effect.NOTE, note) for note in target.reading.notes]
    reaches_end = rows[-1] == len(target.times) - 1
    if reaches_end and target.unfinished and len(rows) > 1:
        rows = rows[:-1]
        findings.append(target.unfinished)
    cleaned = clean(target.reading.take(rows), target.step)
    findings += cleaned.findings
    _refuse(findings)
    rows, reading, step = rows[cleaned.rows], cleaned.reading, target.step
    times, prices, early = target.times[rows], reading.values, target.timing.early[rows]
    bar, bar_close = completed(reading.bar, prices, early)
    next_open, breaks, delay = next_opens(reading.bar, prices, early), cleaned.breaks, target.timing.delay
    if next_open is not None:
        next_open = np.where(np.append(breaks[1:], False), np.nan, next_open)

    if every is None:
        _refuse_finer_end(target, times)
    else:
        step = step_named(every)
        last, stamps = _period_ends(target, rows, step, every, midnight_days)
        if last[-1] < len(rows) - 1:
            latest = f"{prices[-1]:.6g} on {target.label(times[-1])}"
            text = f"its last {every} is unfinished and left out; the price stood at {latest}"
            findings.append(Finding(target.name, "unfinished", Effect.WARNING, text))
        squares = np.where(breaks, np.nan, np.diff(np.log(prices), prepend=np.nan) ** 2)
        bar, breaks = merged(replace(bar, variance=squares), last), np.diff(np.cumsum(breaks)[last], prepend=0) > 0
        bar = bar.map(lambda values: np.where(breaks, np.nan, values))
        rows, times, prices, bar_close, early = rows[last], stamps, prices[last], bar_close[last], early[last]
        reading, next_open = reading.take(last), None if next_open is None else next_open[last]
        delay = NO_TIME if not delay or (target.step.intraday and not step.intraday) else delay
        delay = step.length if delay and step.intraday else delay

    returns = step_returns(times, prices, step, breaks)
    market_times = target.market_times(rows)
    findings += check_steps(replace(reading, times=times), step, returns, early, target.in_rollover(rows, step))
    if reaches_end:
        findings += target.check_age(times, rows[-1], step)
    if inputs and target.timing.doubt:
        findings.append(Finding(target.name, "timing", Effect.NOTE, target.timing.doubt))

    origins = Origins(target, rows, np.isnan(returns))
    names = _unique_names(target, [*inputs, *(rate for rate in rates or () if isinstance(rate, Series))])
    columns = []
    for series in inputs:
        column, found = as_known(series, names.pop(0), series.kind, origins)
        columns.append(column)
        findings += [*found, *timing_notes(series, column.name, target)]
    pair = [_rate(rate, names, origins, findings) for rate in rates or ()]
    _refuse(findings)
    return Panel(
        name=target.name,
        times=times,
        prices=prices,
        returns=returns,
        inputs=tuple(columns),
        rates=np.column_stack(pair) if pair else None,
        steps_per_year=steps_per_year(times, step),
        findings=tuple(findings),
        impossible_moves=cleaned.impossible,
        pegged=is_pegged(findings, target.name),
        spacing=step,
        ecb=reading.ecb,
        bar=bar,
        bar_close=bar_close,
        next_open=next_open,
        side=reading.side,
        market_times=market_times,
        zoned=target.timing.observed.exact,
        delay=delay,
        zone=target.timing.zone if step.intraday == target.step.intraday else None,
    )


def _refuse(findings: Sequence[Finding]) -> None:
    for finding in findings:
        if finding.effect is Effect.REFUSAL:
            raise InputError(str(finding))


def _refuse_finer_end(target: Series, times: pd.DatetimeIndex) -> None:
    """Weekly history that ends in daily rows would be forecast a week ahead from a day's moves."""
    fine = np.diff(instants(times[-21:])) < (target.step.length / 2).to_timedelta64()
    if target.step.regular and fine.sum() >= 15:
        raise InputError(
            f"{target.name} has a step of {target.step}, but its latest rows are much closer together. "
            "Use only those, with --from, or give one step to all of them with --every."
        )


def _period_ends(
    target: Series, rows: Integers, step: Step, every: str, midnight_days: bool
) -> tuple[Integers, pd.DatetimeIndex]:
    """The last row of each finished period, and the periods' stamps."""
    if step.length < target.step.length:
        raise InputError(f"{target.name} has a step of {target.step}, so it has no value every {every}. Drop --every.")
    times, following = target.times[rows], target.times[rows[-1] + 1 :][:1]
    if following.empty or following[0].day_of_week >= 5:  # a weekend's row may be a filler
        following = schedule.times_after(times, target.step, 1, ecb=target.reading.ecb)
    periods, stamps = periods_of(target, pd.DatetimeIndex(times.append(following)), step, midnight_days=midnight_days)
    ends = periods[1:] != periods[:-1]
    ends[-1] |= midnight_days
    last = np.flatnonzero(ends)
    if not len(last):
        raise InputError(f"{target.name} has no finished {every} in this period. Give more data, or drop --every.")
    return last, stamps[last]


def _rate(rate: Series | float, names: list[str], origins: Origins, findings: list[Finding]) -> Floats:
    if not isinstance(rate, Series):
        require_number("An interest rate, in percent a year,", rate, -100, 10_000)
        return np.full(len(origins.rows), float(rate))
    column, found = as_known(rate, names.pop(0), "level", origins)
    findings += found
    return column.values


def _unique_names(target: Series, others: Sequence[Series]) -> list[str]:
    names = [target.name]
    for series in others:
        name, copy = series.name, 1
        while name in names:
            copy += 1
            name = f"{series.name}_{copy}"
        names.append(name)
    return names[1:]
