"""What a reproduction returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from rich.console import RenderableType

from evofx.jsonable import jsonable
from evofx.report.terminal import Printable, figures, heading, number, paragraph, stack

PAIR = "EURUSD"


@dataclass(frozen=True, eq=False)
class Finding:
    """A published claim, the measurements, and what they show.

    `columns` gives the heading and number format of each column of figures; without it, the table holds text.
    """

    title: str
    claim: str
    table: pd.DataFrame
    conclusion: str
    columns: Mapping[str, tuple[str, str]] | None = None

    def __rich__(self) -> RenderableType:
        return stack(heading(self.title), paragraph(self.claim), self._body(), paragraph(self.conclusion))

    def _body(self) -> RenderableType:
        rows = self.table.to_dict("index")
        if self.columns is None:
            return stack(*(_side_by_side(str(name), row) for name, row in rows.items()))
        forms = self.columns.items()
        cells = ([str(name), *(number(row[key], form) for key, (_, form) in forms)] for name, row in rows.items())
        return figures(["", *(header for header, _ in self.columns.values())], cells)


def _side_by_side(name: str, row: Mapping[Any, Any]) -> RenderableType:
    """Unwrapped lines, one above the other, so that the eye or a diff can compare them."""
    text = paragraph(name)
    for label, value in row.items():
        text.append("\n").append(paragraph(f"  {label:<9} {value}"))
    return text


@dataclass(frozen=True, eq=False, repr=False)
class Study(Printable):
    name: str
    findings: tuple[Finding, ...]

    def to_dict(self) -> dict[str, Any]:
        findings = [
            {"title": each.title, "claim": each.claim, "table": each.table.to_dict("index"), "text": each.conclusion}
            for each in self.findings
        ]
        return {"study": self.name, "findings": jsonable(findings)}

    def __rich__(self) -> RenderableType:
        return stack(*self.findings)
