"""From a target, its inputs and its rates to a panel."""

from collections.abc import Sequence

import numpy as np

from evofx.arrays import Floats
from evofx.data.artefacts import check_rates
from evofx.data.checks import check_steps, is_pegged, step_returns
from evofx.data.findings import Effect, Finding, refuse
from evofx.data.inputs import Origins, as_known, timing_notes
from evofx.data.panel import Panel
from evofx.data.period import Bound, within
from evofx.data.sampling import sample
from evofx.data.series import Series, require_positive
from evofx.data.steps import steps_per_year
from evofx.errors import require_number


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
    target, period = within(target, start, end)
    own = sample(target, period, every, midnight_days=midnight_days)
    rows, step, times, prices = own.rows, own.step, own.reading.times, own.reading.values
    returns = step_returns(times, prices, step, own.breaks)
    findings = list(own.findings)
    findings += check_steps(own.reading, step, returns, target.timing.early[rows], target.in_rollover(rows, step))
    if period[-1] == len(target.times) - 1:
        findings += target.check_age(times, rows[-1], step, own.delay)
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
    interest, per_year = np.column_stack(pair) if pair else None, steps_per_year(times, step)
    if interest is not None:
        findings += check_rates(target.name, returns, interest, per_year)
    refuse(findings)
    return Panel(
        name=target.name,
        times=times,
        prices=prices,
        returns=returns,
        inputs=tuple(columns),
        rates=interest,
        steps_per_year=per_year,
        findings=tuple(findings),
        impossible_moves=own.impossible_moves,
        pegged=is_pegged(findings, target.name),
        spacing=step,
        ecb=own.reading.ecb,
        bar=own.bar,
        bar_close=own.bar_close,
        next_open=own.next_open,
        side=own.reading.side,
        market_times=target.market_times(rows),
        zoned=target.timing.observed.exact,
        delay=own.delay,
        zone=target.timing.zone if step.intraday == target.step.intraday else None,
    )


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
