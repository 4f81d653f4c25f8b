"""How far ahead each outside forecast looks, and the rows of the one horizon that is judged."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evofx.data import Panel
from evofx.errors import InputError
from evofx.targets import tabulate, target_named
from evofx.targets.table import origins
from evofx.verdict.outside.dates import origin_rows, own_rows, require_no_finer
from evofx.verdict.outside.forecasts.intervals import split_intervals
from evofx.verdict.outside.forecasts.outcomes import outcome_units, sample_of
from evofx.verdict.outside.layout import OutsideTable


def at_one_horizon(panel: Panel, given: OutsideTable, asked: int | None, target: str) -> tuple[OutsideTable, int]:
    """The forecasts at the horizon to judge, and that horizon. Their dates become `first`, the number of their first
    step among the rows of the target's table, and `steps`.
    """
    table = _on_steps(panel, given, asked)
    horizon, notices = _choose_horizon(table, asked)
    if unmatched := len(given) - len(table):
        notices.append(f"Forecast rows left out, for matching no step of the series: {unmatched:,}.")
    if horizon > 1 and table.cross_validated and _are_single_steps(panel, table, target):
        table = _summed_to(table, horizon)
        notices.append(f"Each forecast is the sum of those for {horizon} single steps. Their ranges cannot be summed.")
    table = table[(table.dates.steps == horizon).to_numpy()]
    return replace(table, notices=(*table.notices, *notices)), horizon


def _on_steps(panel: Panel, given: OutsideTable, horizon: int | None) -> OutsideTable:
    """The rows that match the series. `horizon` serves where the file does not state one."""
    starts = np.flatnonzero(origins(panel.returns))[:-1]
    step_from = np.full(len(panel.times) + 1, -1)  # a row of -1 looks up the spare entry at the end
    step_from[starts] = np.arange(len(starts))
    made, due = given.stamps("origin"), given.stamps("time")
    require_no_finer(panel, pd.DatetimeIndex(given.dates.iloc[:, 0] if due is None else due), "forecasts")
    steps = given.dates.steps.to_numpy(np.int64) if "steps" in given.dates else np.full(len(given), horizon or 1)
    first = None if made is None else step_from[origin_rows(panel, made, due)]
    if due is not None:
        last = step_from[np.maximum(own_rows(panel, due) - 1, -1)]
        first, steps = (last - steps + 1, steps) if first is None else (first, last - first + 1)
    assert first is not None
    matched = (first >= 0) & (steps >= 1) & (first + steps <= len(starts))
    dates = pd.DataFrame({"first": first, "steps": steps}, given.dates.index)
    table = replace(given, dates=dates)[matched]
    # Of two forecasts of the same steps the first is kept, since the later may have seen part of them.
    keys = pd.Index((table.dates["first"] * len(starts) + table.dates.steps).to_numpy())
    return table if keys.is_monotonic_increasing and keys.is_unique else table[~keys.duplicated()]


def _choose_horizon(table: OutsideTable, asked: int | None) -> tuple[int, list[str]]:
    """The horizon asked for, or else the shortest that the file is not short of, with a notice of the others."""
    counts = table.dates.steps.value_counts().sort_index()
    if counts.empty:
        return asked or 1, []
    held = f"{counts.index[0]} to {counts.index[-1]}" if len(counts) > 1 else str(counts.index[0])
    if asked and asked not in counts:
        raise InputError(f"{table.title} has no forecasts at a horizon of {asked}: its horizons are {held} steps.")
    horizon = asked or int(counts.index[counts >= counts.max() / 2][0])
    notice = (
        f"{table.title} looks {held} steps ahead, and only the forecasts at a horizon of {horizon} are judged; "
        "--horizon picks another. If you try several, expect one verdict in twenty to find skill by luck."
    )
    return horizon, [notice] if len(counts) > 1 else []


def _are_single_steps(panel: Panel, table: OutsideTable, target: str) -> bool:
    """Whether the model was fitted on returns, so that a row three steps ahead is of the third step's return alone."""
    last = (table.dates["first"] + table.dates.steps - 1).to_numpy()
    sample, sampled_rows = sample_of(table.values, tabulate(panel, target_named(target), plain=True)[last])
    return outcome_units(sample.y.to_numpy(float), sampled_rows) in ("returns", "percent")


def _summed_to(table: OutsideTable, horizon: int) -> OutsideTable:
    """An origin that lacks one of its steps gets a gap."""
    within = table[(table.dates.steps <= horizon).to_numpy()]
    centres, *_ = split_intervals(within.values)
    sums = centres.groupby(within.dates["first"].to_numpy()).sum(min_count=horizon)
    return replace(table, dates=pd.DataFrame({"first": sums.index, "steps": horizon}, sums.index), values=sums)
