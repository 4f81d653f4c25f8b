"""A whole table with each column as dates, numbers or text, for callers that know what its columns mean."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from evofx.arrays import Floats, Integers
from evofx.data.reader.cells import as_text, is_text, matching
from evofx.data.reader.headers import fold
from evofx.data.reader.irregular_rows import refuse_cut_off, undated_rows
from evofx.data.reader.numbers import column_values
from evofx.data.reader.price_columns import numbers_rows
from evofx.data.reader.table import Column, RawTable, column_names
from evofx.data.reader.time_columns import Timeline, date_form, find_timeline
from evofx.data.reading import Origin
from evofx.data.spec import When
from evofx.data.zones import in_zone
from evofx.errors import InputError

_DATE_HEADERS = ("origin", "cutoff", "time")


@dataclass(frozen=True, eq=False)
class TypedTable:
    """`frame` has the source's columns and rows in their order, less any row numbers, and is indexed by line number.

    `percent` names the columns that were written as percentages; their values are now fractions.
    """

    frame: pd.DataFrame
    origin: Origin
    percent: tuple[str, ...]
    when: When


def typed_table(table: RawTable, when: When) -> TypedTable:
    main = find_timeline(table, when.order)
    others = [column for column in table.columns if column not in main.used]
    headed = [c for c in others if fold(c.title) in _DATE_HEADERS and date_form(c, chosen=True)]
    dated = [c for c in others if c in headed or (c in main.spare and not c.holds_numbers and date_form(c))]
    timelines = {main.used[0]: main} | {column: find_timeline(table, when.order, column) for column in dated}
    any_date = np.logical_or.reduce([timeline.times.notna() for timeline in timelines.values()])
    rows = np.flatnonzero(any_date)
    numbers = [
        c for c in others if c not in dated and (c.holds_numbers or c.holds_flags) and not numbers_rows(table, c)
    ]
    if numbers:
        undated_rows(table, main, numbers[0], ~any_date)
    refuse_cut_off(table, list(timelines), rows)
    percent = [column for column in numbers if is_text(column.sample) and matching(column.sample, r"\d ?%$").any()]
    typed: dict[Column, pd.DatetimeIndex | Floats | pd.Categorical] = {}
    for column in table.columns:
        if column in timelines:
            typed[column] = _dates(table, timelines[column], rows, when.zone)
        elif column in numbers:
            values = column_values(table, column, rows, when.mark, [])
            typed[column] = values / 100 if column in percent else values
        elif column in others and not column.holds_numbers and matching(as_text(column.sample), ".").any():
            typed[column] = as_text(column.take(rows)).dictionary_encode().to_pandas().array
    names = dict(zip(numbers, column_names(numbers), strict=True))
    headers = pd.Index([names.get(column) or column.title or str(column) for column in typed])
    if headers.has_duplicates:
        twice = headers[headers.duplicated()][0]
        raise InputError(f"{table.origin.title} has two columns headed {twice}. Give each column its own header.")
    frame = pd.DataFrame(dict(zip(headers, typed.values(), strict=True)), pd.Index(table.rows[rows]), copy=False)
    return TypedTable(frame, table.origin, tuple(names[column] for column in percent), when)


def _dates(table: RawTable, timeline: Timeline, rows: Integers, zone: str | None) -> pd.DatetimeIndex:
    times = timeline.times[rows]
    undated = rows[times.isna()]
    if (mistyped := matching(as_text(timeline.cells.take(undated)), r"\d")).any():
        row = undated[mistyped][0]
        cell = str(timeline.cells[row].as_py())[:40]
        raise InputError(f"{table.origin.at(table.rows[row])}: {cell!r} is not a date like the others. Correct it.")
    return in_zone(times, zone or timeline.zone, lambda flags: table.origin.at(table.rows[rows[flags]][0]))
