"""How a series was read."""

from dataclasses import dataclass
from typing import Any

from rich.console import RenderableType

from evofx.data import Series, SeriesLike, load
from evofx.report.page import Page, Section, Table
from evofx.report.reported import Displayed
from evofx.report.terminal import heading, paragraph, price, stack


@dataclass(frozen=True, eq=False, repr=False)
class Description(Displayed):
    series: Series

    @property
    def notices(self) -> tuple[str, ...]:
        return self.series.notices

    def to_dict(self) -> dict[str, Any]:
        series = self.series
        return {
            "series": series.name,
            "observations": len(series.values),
            "first": {"time": series.label(series.times[0]), "value": float(series.values[0])},
            "last": {"time": series.label(series.times[-1]), "value": float(series.values[-1])},
            "description": series.description,
            "notices": list(series.notices),
            "findings": [
                {"kind": each.kind, "effect": str(each.effect), "text": each.text} for each in series.findings
            ],
        }

    def __rich__(self) -> RenderableType:
        return stack(heading(self._title), self._ends, paragraph(self.series.description))

    def _summary(self) -> Page:
        return Page(self._title, [Section("How it was read", [self._ends, self.series.description, *self.notices])])

    @property
    def _title(self) -> str:
        return f"{self.series.name}: {len(self.series.values):,} observations"

    @property
    def _ends(self) -> Table:
        shown = self.to_dict()
        rows = [(end, shown[end]["time"], price(shown[end]["value"])) for end in ("first", "last")]
        return Table(("", "time", "value"), rows)


def describe(
    series: SeriesLike, *, name: str | None = None, when: str | None = None, kind: str | None = None
) -> Description:
    """Load a series, and say what was found: the column, the step, when each value is known, and any faults."""
    return Description(load(series, name=name, when=when, kind=kind))
