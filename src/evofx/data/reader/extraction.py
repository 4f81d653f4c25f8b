"""From a table to one series' reading, or to all its numeric columns."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from evofx.arrays import Floats, Integers
from evofx.data.reader.bars import find_side, is_metatrader, read_bar
from evofx.data.reader.headers import fold, role_of
from evofx.data.reader.irregular_rows import refuse_cut_off, short_rows, undated_rows
from evofx.data.reader.numbers import column_values, parse_numbers
from evofx.data.reader.price_columns import (
    find_bar,
    is_bookkeeping,
    numbers_rows,
    price_columns,
)
from evofx.data.reader.selection import refuse_mixed_series, select
from evofx.data.reader.table import Column, RawTable, column_names
from evofx.data.reader.time_columns import DATE_PARTS, Timeline, find_timeline, is_secondary
from evofx.data.reading import Bar, Reading
from evofx.data.spec import When
from evofx.errors import InputError

_SIDES = {"bid", "ask", "mid", "price"}


def read_table(
    table: RawTable, stem: str | None, name: str | None, when: When, timeline: Timeline | None = None
) -> Reading:
    """`stem` is the file's name, if there is a file. `timeline` saves reading the dates again for each column."""
    timeline = timeline or find_timeline(table, when.order)
    # A column headed hour or month tells the time, unless it is asked for by name.
    asked = [c for c in table.columns if name and fold(name) == fold(c.title) and c.role in DATE_PARTS]
    others = [column for column in table.columns if column in asked or column not in timeline.used + timeline.spare]
    columns, picked = select(table, others, timeline.times, name)
    rows = np.flatnonzero(picked & timeline.times.notna())
    times = timeline.times[rows]
    newest_first = len(rows) > 1 and times[0] > times[-1]
    numbers = [column for column in others if column.holds_numbers or column in columns]
    bar = find_bar(table, columns if len(columns) > 3 else numbers, newest_first)
    chosen = price_columns(table, columns, bar)
    if block := _own_block(table, timeline, numbers, chosen[0]):
        return read_table(replace(table, columns=block), stem, name, when)
    notes = undated_rows(table, timeline, chosen[0], picked)
    values = np.mean([column_values(table, column, rows, when.mark, notes) for column in chosen], axis=0)
    refuse_cut_off(table, timeline.used, rows[~np.isnan(values)])
    refuse_mixed_series(table, others, rows, values, name)
    notes += short_rows(table, rows[~np.isnan(values)])
    if len(chosen) == 2:
        notes.append(f"the price is the midpoint of {chosen[0]} and {chosen[1]}; #NAME picks one side")
    elif not bar and any(c not in chosen and not c.hints and not is_bookkeeping(table, c) for c in columns):
        notes.append(f"of its columns of numbers, {chosen[0]} is read; #NAME picks another")
    rest = read_bar(chosen, numbers, bar, cache(lambda column: _side_values(table, column, rows, when.mark)))
    for units in (column for column in numbers if column.role == "units" and column not in chosen):
        sizes = column_values(table, units, rows, when.mark, [])
        if len(set(sizes)) > 1 and set(sizes) <= {10.0**power for power in range(7)} and _steadier(values, sizes):
            values, rest = values / sizes, Bar()
            notes.append(f"the number of units quoted in {units} changes, so each price is divided by it")
    for spare in timeline.spare:
        if "date" in spare.hints and re.search("releas|publi|vintage|announc", fold(spare.title)):
            notes.append(f"it is dated by {timeline.used[0]}, and {spare} is not used")
    hints = chosen[0].hints
    if is_metatrader(numbers) and timeline.used[0].holds_numbers:
        times = times.tz_localize(None)  # its seconds since 1970 are counted on the server's clock
    return Reading(
        name=_display_name(stem, name, chosen[0].title) if stem else name or chosen[0].title or "series",
        times=times,
        values=values,
        rows=table.rows[rows],
        origin=table.origin,
        column=f"{'the midpoint of ' * (len(chosen) == 2)}{' and '.join(map(str, chosen))}, "
        f"dated by {' and '.join(map(str, timeline.used))}",
        bars=bar is not None or all(any(part in c.hints for c in numbers) for part in ("high", "low")),
        opening=chosen[0].role == "open" or (bar is not None and chosen == [bar.open]) or {"open"} == hints - _SIDES,
        stamp="close" if re.search(r"\b(clos|end)", fold(timeline.used[0].title)) else None,
        zone=timeline.zone,
        side=find_side(chosen, numbers, stem or ""),
        bar=rest,
        formats_hidden=table.formats_hidden,
        notes=tuple(dict.fromkeys(notes)),
    )


def read_each(table: RawTable, key: str | None, when: When) -> Iterator[tuple[str, Reading]]:
    """Every column of numbers from its first value on, and the NAME that picks it. `key` picks stacked rows."""
    timeline = find_timeline(table, when.order)
    columns = [c for c in table.columns if c not in timeline.used and c.role not in ("date", "time")]
    columns = [c for c in columns if (c.holds_numbers or c.holds_flags) and not numbers_rows(table, c)]
    if not columns:
        raise InputError(f"{table.origin.title} has no column of numbers beside its dates.")
    titles = Counter(title for column in table.columns for title in set(column.titles))
    for column, name in zip(columns, column_names(columns), strict=True):
        pick = name if titles[name] == 1 else str(column.number)
        reading = read_table(table, None, f"{key},{pick}" if key else pick, when, timeline)
        # An indicator has no value until its window has filled, which is no fault to report.
        first = reading.times[~np.isnan(reading.values)].min()
        yield pick, replace(reading.take(np.asarray(reading.times >= first)), name=name or reading.name)


def _own_block(table: RawTable, timeline: Timeline, numbers: list[Column], price: Column) -> list[Column] | None:
    """Where series stand side by side, each after its own dates, the columns of this one.

    Their dates have the same header, or each series has as many columns as the others.
    """

    def header(column: Column) -> str:
        return fold(column.title).rstrip("0123456789 ")

    def block_starts(dates: list[Column]) -> list[int]:
        return sorted(c.number for c in dates if c.number - 1 not in {other.number for other in dates})

    dates = [timeline.used[0], *(c for c in timeline.spare if c.role in (None, "date", "time") and not is_secondary(c))]
    starts = block_starts(dates)
    blocks = [bisect(starts, c.number) for c in numbers if c is price or c.role not in ("aside", "volume", "units")]
    sizes = np.bincount(blocks, minlength=len(starts) + 1)
    if len(set(sizes[1:])) > 1:
        starts = block_starts([column for column in dates if header(column) == header(dates[0])])
    if len(starts) < 2:
        return None
    return [column for column in table.columns if bisect(starts, column.number) == bisect(starts, price.number)]


def _steadier(values: Floats, sizes: Floats) -> bool:
    """Whether the prices are for so many units, and the sizes are not just amounts dealt."""
    with np.errstate(divide="ignore", invalid="ignore"):
        each, whole = (np.nansum(np.abs(np.diff(np.log(prices)))) for prices in (values / sizes, values))
    return bool(each < whole)


def _side_values(table: RawTable, column: Column, rows: Integers, mark: str | None) -> Floats:
    """NaN for whatever cannot be read: a fault beside the prices is no reason to refuse them."""
    try:
        values = parse_numbers(column.take(rows), table, mark, str).values
    except InputError:
        return np.full(len(rows), np.nan)
    return np.where(rows == column.size - 1, np.nan, values) if column is table.cut else values


def _display_name(stem: str, name: str | None, header: str | None) -> str:
    if not name:
        return stem
    name = header if name.isdigit() and header else name
    generic = name.isdigit() or role_of(name) in ("open", "high", "low", "close", "bid", "ask", "mid")
    return f"{stem}#{name}" if generic else name
