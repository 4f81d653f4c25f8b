"""Rows that are not like the others: which may be passed over, and which are faults."""

import re
from collections.abc import Iterator

import numpy as np

from evofx.arrays import Flags, Integers
from evofx.data.reader.cells import as_text, matching, numeric
from evofx.data.reader.date_text import days_named, meanings, month_named
from evofx.data.reader.headers import fold, names_pair, names_summary, role_of
from evofx.data.reader.table import SAMPLE_ROWS, Column, RawTable
from evofx.data.reader.time_columns import Timeline
from evofx.data.reading import counted
from evofx.errors import InputError

_TITLE_COLUMNS = 5


def undated_rows(table: RawTable, timeline: Timeline, column: Column, picked: Flags) -> list[str]:
    """Blank rows, remarks, repeated headers, totals and footers are no data. Any other value needs a readable date."""
    undated = np.asarray(timeline.times.isna())
    rows = np.flatnonzero(undated & picked)
    if not len(rows):
        return []
    cells, stamps = column.take(rows), as_text(timeline.cells.take(rows))
    within = rows < np.flatnonzero(~undated).max(initial=-1)
    has_number = numeric(cells)
    needs_date = has_number & (within | matching(stamps, r"^(\d{5}|\d+\D+\d)"))
    foreign = within & ~np.isin(as_text(cells).to_numpy(zero_copy_only=False), ["", *column.labels])
    for stray in np.flatnonzero(needs_date | foreign).tolist():
        stamp, place = stamps[stray].as_py(), table.origin.at(table.rows[rows[stray]])
        # Other headers in the middle mean that another table starts there, perhaps with its columns in another order.
        if foreign[stray] and role_of(stamp) in ("date", "time"):
            raise second_table(place)
        if needs_date[stray] and not _is_summary(stamp):
            raise InputError(f"{place}: {stamp[:40]!r} is not a date like the others. Correct the row.")
    _refuse_new_titles(table, timeline.used[0], rows[within & ~has_number], rows[~within])
    if not has_number.any():
        return []
    first = f"{table.origin.unit} {table.rows[rows[has_number][0]]}"
    return [f"skipped {counted(has_number.sum(), 'row')} with a total or an undated number, from {first} on"]


def second_table(place: str) -> InputError:
    return InputError(f"{place}: a second table starts here, with another title or header. Keep one table in the file.")


def _refuse_new_titles(table: RawTable, dates: Column, remarks: Integers, footer: Integers) -> None:
    """A remark among the rows is a second table's title if it says something new, and names a pair or tops a header."""

    def texts(rows: Integers) -> list[str]:
        cells = (as_text(column.take(rows)).to_pylist() for column in table.columns[:_TITLE_COLUMNS])
        return [" ".join(row) for row in zip(*cells, strict=True)]

    known = {*fold(" ".join([table.preamble, *texts(footer[:SAMPLE_ROWS])])).split(), "page", "of", "continued"}
    headers = remarks[np.isin(as_text(dates.take(remarks)).to_numpy(zero_copy_only=False), dates.titles)]
    # The rows of one unbroken run of remarks share this number.
    run = remarks - np.arange(len(remarks))
    tops_header = np.isin(run, run[np.isin(remarks, headers)])
    for row, text, on_top in zip(remarks, texts(remarks), tops_header, strict=True):
        new = [word for word in fold(text).split() if word not in known and not _names_period(word)]
        if new and (on_top or names_pair(text)):
            raise second_table(table.origin.at(table.rows[row]))


def _names_period(word: str) -> bool:
    return bool(re.fullmatch(r"[qhw]?\d+", word) or month_named(word))


def refuse_cut_off(table: RawTable, columns: list[Column], rows: Integers) -> None:
    if table.cut and table.cut in columns and len(rows) and rows[-1] == table.cut.size - 1:
        raise InputError(
            f"{table.origin.at(table.rows[-1])}: the file ends in {table.cut.take(rows[-1:])[0].as_py()[:40]!r}, which "
            "is shorter than the cells above it, so it may have been cut off. Download it again or remove the line. "
            "If the line is whole, fill all its cells and end it with a line break."
        )


def short_rows(table: RawTable, rows: Integers) -> Iterator[str]:
    short = table.rows[rows[table.short[rows]]] if table.short is not None else rows[:0]
    if len(short) and table.spaced:
        raise InputError(
            f"{table.origin.at(short[0])}: a cell is missing, and spaces do not show which. Write NA in its place."
        )
    # Many short rows are the publisher's way with empty cells; a few may be damage, such as a download cut short.
    if 0 < len(short) <= 3:
        yield f"line {short[0]} has fewer cells than the others, so check its value"


def _is_summary(stamp: str) -> bool:
    return names_summary(stamp) or (any(meanings(stamp)) and days_named(stamp) > 1)
