"""Which of a table's numeric columns is the price, when the user has not said."""

import re
from dataclasses import dataclass

import numpy as np

from evofx.arrays import Floats
from evofx.data.reader.cells import numeric
from evofx.data.reader.headers import fold, names_pair
from evofx.data.reader.numbers import parse_numbers
from evofx.data.reader.table import Column, RawTable, column_names
from evofx.errors import InputError


@dataclass(frozen=True)
class BarColumns:
    open: Column
    high: Column
    low: Column
    close: Column


def find_bar(table: RawTable, columns: list[Column], newest_first: bool) -> BarColumns | None:
    """Open, high, low and close: by their headers, or failing that by how their numbers behave."""
    named = [[c for c in columns if part in c.hints] for part in ("open", "high", "low", "close")]
    named[3] = (
        [c for c in named[3] if fold(c.title) == "close"]
        or [c for c in named[3] if c.role == "close"]
        or named[3]
        or [c for c in columns if c.role == "price" or re.fullmatch(r"adj\w* ?close", fold(c.title))]
    )
    if all(len(found) == 1 for found in named):
        return BarColumns(*(found[0] for found in named))
    if len(named[0]) > 1 or any(column.role == "close" for column in columns):
        return None
    fours = (columns[first : first + 4] for first in range(min(3, len(columns) - 3)))
    bars = [bar for four in fours if (bar := _behaves_like_bar(table, four, newest_first))]
    return bars[0] if bars else None


def price_columns(table: RawTable, columns: list[Column], bar: BarColumns | None) -> list[Column]:
    """The price's column, or a bid and an ask whose midpoint is the price. Anything less clear is refused."""
    if bar and bar.close in columns:
        return [bar.close]
    if len(columns) > 1:
        columns = [column for column in columns if not is_bookkeeping(table, column)] or columns
    hints = {hint for column in columns for hint in column.hints}
    in_bars = "open" in hints or {"high", "low"} <= hints
    closes = [column for column in columns if "close" in column.hints and in_bars]
    for found in (*([c for c in columns if c.role == role] for role in ("close", "mid", "price")), closes, columns):
        if found and found[0].role and not in_bars:
            # Beside a named series, a column headed Rate or Value may well be the interest rate or the indicator.
            vague = found[0].role == "price" and fold(found[0].title) != "price"
            found = [
                c
                for c in columns
                if c in found or names_pair(c.title) or (vague and not c.hints and "%" not in c.title)
            ]
        if found is not closes and found is not columns:
            found = [column for column in found if column in closes] or found
        if found is closes and len(found) == 3:
            found = [c for c in found if not c.hints & {"bid", "ask"}] or found
        if len(found) == 1:
            return found
        bids, asks = ([c for c in found if side in c.hints and "aside" not in c.hints] for side in ("bid", "ask"))
        if len(bids) == len(asks) == 1 and sum("aside" not in c.hints for c in found) == 2 and bids != asks:
            return bids + asks
        if found and not any(column.titles for column in found) and (quote := _unheaded_quote(table, found)):
            return quote
        if found:
            break
    first = column_names(found)[0]
    example = first if re.fullmatch(r"[\w.^-]+", first) and first not in found[1].titles else found[0].number
    raise InputError(
        f"{table.origin.title} has {len(found)} columns that could be the series: {choices(found)}. "
        f"Pick one by adding #NAME or its number to the file's name, such as #{example}."
    )


def choices(columns: list[Column]) -> str:
    named = zip(columns, column_names(columns), strict=True)
    return listed([column.described(name).removeprefix("column ") for column, name in named])


def listed(names: list[str]) -> str:
    """As many as fit in a few lines."""
    most = max(2, int((np.cumsum([len(name) + 2 for name in names]) <= 400).sum()))
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def leading_values(table: RawTable, column: Column) -> Floats:
    """The first rows' numbers, roughly: enough to tell what a column is, with nothing refused."""
    cells = column.take(np.arange(min(column.size, 500)))
    try:
        return parse_numbers(cells, table, None, str).values
    except InputError:
        return parse_numbers(cells, table, "decimal-point", str).values


def counts_rows(table: RawTable, column: Column, steps: tuple[int, ...] = (1, -1)) -> bool:
    """Whether it holds whole numbers that always move by one of these steps."""
    values = leading_values(table, column)
    values = values[~np.isnan(values)]
    return len(values) > 2 and not (values % 1).any() and any((np.diff(values) == step).all() for step in steps)


def numbers_rows(table: RawTable, column: Column) -> bool:
    """Whether it only counts the rows, or is what remains of a DataFrame's index."""
    unheaded = not column.titles and any(other.titles for other in table.columns)
    return unheaded or (column.number <= 2 and column.role in (None, "aside") and counts_rows(table, column))


def is_bookkeeping(table: RawTable, column: Column) -> bool:
    """Volumes, changes, codes, row numbers, and whole numbers that never change."""
    if column.role is not None:
        return column.role in ("aside", "volume", "units", "key")
    values = leading_values(table, column)
    if "aside" in column.hints and (values < 0).any():
        return True
    if not column.titles and any(other.titles for other in table.columns):
        # A few sums beside the table, or what is left of a DataFrame's row numbers.
        rising = column.number == 1 and not (values % 1).any() and (np.diff(values) > 0).all()
        if rising or numeric(column.sample).mean() < 0.25:
            return True
    # With no header, a constant 1 before other digits may be a price cut at its decimal comma.
    steps = (0, 1, -1) if column.titles or column is table.columns[-1] else (1, -1)
    return "volume" in column.title.lower() or counts_rows(table, column, steps)


def _unheaded_quote(table: RawTable, columns: list[Column]) -> list[Column]:
    """A bid and its ask, the second a hair above the first, with only codes, sizes and constants beside them."""
    values = {column: leading_values(table, column) for column in columns}
    prices = [column for column, each in values.items() if len(set(each)) > 1 and (each % 1 > 0).any()]
    prices = columns if len(columns) == 2 else prices
    if len(prices) != 2 or len(bids := values[prices[0]]) < 10:
        return []
    asks = values[prices[1]]
    return prices if np.mean((asks >= bids) & (asks < 1.005 * bids)) > 0.95 and np.mean(asks > bids) > 0.5 else []


def _behaves_like_bar(table: RawTable, four: list[Column], newest_first: bool) -> BarColumns | None:
    """One column tops the others, one is below them, and of the other two, one starts where the other last ended."""
    values = np.column_stack([leading_values(table, column) for column in four])
    values = values[~np.isnan(values).any(axis=1)][:: -1 if newest_first else 1]
    if len(values) < 2:
        return None
    on_top, below = ((values == edge(values, axis=1, keepdims=True)).mean(axis=0) for edge in (np.max, np.min))
    high = max((1, 2, 0, 3), key=lambda column: on_top[column])
    low = max((c for c in (2, 3, 1, 0) if c != high), key=lambda column: below[column])
    first, second = (column for column in range(4) if column not in (high, low))
    spread = np.mean(values[:, high] - values[:, low])
    forward, backward = (np.mean(np.abs(values[1:, a] - values[:-1, b])) for a, b in ((first, second), (second, first)))
    moves = values[:, second] - values[:, first]
    one_sided = len(moves) > 20 and ((moves > 0).all() or (moves < 0).all())
    # Four different rates may keep their order too, but lie much further apart than one step's move.
    step = np.abs(np.diff(values[:, [first, second]], axis=0)).mean()
    if min(on_top[high], below[low]) < 0.9 or spread >= 10 * step or one_sided:
        return None
    usual_order = (high, low) == (1, 2)
    if backward < 0.7 * forward:
        return BarColumns(four[second], four[high], four[low], four[first])
    return (
        BarColumns(four[first], four[high], four[low], four[second])
        if usual_order or forward < 0.7 * backward
        else None
    )
