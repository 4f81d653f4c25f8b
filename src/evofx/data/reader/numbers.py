"""A column of cells to numbers. Whether a comma is a decimal mark is decided by the whole column."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evofx.arrays import Flags, Floats
from evofx.data.reader.table import Column, RawTable, distinct, is_text
from evofx.data.spec import MARKS
from evofx.errors import InputError

_PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_MISSING = r"(?i)^([^\pL\pN]*|n\W?[acde]\W?|nan|nat|null|none|nil|missing|<na>|x|s/?d|k\.a\.|н/д|#.*|: \w+)$"
# The bracketed letters are what €, £ and ¥ become when a file has too few words to show its code page.
_SIGN = r"(?:[A-Z]{0,2}\p{Sc}|[ЂŁЈĄҐ]|kr\.?|zł|Kč|Ft|Fr\.|Rs\.?|Rp|TL|lei|руб\.?|円|元)"  # noqa: RUF001
_CLEANING = (
    (r'^="(.*)"$|^\'(.*?)\'?$', r"\1\2"),
    (r"[\x{2212}\x{2013}]", "-"),
    (r"^\((.*)\)$", r"-\1"),
    # A code with a digit or two, such as EUR1, is a name.
    (rf"^([+-]?)(?:{_SIGN} ?([+-]?[\d.,])|[A-Z]{{3}}(?: ([+-]?\d)|([\d.,]{{4}})))", r"\1\2\3\4"),
    # Statistical offices mark provisional and estimated figures with a letter.
    (rf"(\d)(?: ?(?:{_SIGN}|[A-Z]{{3}}|%|\*+|\([a-zA-Z]\))| [bepr])$", r"\1"),
    (r"[ '\x{2019}](\d{3})", r"\1"),
)


@dataclass(frozen=True, eq=False)
class Numbers:
    """NaN where a cell is missing or `unreadable`."""

    values: Floats
    unreadable: Flags
    note: str | None = None


def matching(cells: pa.Array, pattern: str) -> Flags:
    return np.asarray(pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy(zero_copy_only=False))


def floats(cells: pa.Array) -> Floats:
    """Plainly written numbers; NaN for anything else."""
    try:
        numbers = cells.cast(pa.float64(), safe=False)
    except pa.ArrowInvalid:
        numbers = pc.if_else(matching(cells, _PLAIN), cells, None).cast(pa.float64())
    return np.array(numbers.to_numpy(zero_copy_only=False))


def numeric(cells: pa.Array) -> Flags:
    """Which cells are numbers in some spelling."""
    if not is_text(cells):
        typed = pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)
        return ~np.isnan(floats(cells)) if typed else np.zeros(len(cells), dtype=bool)
    found = matching(cells, _PLAIN).copy()
    if (dressed := ~found & matching(cells, r"\pN")).any():
        found[dressed] = matching(_cleaned(cells.filter(dressed)), "|".join(_spelling(mark) for mark in MARKS))
    return found


def holds_numbers(column: Column) -> bool:
    count = numeric(column.sample).sum()
    return bool(count and (not is_text(column.sample) or count >= matching(column.sample, r"\d").sum() / 2))


def parse_numbers(cells: pa.Array, table: RawTable, told: str | None, place: Callable[[int], str]) -> Numbers:
    """`told` is a key of MARKS if the user gave one; `place` names a row."""
    if not is_text(cells):
        return Numbers(floats(cells), np.zeros(len(cells), dtype=bool))
    if told != "decimal-comma" and (plain := _plain_numbers(cells)) is not None:
        return Numbers(plain, np.zeros(len(cells), dtype=bool))
    texts, which = distinct(cells)
    cleaned = texts if matching(texts, _PLAIN).all() else _cleaned(texts)
    fits = {mark: matching(cleaned, _spelling(mark)) for mark in MARKS}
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
    if not matching(cells[:: max(1, len(cells) // 50)], r"^-?(\d*\.(\d\d?|\d{4,})|0\.\d+)$").any():
        return None
    try:
        empty = pc.equal(cells, "")
        values = floats((pc.if_else(empty, None, cells) if empty.true_count else cells).cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    return None if np.isinf(values).any() else values


def _cleaned(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_normalize(cells, "NFKC")
    for pattern, replacement in _CLEANING:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def _spelling(mark: str) -> str:
    decimal, thousands = MARKS[mark]
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands}]\d{{2,3}})*[{thousands}]\d{{3}}"
    return rf"^[+-]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?$"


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
    everything = _cleaned(pa.concat_arrays([cells[:1], *others]))
    if mark := _better({mark: matching(everything, _spelling(mark)) for mark in MARKS}):
        return mark, None
    if table.separator == ";":
        return as_decimal, f"{example} is read as a decimal; if it counts thousands, add @{as_thousands}"
    if as_decimal == "decimal-point":
        return as_decimal, None
    raise InputError(
        f"{place}: the comma in {example!r} may mark decimals or thousands, and no other number settles which. "
        "Add @decimal-comma or @decimal-point after the file's name."
    )
