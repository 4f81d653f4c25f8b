"""What #NAME picks: columns by number or header, or the rows of one series in a stacked table."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Floats, Integers
from evofx.data.reader.cells import as_text, distinct, is_text
from evofx.data.reader.headers import bare, fold, names_pair
from evofx.data.reader.price_columns import choices, listed
from evofx.data.reader.table import SAMPLE_ROWS, Column, RawTable
from evofx.errors import InputError

# From the strictest match to the loosest, each on (name, text).
_MATCHES: tuple[Callable[[str, str], bool], ...] = (
    lambda name, text: name == text,
    lambda name, text: bool(fold(name)) and bare(name) == bare(text),
    lambda name, text: bool(fold(name)) and f" {fold(name)} " in f" {fold(text)} ",
    # Part of a code, as USD is of EURUSD, or the start of a word; but RON is no part of "krona".
    lambda name, text: (
        len(fold(name)) > 1
        and (
            name.upper() in text
            or f" {fold(name)}" in f" {fold(text)}"
            or (names_pair(text) and fold(name) in fold(text))
        )
    ),
)


def select(
    table: RawTable, columns: list[Column], times: pd.DatetimeIndex, name: str | None
) -> tuple[list[Column], Flags]:
    """The numeric columns and the rows that `name` leaves. A comma list narrows in turn, as in `USD,High`."""
    numeric = [column for column in columns if column.holds_numbers]
    keys = [c for c in columns if c.role == "key" or (c not in numeric and is_text(c.sample))]
    chosen, rows = columns, np.ones(len(times), dtype=bool)
    if name:
        whole = _narrow(name, chosen, keys, times, rows)
        for item in [name] if whole else name.split(","):
            if not (found := whole or _narrow(item.strip(), chosen, keys, times, rows)):
                raise InputError(_not_found(table, item, numeric, keys))
            chosen, rows = found
    if key := _stacking_key(keys, times, rows):
        raise _stacked(table, key, np.flatnonzero(rows & times.notna()), name)
    # An empty close must be reported as empty, not replaced by whichever column is left.
    # Currency ticks are the exception: they have a bid and an ask, and no last trade.
    quoted = {"bid", "ask"} <= {column.role for column in numeric}
    usable = [column for column in chosen if column in numeric or (column.role == "close" and not quoted)]
    if usable or (name and len(chosen) == 1):
        return usable or chosen, rows
    raise InputError(
        f"{table.origin.at(table.rows[0])}: no {'such ' * bool(name)}column holds numbers. Add the prices."
    )


def refuse_mixed_series(
    table: RawTable, columns: list[Column], rows: Integers, values: Floats, name: str | None
) -> None:
    """Ticks of several series never share a stamp, but the price leaps whenever the column that names them changes."""
    priced = np.flatnonzero(values > 0)[:SAMPLE_ROWS]
    logs = np.log(values[priced])
    for key in (column for column in columns if is_text(column.sample) and not column.holds_numbers):
        which = distinct(key.take(rows[priced]))[1]
        grouped = np.argsort(which, kind="stable")
        across = np.abs(np.diff(logs))[np.diff(which) != 0]
        within = np.abs(np.diff(logs[grouped]))[np.diff(which[grouped]) == 0]
        if min(len(across), len(within)) >= 5 and np.median(across) > max(0.01, 20 * within.mean()):
            raise _stacked(table, key, rows, name)


def _stacked(table: RawTable, key: Column, rows: Integers, name: str | None) -> InputError:
    names = [" ".join(text.split()) for text in as_text(key.take(rows)).unique().to_pylist() if text]
    return InputError(
        f"{table.origin.title} stacks {len(names)} series, told apart by {key}: {listed(names)}. "
        f"Pick one by adding #{name + ',' if name else ''}{names[0]} to the file's name."
    )


def _narrow(
    name: str, columns: list[Column], keys: list[Column], times: pd.DatetimeIndex, rows: Flags
) -> tuple[list[Column], Flags] | None:
    if re.fullmatch(r"[0-9]{1,5}", name) and (numbered := [c for c in columns if c.number == int(name)]):
        return [c for c in columns if c.titles == (name,)] or numbered, rows
    for matches in _MATCHES[:2] if name.isdigit() else _MATCHES:
        for texts in ("titles", "labels"):
            if found := [c for c in columns if any(matches(name, text) for text in getattr(c, texts))]:
                return found, rows
        picks = []
        for key in keys:
            cells, which = distinct(as_text(key.cells))
            found_by = (np.array([how(name, text) for text in cells.to_pylist()]) for how in (matches, _MATCHES[1]))
            pick, respelled = (rows & flags[which] for flags in found_by)
            if pick.any():
                picks.append(pick | respelled if times[pick | respelled].is_unique else pick)
        if picks:
            # A code may be in several columns. Taking every match leaves any doubt to the check for stacking.
            single = [pick for pick in picks if times[pick].is_unique]
            return columns, np.logical_or.reduce(single or picks)
    return None


def _stacking_key(keys: list[Column], times: pd.DatetimeIndex, rows: Flags) -> Column | None:
    """The column that tells several series apart, if the rows hold several."""
    rows = rows & times.notna()
    stamps = times[rows]
    repeats = int(stamps.duplicated().sum()) if keys else 0
    found = []
    for key in keys if repeats > 0.1 * len(stamps) else [key for key in keys if key.role == "key"]:
        cells, which = distinct(as_text(key.cells).filter(rows))
        left = pd.DataFrame({"time": stamps, "key": which}).duplicated().sum() if repeats else 0
        names = [text for text in cells.to_pylist() if text]
        named_apart = key.role == "key" and len({bare(text) for text in names}) > 1
        if named_apart or (len(names) > 1 and left < 0.9 * repeats and len(names) < len(stamps)):
            found.append((left, len(names), max(map(len, names)), key.number, key))
    return min(found)[-1] if found else None


def _not_found(table: RawTable, name: str, numeric: list[Column], keys: list[Column]) -> str:
    message = f"{table.origin.title} has no series {name!r}. Its columns of numbers are "
    message += choices(numeric) or "none"
    for key in [key for key in keys if key.role == "key"][:1]:
        message += f"; {key} holds {listed(as_text(key.sample).unique().to_pylist())}"
    return message + ". Give one of these after #."
