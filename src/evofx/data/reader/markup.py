"""The tables in a web page or a JSON document."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from evofx.data.reader.frames import frame_table
from evofx.data.reader.grid import Grid
from evofx.data.reader.table import RawTable
from evofx.data.reader.timestamps import stamp_form
from evofx.data.reading import Origin

HTML = re.compile(rb"(?i)\s*<(!doctype|!--|\?xml|(html|head|body|table|div|meta|style|script|h\d|p)[\s>])")
JSON = re.compile(rb'\s*(\[?\s*\{\s*"|\[\s*\[)')
_Keys = tuple[str, ...]
_MOST_SERIES = 50  # a longer list is a table's rows, and is not searched for tables


def html_grids(text: str, title: str) -> Iterator[tuple[str, Grid]]:
    """Cells stay text, so that dates and numbers are read by the same rules as in any other file."""
    if not re.search(r"(?is)<table.*<td", text):
        return
    if text.lower().count("<table") > text.lower().count("</table"):
        raise ValueError("a table is never closed")
    # Headers become ordinary rows, for the reader to find as it does in other files.
    page = io.StringIO(
        re.sub(r"(?i)<\?xml[^>]*>|</?t(head|body|foot)[^>]*>", "", re.sub(r"(?i)<(/?)th\b", r"<\1td", text))
    )
    as_written: dict[int | str, Any] = defaultdict(lambda: str)
    frames = pd.read_html(page, flavor="lxml", thousands=None, keep_default_na=False, converters=as_written)  # type: ignore[arg-type]
    for number, frame in enumerate(frames, 1):
        if len(frame) > 2:  # an error page may show a date and a code
            yield f"table {number}", Grid.of(Origin(title, "row"), frame.fillna("").to_numpy().tolist())


def json_tables(text: str, title: str) -> Iterator[tuple[str, RawTable]]:
    """Every list, and every object with dates for keys, is a table. Those of one length stand side by side."""
    one_a_line = re.search(r"\}\s*\n\s*\{", text)
    document = [json.loads(line) for line in text.split("\n") if line.strip()] if one_a_line else json.loads(text)
    groups: dict[int, dict[_Keys, Any]] = defaultdict(dict)
    for keys, rows in _sequences(document, ()):
        groups[len(rows)][keys] = rows
    for length, group in groups.items():
        frames = [_frame(rows, keys[-1:] if len(group) > 1 else ()) for keys, rows in group.items()]
        name = ".".join(next(iter(group))) if len(group) == 1 else f"{length} rows"
        yield name, frame_table(pd.concat(frames, axis=1), Origin(title, "row"))


def _sequences(node: object, keys: _Keys) -> Iterator[tuple[_Keys, Any]]:
    keyed = isinstance(node, dict) and all(key.isdigit() or stamp_form(key) for key in node)
    if isinstance(node, list | dict) and len(node) > 1 and (keyed or isinstance(node, list)):
        yield keys, node
    if isinstance(node, dict) and not keyed:
        for key, child in node.items():
            yield from _sequences(child, (*keys, key))
    elif isinstance(node, list) and len(node) <= _MOST_SERIES:
        for number, child in enumerate(node, 1):
            if isinstance(child, dict):
                yield from _sequences(child, (*keys, str(number)))


def _frame(rows: list[Any] | dict[str, Any], name: _Keys) -> pd.DataFrame:
    """Nested keys become rows of headers. The cells of a row that is a list have none."""

    def fields(row: object) -> object:
        return {f"\t{number}": cell for number, cell in enumerate(row)} if isinstance(row, list) else row

    items = rows.values() if isinstance(rows, dict) else rows
    frame = pd.json_normalize([{"": fields(row)} for row in items], sep="\n")
    headers = [(*name, *(key for key in str(header).split("\n") if not key.startswith("\t"))) for header in frame]
    frame.columns = pd.Index(headers, tupleize_cols=False)
    return frame.set_axis(list(rows)) if isinstance(rows, dict) else frame
