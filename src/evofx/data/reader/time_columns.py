"""Which column or columns of a table tell the time."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evofx.data.reader.cells import as_text, floats, is_text, matching
from evofx.data.reader.date_text import month_named
from evofx.data.reader.headers import fold, zone_named
from evofx.data.reader.table import Column, RawTable
from evofx.data.reader.timestamps import parse_stamps, stamp_form
from evofx.data.steps import all_midnight
from evofx.errors import InputError

_TIME_ROLES = {"date", "time", "year", "month", "quarter", "week", "day"}
_SMALL_PARTS = {"quarter", "month", "week", "day", "hour", "minute"}
DATE_PARTS = _SMALL_PARTS | {"year"}
_CLOCK = r"(?i)^\d?\d:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|gmt)?([+-][\d:]+)?$"


@dataclass(frozen=True, eq=False)
class Timeline:
    """`times` are NaT on rows with no date, and `cells` what they were read from.

    `used` are the columns read, and `spare` the other columns that hold dates or parts of them.
    """

    times: pd.DatetimeIndex
    cells: pa.Array
    used: list[Column]
    spare: list[Column]

    @property
    def zone(self) -> str | None:
        """The zone that the header names, for stamps that carry none."""
        return None if self.times.tz else zone_named(" ".join(title for c in self.used for title in c.titles))


def find_timeline(table: RawTable, order: str | None, chosen: Column | None = None) -> Timeline:
    forms = {
        column: form for column in ([chosen] if chosen else table.columns) if (form := date_form(column, bool(chosen)))
    }
    parts = {column.role: column for column in reversed(table.columns)}
    written = [column for column, form in forms.items() if form == "text"]
    main = chosen or _main_column(written or list(forms))
    if not chosen and (used := _date_parts(table, main, forms, parts)):
        cells, form = _joined_parts(used), "text"
    elif main in forms:
        used, cells, form = [main], main.cells, forms[main]
    else:
        where = f"{chosen} holds no dates" if chosen else "no column holds dates"
        raise InputError(f"{table.origin.at(table.rows[0])}: {where}. Add a column or index of dates, like 2024-01-31.")
    times = parse_stamps(cells, form, order, lambda row: table.origin.at(table.rows[row]))
    if not chosen and all_midnight(times.dropna()) and (clock := _clock(table, used, parts)):
        days = pa.array(times.tz_localize(None)).cast(pa.date32())
        # A date may be written only beside its day's first time.
        carried = matching(as_text(cells), "^$") & matching(as_text(clock[1]), r"^\d")
        days = pc.if_else(carried, pc.fill_null_forward(days), days)
        used, stamps = used + clock[0], _join(" ", as_text(days), clock[1])
        times = parse_stamps(stamps, "text", None, lambda row: table.origin.at(table.rows[row]))
        cells = cells if not times.hasnans else pc.utf8_trim_whitespace(_join(" ", as_text(cells), clock[1]))
    spare = [c for c in table.columns if c not in used and (c in written or (c.role in _TIME_ROLES and c in forms))]
    spare += [c for c in table.columns if c not in used and c.role in _SMALL_PARTS]
    return Timeline(times, cells, used, spare)


def is_secondary(column: Column) -> bool:
    """Whether its dates say when a deal settles or a record was saved, and not when the price was set."""
    return bool(re.search(r"\b(value|valuta|settle|matur|expir|deliver|creat|updat|modif|load)", fold(column.title)))


def _main_column(dated: list[Column]) -> Column | None:
    variety = {column: len(column.sample.unique()) for column in dated}
    candidates = [column for column in dated if variety[column] > 1 and not is_secondary(column)] or dated
    # A date of download or revision is on every row too, but changes less often.
    most = max((variety[column] for column in candidates), default=0)
    return next((column for column in candidates if variety[column] >= 0.9 * most), None)


def _date_parts(
    table: RawTable, main: Column | None, forms: dict[Column, str], parts: dict[str | None, Column]
) -> list[Column]:
    """The year's column and those that go with it, unless one column holds whole dates."""
    of_years = main is not None and forms[main] == "digits" and not matching(as_text(main.sample), r"\d{5}").any()
    if main and not of_years and main.role != "year" and len(main.sample.unique()) > 1:
        return []
    smaller = [parts[role] for role in ("month", "quarter", "week") if role in parts][:1]
    smaller += [parts[role] for role in ("day", "date") if role in parts and parts[role] not in forms][:1]
    if "year" in parts and smaller and smaller[0] not in forms and smaller[0].role != "day":
        return [parts["year"], *smaller]
    # Whatever their headers say, years followed by every month, and those by every day, are one date.
    following = [column for column in table.columns if main and of_years and column.number > main.number]
    if main and following and _counts(following[0]) == set(range(1, 13)) and len(main.sample.unique()) < main.size / 6:
        return [main, following[0], *(column for column in following[1:2] if _counts(column) == set(range(1, 32)))]
    return []


def _counts(column: Column) -> set[int | None]:
    """The whole numbers and the months, by name, that it holds."""
    texts = as_text(column.sample).unique().to_pylist()
    return {int(text) if text.isdecimal() else month_named(text) for text in texts} - {None}


def date_form(column: Column, chosen: bool = False) -> str | None:
    """How the column writes its dates. A number is a date only on evidence: its header, its digits or its order."""
    sample = column.sample
    if pa.types.is_timestamp(sample.type):
        return "text"
    filled = sample.filter(matching(sample, r"\d")) if is_text(sample) else sample.drop_null()
    spread = filled.take(np.arange(0, len(filled), max(1, len(filled) // 30))).to_pylist()
    cells = [f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in spread]
    if column.holds_numbers and not any(map(stamp_form, cells[::6])):
        return None
    counts = Counter(filter(None, map(stamp_form, cells)))
    if not counts or (2 * counts.total() < len(cells) and "text" not in counts) or 4 * counts.total() < len(cells):
        return None
    form = counts.most_common(1)[0][0]
    if form == "text" or chosen or column.role in _TIME_ROLES or column.hints & {"date", "time"}:
        return form
    if column.role is None and counts["digits"] == len(cells) and min(map(len, cells)) >= 8:
        return form
    changes = np.sign(np.diff(floats(sample)))
    changes = changes[~np.isnan(changes)]
    in_order = abs(changes.sum()) >= 0.95 * np.count_nonzero(changes)
    # Prices can pass for years and spreadsheet serials, but not for Unix times.
    placed = column.number == 1 or form not in ("digits", "serial")
    return form if placed and column.role is None and in_order else None


def _joined_parts(columns: list[Column]) -> pa.Array:
    year, *rest = (as_text(column.cells) for column in columns)
    if columns[1].role == "quarter":
        rest[0] = pc.replace_substring_regex(rest[0], r"^\D?(\d)$", r"Q\1")
    if columns[1].role == "week":
        rest[0] = pc.replace_substring_regex(rest[0], r"^\D*(\d+)$", r"W\1")
    # Printed tables give each year once, beside its first month.
    year = pc.fill_null_forward(pc.if_else(pc.equal(year, ""), None, year)).fill_null("")
    return pc.if_else(pc.equal(rest[-1], ""), rest[-1], _join("-", year, *rest))


def _clock(
    table: RawTable, used: list[Column], parts: dict[str | None, Column]
) -> tuple[list[Column], pa.Array] | None:
    """The time of day, where it has columns of its own."""
    for column in table.columns:
        if column.holds_numbers and column.titles and column.role != "time":
            continue
        sample = as_text(column.sample)
        if column in used or not (filled := matching(sample, r"\d").sum()):
            continue
        if matching(sample, _CLOCK).sum() > filled / 2:
            return [column], column.cells
        follows_date = not column.titles and column.number == used[-1].number + 1
        packed = matching(sample, r"^([01]\d|2[0-3])[0-5]\d00$").sum() == filled
        if (follows_date and packed) or (column.role == "time" and matching(sample, r"^\d{1,6}$").sum() == filled):
            size = next(size for size in (2, 4, 6) if np.nanmax(floats(column.cells)) < 10**size)
            digits = pc.utf8_rpad(pc.utf8_lpad(as_text(column.cells), size, "0"), 6, "0")
            return [column], pc.utf8_replace_slice(pc.utf8_replace_slice(digits, 4, 4, ":"), 2, 2, ":")
    if "hour" not in parts:
        return None
    columns = [parts[role] for role in ("hour", "minute") if role in parts]
    fields = [pc.utf8_lpad(as_text(column.cells), 2, "0") for column in columns]
    return columns, _join(":", *fields, pa.scalar("00", pa.large_string()))


def _join(separator: str, *cells: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*cells, pa.scalar(separator, pa.large_string()))
