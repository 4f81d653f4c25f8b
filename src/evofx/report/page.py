"""A page as plain data, and that page as one HTML file that opens offline.

    chart = Chart("Price", new_figure(line("price", times, prices), y_title="dollars"), "Higher is dearer.")
    Page("A market", [Section("Prices", ["A paragraph.", Table(headers, rows), chart])]).save(path)

`evofx.report.charts` makes the figures. Every string here is shown as text, whatever it holds.
"""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, BinaryIO

from rich.console import Group, RenderableType

from evofx.errors import InputError
from evofx.files import expanded, replacing
from evofx.report.recognition import is_report
from evofx.report.terminal import figures, heading, paragraph, stack
from evofx.version import __version__

if TYPE_CHECKING:
    from jinja2 import Environment
    from plotly.graph_objects import Figure


@dataclass(frozen=True)
class Table:
    """Names on the left and figures on the right. The row named `bold` stands out. `half` is as for a chart."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    bold: str | None = None
    half: bool = False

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
class Code:
    text: str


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
        shown = [block for block in self.blocks if block and isinstance(block, str | Table)]
        return Group(heading(self.heading), stack(*(paragraph(b) if isinstance(b, str) else b for b in shown)))


NOTEBOOK_HINT = Note("The charts are in .figures, by title, and .save(folder) writes the whole report.")

Block = str | Table | Chart | Tile | Note | Code | Section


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

        return _templates().get_template("page.html").render(page=self, plotly=get_plotlyjs(), version=__version__)

    def fragment(self) -> str:
        """The page without its charts or any script, to stand inside a notebook."""
        return _templates().get_template("fragment.html").render(page=self)

    _repr_html_ = fragment

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page as one file, which may replace an earlier report but no other kind of file."""
        path = expanded(path)
        if os.path.isfile(path) and path.stat().st_size and not is_report(path):  # noqa: PTH113 - any length of name
            raise InputError(f"{path} exists and is not an evofx report. Remove it, or save under another name.")
        with replacing(path) as stream:
            self.write(stream)

    def write(self, stream: BinaryIO) -> None:
        stream.write(self.html().encode(errors="replace"))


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
    environment.filters |= {"kind": lambda block: type(block).__name__, "data": lambda fig: json.loads(fig.to_json())}
    return environment


def _visible(value: Any) -> Any:
    """Control characters are spelt out, as in the terminal. Markup, a subclass of str, is our own and passes."""
    return paragraph(value).plain if type(value) is str else value
