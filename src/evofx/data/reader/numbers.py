"""A column of cells to numbers. Whether a comma is a decimal mark is decided by the whole column."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evofx.arrays import Flags, Floats, Integers
from evofx.data.reader.cells import PLAIN, distinct, floats, is_text, matching, spelling, undecorated
from evofx.data.reader.irregular_rows import refuse_cut_off
from evofx.data.reader.table import Column, RawTable
from evofx.data.spec import MARKS
from evofx.errors import InputError

_MISSING = r"(?i)^([^\pL\pN]*|n\W?[acde]\W?|nan|nat|null|none|nil|missing|<na>|x|s/?d|k\.a\.|н/д|#.*|: \w+)$"
_NEARBY_ROWS = 100


@dataclass(frozen=True, eq=False)
class Numbers:
    """NaN where a cell is missing or `unreadable`."""

    values: Floats
    unreadable: Flags
    note: str | None = None


def column_values(table: RawTable, column: Column, rows: Integers, mark: str | None, notes: list[str]) -> Floats:
    """The numbers in these rows, NaN where missing. Anything else in them is refused."""
    cells = column.take(rows)
    numbers = parse_numbers(cells, table, mark, lambda row: table.origin.at(table.rows[rows[row]]))
    if column is table.cut and _may_be_whole(cells[-_NEARBY_ROWS:], numbers.values[-_NEARBY_ROWS:]):
        notes.append(f"its last value, {cells[-1].as_py()}, is short and ends the file; check that it was not cut off")
    else:
        refuse_cut_off(table, [column], rows)
    if numbers.unreadable.any():
        row = int(numbers.unreadable.argmax())
        raise InputError(
            f"{table.origin.at(table.rows[rows[row]])}: {cells[row].as_py()[:40]!r} in {column} is not a number "
            "like the others there. Correct it, or leave the cell empty."
        )
    notes += filter(None, [numbers.note])
    return numbers.values


def _may_be_whole(cells: pa.Array, values: Floats) -> bool:
    """Whether a short last number may only have lost its final zeros, as in a spreadsheet, and is an ordinary move."""
    moves = np.abs(np.diff(values[~np.isnan(values)]))
    if len(moves) < 2 or np.isnan(values[-1]) or matching(cells[-1:], r"[.,]$")[0]:
        return False
    return not matching(cells, r"[.,]\d+0$").any() and bool(moves[-1] <= 1.5 * moves[:-1].max())


def parse_numbers(cells: pa.Array, table: RawTable, told: str | None, place: Callable[[int], str]) -> Numbers:
    """`told` is a key of MARKS if the user gave one; `place` names a row."""
    if not is_text(cells):
        return Numbers(floats(cells), np.zeros(len(cells), dtype=bool))
    if told != "decimal-comma" and (plain := _plain_numbers(cells)) is not None:
        return Numbers(plain, np.zeros(len(cells), dtype=bool))
    texts, which = distinct(cells)
    cleaned = texts if matching(texts, PLAIN).all() else undecorated(texts)
    for word, digit in (("true", "1"), ("false", "0")):
        cleaned = pc.replace_substring_regex(cleaned, f"(?i)^{word}$", digit)
    fits = {mark: matching(cleaned, spelling(mark)) for mark in MARKS}
    marked = matching(cleaned, r"\d[.,]\d")
    mark, note = told or _better(fits), None
    if mark is None and (doubtful := marked & fits["decimal-point"] & fits["decimal-comma"]).any():
        first = int(doubtful.argmax())
        mark, note = _settle(cleaned, doubtful, table, place(int(np.argmax(which == first))))
    mark = mark or "decimal-point"
    decimal, thousands = MARKS[mark]
    respelled = pc.replace_substring(pc.replace_substring(cleaned, thousands, ""), decimal, ".")
    values = floats(pc.if_else(fits[mark], respelled, None))
    # One 1,123 among many 1.1234 is a slip of the hand, not a thousand.
    grouped = matching(cleaned, rf"^[^{decimal}]*[{thousands}][^{decimal}]*$") & fits[mark]
    if grouped.any() and (others := fits[mark] & ~grouped).any():
        values[grouped & (np.abs(values) > 100 * np.abs(values[others]).max())] = np.nan
    unreadable = np.isnan(values)
    # A word that keeps standing in for a number, such as "Bank holiday", is this publisher's missing mark.
    rest, repeats = cleaned.filter(unreadable), np.bincount(which, minlength=len(texts))[unreadable]
    unreadable[unreadable] = ~(matching(rest, _MISSING) | (~matching(rest, r"(?i)\d|inf") & (repeats >= 3)))
    return Numbers(values[which], unreadable[which], note)


def _plain_numbers(cells: pa.Array) -> Floats | None:
    """The quick way, if every cell is plainly written or empty, and one shows that a point marks no thousands."""
    if not matching(cells[:: max(1, len(cells) // 50)], r"^-?(\d*\.(\d\d?|\d{4,})([eE][+-]?\d+)?|0\.\d+)$").any():
        return None
    try:
        empty = pc.equal(cells, "")
        values = floats((pc.if_else(empty, None, cells) if empty.true_count else cells).cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    return None if np.isinf(values).any() else values


def _better(fits: dict[str, Flags]) -> str | None:
    point, comma = (int(fits[mark].sum()) for mark in MARKS)
    return None if point == comma else "decimal-point" if point > comma else "decimal-comma"


def _settle(cells: pa.Array, doubtful: Flags, table: RawTable, place: str) -> tuple[str, str | None]:
    """For a column in which every mark has three digits after it, as in 1.234."""
    example = cells[int(doubtful.argmax())].as_py()
    as_decimal, as_thousands = MARKS if "." in example else reversed(MARKS)
    whole = np.abs(floats(cells.filter(matching(cells, r"^-?\d+$"))))
    if len(whole) and whole.any():
        # 998 beside 1.002 shows thousands, and 111 beside 110.125 shows decimals.
        sizes = np.abs(floats(pc.replace_substring(cells.filter(doubtful), ",", ".")))
        return as_thousands if np.median(whole) > 30 * np.median(sizes) else as_decimal, None
    others = [c.sample for c in table.columns if is_text(c.sample) and c.role not in ("date", "time")]
    everything = undecorated(pa.concat_arrays([cells[:1], *others]))
    if mark := _better({mark: matching(everything, spelling(mark)) for mark in MARKS}):
        return mark, None
    # Where cells are separated by semicolons, or dates are written 31.01.2020, the comma is the decimal mark.
    dotted = (matching(c.sample, r"^\d\d?\.\d\d?\.\d{4}").any() for c in table.columns if is_text(c.sample))
    if table.separator == ";" or (as_decimal == "decimal-comma" and any(dotted)):
        return as_decimal, f"{example} is read as a decimal; if it counts thousands, add @{as_thousands}"
    if as_decimal == "decimal-point":
        return as_decimal, None
    raise InputError(
        f"{place}: the comma in {example!r} may mark decimals or thousands, and no other number settles which. "
        "Add @decimal-comma or @decimal-point after the file's name."
    )
