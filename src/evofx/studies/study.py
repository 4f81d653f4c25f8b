"""What a reproduction returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from rich.console import RenderableType

from evofx.jsonable import jsonable
from evofx.report.page import Block, Code, Page, Section, Table
from evofx.report.reported import Displayed
from evofx.report.terminal import number, stack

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

    def section(self) -> Section:
        return Section(self.title, [self.claim, *self._body(), self.conclusion])

    def _body(self) -> list[Block]:
        rows = self.table.to_dict("index")
        if self.columns is None:
            return [_side_by_side(str(name), row) for name, row in rows.items()]
        forms = self.columns.items()
        cells = [[str(name), *(number(row[key], form) for key, (_, form) in forms)] for name, row in rows.items()]
        return [Table(["", *(header for header, _ in self.columns.values())], cells)]


def _side_by_side(name: str, row: Mapping[Any, Any]) -> Code:
    """Lines one above the other, so that the eye or a diff can compare them."""
    return Code("\n".join([name, *(f"  {label:<9} {value}" for label, value in row.items())]))


@dataclass(frozen=True, eq=False, repr=False)
class Study(Displayed):
    name: str
    findings: tuple[Finding, ...]

    def to_dict(self) -> dict[str, Any]:
        findings = [
            {"title": each.title, "claim": each.claim, "table": each.table.to_dict("index"), "text": each.conclusion}
            for each in self.findings
        ]
        return {"study": self.name, "findings": jsonable(findings)}

    def __rich__(self) -> RenderableType:
        return stack(*self._summary().sections)

    def _summary(self) -> Page:
        return Page(f"The {self.name} study", [each.section() for each in self.findings])
