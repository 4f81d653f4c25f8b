"""Building blocks of terminal output. Every string passes through `paragraph`, so a user's text stays text."""

import re
import sys
from collections.abc import Iterable, Sequence
from io import BytesIO, TextIOWrapper
from math import floor, isnan, log10
from typing import cast

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Printable:
    """Gives a result with a `__rich__` method the command's text, and its `notices`, in `print` and at the prompt."""

    def __repr__(self) -> str:
        # Only characters that standard output can take, which on Windows may be few.
        text = TextIOWrapper(BytesIO(), getattr(sys.stdout, "encoding", None) or "utf-8", errors="replace")
        console = Console(file=text, width=80, force_jupyter=False, color_system=None)
        console.print(stack(cast(RenderableType, self), *map(paragraph, notice_lines(self))))
        text.seek(0)
        return "\n".join(line.rstrip() for line in text)


def notice_lines(result: object) -> list[str]:
    return [f"Notice: {notice}" for notice in getattr(result, "notices", ())]


def paragraph(text: str, style: str = "") -> Text:
    """No markup is read, and control characters are spelt out."""
    return Text(_CONTROL.sub(lambda found: ascii(found[0])[1:-1], text), style=style)


def heading(text: str) -> Text:
    return paragraph(text, "bold")


def stack(*parts: RenderableType | None) -> Group:
    """The parts that are not None, a blank line apart."""
    return Group(*[piece for part in parts if part is not None for piece in (Text(), part)][1:])


def figures(headers: Sequence[str], rows: Iterable[Sequence[str]], *, bold: str | None = None) -> Table:
    """A table with names on the left and figures on the right. The row named `bold` stands out."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for number, header in enumerate(headers):
        table.add_column(paragraph(header), justify="right" if number else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(paragraph, row), style="bold" if row[0] == bold else None)
    return table


def number(value: float | None, form: str) -> str:
    """A dash where undefined. `form` is a format, or "p" for a p-value."""
    if value is None or isnan(value):
        return "-"
    if form == "p":
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if abs(value) >= 1e4:
        return f"{100 * value:.1e}%" if form.endswith("%") else f"{value:.1e}"
    return format(value, form)


def price(value: float) -> str:
    """Five significant digits and at least four decimals below 100, so that a pip shows at any scale."""
    digits = floor(log10(abs(value))) + 1 if value else 1
    return f"{value:,.{max(5 - digits, 4 if digits <= 2 else 2)}f}"
