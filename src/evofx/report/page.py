"""A page as plain data, and that page as one HTML file that opens offline.

    chart = Chart("Price", new_figure(line("price", times, prices), y_title="dollars"), "Higher is dearer.")
    Page("A market", [Section("Prices", ["A paragraph.", Table(headers, rows), chart])]).save(path)

`evofx.report.charts` makes the figures. Every string here is shown as text, whatever it holds.
"""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any, BinaryIO, Self

import pandas as pd
from rich.console import Group, RenderableType
from rich.text import Text

from evofx.errors import InputError
from evofx.files import expanded, replacing
from evofx.report.glossary import define
from evofx.report.recognition import is_report
from evofx.report.stamps import readable
from evofx.report.terminal import figures, heading, number, paragraph, stack
from evofx.version import __version__

if TYPE_CHECKING:
    from jinja2 import Environment
    from plotly.graph_objects import Figure

_FRAME = 'title="evofx report" sandbox="allow-scripts allow-downloads" style="width: 100%; height: 80vh; border: 0"'


@dataclass(frozen=True)
class Table:
    """Names on the left and figures on the right. `half` is as for a chart.

    The row named `bold` stands out, and on a page `tags` say under a row's name what is special about it.
    """

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    bold: str | None = None
    half: bool = False
    tags: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, title: str, table: pd.DataFrame, columns: Mapping[str, tuple[str, str]], **more: Any) -> Self:
        """`columns` gives, by heading, a column and its format, which is empty for text. Empty ones are left out."""
        cells = {
            header: [number(value, form) if form else value for value in table[key].astype(float if form else str)]
            for header, (key, form) in columns.items()
            if key in table and table[key].notna().any()
        }
        return cls([title, *cells], list(zip(map(str, table.index), *cells.values(), strict=True)), **more)

    def __rich__(self) -> RenderableType:
        return figures(self.headers, self.rows, bold=self.bold)


@dataclass(frozen=True, eq=False)
class Chart:
    """`reading` is the sentence that says how to read it. Two `half` charts share a row on a wide screen."""

    title: str
    figure: "Figure"
    reading: str
    half: bool = False


@dataclass(frozen=True)
class Tile:
    """One headline figure. Neighbouring tiles share a row. A `marked` one stands out."""

    label: str
    value: str
    note: str = ""
    marked: bool = False


@dataclass(frozen=True)
class Note:
    """Small print."""

    text: str


@dataclass(frozen=True)
class Alert:
    """What a reader must know before using the figures beside it."""

    text: str


@dataclass(frozen=True)
class Code:
    text: str

    def __rich__(self) -> RenderableType:
        return Text("\n").join(map(paragraph, self.text.split("\n")))


@dataclass(frozen=True, eq=False)
class Section:
    """A string among the blocks is a paragraph, and a section is a subsection. None is left out.

    A `folded` section shows only its heading until that is clicked.
    """

    heading: str
    blocks: Sequence["Block | None"]
    folded: bool = False

    def charts(self) -> Iterator[Chart]:
        for block in self.blocks:
            if isinstance(block, Section):
                yield from block.charts()
            elif isinstance(block, Chart):
                yield block

    def __rich__(self) -> RenderableType:
        """Its paragraphs and tables, for the terminal."""
        blocks = [block.text if isinstance(block, Note) else block for block in self.blocks]
        shown = [block for block in blocks if block and isinstance(block, str | Table | Code)]
        return Group(heading(self.heading), stack(*(paragraph(b) if isinstance(b, str) else b for b in shown)))


NOTEBOOK_HINT = Note("Show .report for the whole report. Its charts are in .figures, and .save(folder) writes it.")

Block = str | Table | Chart | Tile | Note | Alert | Code | Section


@dataclass(frozen=True, eq=False)
class Page:
    title: str
    sections: Sequence[Section]
    subtitle: str = ""

    @property
    def figures(self) -> dict[str, "Figure"]:
        """Every chart, by its title."""
        return {chart.title: chart.figure for section in self.sections for chart in section.charts()}

    def html(self) -> str:
        from plotly.offline import get_plotlyjs

        return self._render("page.html", charts=True, plotly=get_plotlyjs(), version=__version__)

    def fragment(self) -> str:
        """The page without its charts or any script, to stand inside a notebook."""
        return self._render("fragment.html", charts=False)

    def _repr_html_(self) -> str:
        """In a frame of its own, so that the notebook and the page leave each other alone."""
        return f'<div><iframe srcdoc="{escape(self.html())}" {_FRAME}></iframe></div>'

    def _render(self, template: str, *, charts: bool, **values: str) -> str:
        page = replace(self, sections=with_definitions(self.sections, charts=charts))
        return _templates().get_template(template).render(page=page, **values)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page as one file, which may replace an earlier report but no other kind of file."""
        path = expanded(path)
        if os.path.isfile(path) and path.stat().st_size and not is_report(path):  # noqa: PTH113 - any length of name
            raise InputError(f"{path} exists and is not an evofx report. Remove it, or save under another name.")
        with replacing(path) as stream:
            self.write(stream)

    def write(self, stream: BinaryIO) -> None:
        stream.write(self.html().encode(errors="replace"))


def with_definitions(sections: Sequence[Section], *, charts: bool) -> list[Section]:
    """With a note on each term just after its first use, and with or without their charts."""
    known: set[str] = set()
    return [_defining(section, known, charts) for section in sections]


def _defining(section: Section, known: set[str], charts: bool) -> Section:
    known = set(known) if section.folded else known  # what is folded may never be seen
    blocks: list[Block] = []
    words = ""
    for block in filter(None, section.blocks):
        if isinstance(block, Section):
            blocks.append(_defining(block, known, charts))
        elif charts or not isinstance(block, Chart):
            blocks.append(block)
            words += f"{_words(block)}\n"
            shares_row = isinstance(block, Tile | Alert) or getattr(block, "half", False)
            if not shares_row:
                blocks += map(Note, define(words, known))
    return replace(section, blocks=[*blocks, *map(Note, define(words, known))])


def _words(block: Block) -> str:
    match block:
        case str():
            return block
        case Table():
            return "\n".join([*block.headers, *(row[0] for row in block.rows)])
        case Tile():
            return f"{block.label} {block.value} {block.note}"
        case Chart():
            return block.reading
        case Note() | Alert():
            return block.text
    return ""


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("evofx.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "data": lambda figure: json.loads(figure.to_json()),
        "readable": readable,
    }
    return environment


def _visible(value: Any) -> Any:
    """Control characters are spelt out, as in the terminal. Markup, a subclass of str, is our own and passes."""
    return paragraph(value).plain if type(value) is str else value
