"""What a result gains by having a page: a report, its charts, and a light display in notebooks."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING

from evofx.report.page import Page
from evofx.report.saved import Saved

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class Reported(Saved, ABC):
    FILES = Saved.FILES | {"report.html": lambda result: result.report}

    @abstractmethod
    def _page(self) -> Page:
        """The whole report."""

    @abstractmethod
    def _summary(self) -> Page:
        """What a notebook shows, made without drawing a chart."""

    @cached_property
    def report(self) -> Page:
        """`report.save(path)` writes it as one HTML file."""
        return self._page()

    @property
    def figures(self) -> dict[str, "Figure"]:
        """Each of the report's charts as a Plotly figure, by its title."""
        return self.report.figures

    def _repr_html_(self) -> str:
        return self._summary().fragment()
