"""Arrays of cells, as text or already typed, and how numbers may be written in them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evofx.arrays import Flags, Floats, Integers
from evofx.data.spec import MARKS

PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
# The bracketed letters are what €, £ and ¥ become when a file has too few words to show its code page.
_SIGN = r"(?:[A-Z]{0,2}\p{Sc}|[ЂŁЈĄҐ]|kr\.?|zł|Kč|Ft|Fr\.|Rs\.?|Rp|TL|lei|руб\.?|円|元|원)"  # noqa: RUF001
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


def is_text(cells: pa.Array) -> bool:
    return bool(pa.types.is_large_string(cells.type))


def as_text(cells: pa.Array) -> pa.Array:
    return cells.cast(pa.large_string()).fill_null("")


def distinct(cells: pa.Array) -> tuple[pa.Array, Integers]:
    """The different cells, and which of them each row holds. Slow work is done once for each."""
    encoded = cells.dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


def matching(cells: pa.Array, pattern: str) -> Flags:
    return np.asarray(pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy(zero_copy_only=False))


def floats(cells: pa.Array) -> Floats:
    """Plainly written numbers; NaN for anything else."""
    try:
        numbers = cells.cast(pa.float64(), safe=False)
    except pa.ArrowInvalid:
        numbers = pc.if_else(matching(cells, PLAIN), cells, None).cast(pa.float64())
    return np.array(numbers.to_numpy(zero_copy_only=False))


def numeric(cells: pa.Array) -> Flags:
    """Which cells are numbers in some spelling."""
    if not is_text(cells):
        typed = pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)
        return ~np.isnan(floats(cells)) if typed else np.zeros(len(cells), dtype=bool)
    found = matching(cells, PLAIN).copy()
    if (dressed := ~found & matching(cells, r"\pN")).any():
        found[dressed] = matching(undecorated(cells.filter(dressed)), "|".join(spelling(mark) for mark in MARKS))
    return found


def undecorated(cells: pa.Array) -> pa.Array:
    """Without currency signs, footnote marks and the spaces between thousands."""
    cells = pc.replace_substring_regex(cells, r"\p{Zs}", " ")
    if matching(cells, r"[\x{FF00}-\x{FFEF}]").any():
        cells = pc.utf8_normalize(cells, "NFKC")  # full-width digits
    for pattern, replacement in _CLEANING:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def spelling(mark: str) -> str:
    decimal, thousands = MARKS[mark]
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands}]\d{{2,3}})*[{thousands}]\d{{3}}"
    return rf"^[+-]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?$"
