"""What a result gains by having a page: a display in notebooks, a report, and its charts."""

import json
from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING

from evofx.report.page import Page
from evofx.report.saved import Saved
from evofx.report.terminal import Printable

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class Displayed(Printable, ABC):
    @abstractmethod
    def _summary(self) -> Page:
        """What a notebook shows: the main findings, and few charts if any."""

    def _repr_html_(self) -> str:
        return self._summary().fragment()

    def _ipython_display_(self) -> None:
        """The chart goes to the notebook's own Plotly, so that the notebook stays small and runs no script of ours."""
        from IPython.display import display

        summary = self._summary()
        display({"text/html": summary.fragment(), "text/plain": repr(self)}, raw=True)
        for title, figure in summary.figures.items():
            chart = json.loads(figure.to_json())
            display({"application/vnd.plotly.v1+json": chart, "text/plain": f".figures[{title!r}]"}, raw=True)


class Reported(Saved, Displayed):
    FILES = Saved.FILES | {"report.html": lambda result: result.report}

    @abstractmethod
    def _page(self) -> Page:
        """The whole report."""

    def _summary(self) -> Page:
        return self.report

    @cached_property
    def report(self) -> Page:
        """`report.save(path)` writes it as one HTML file, and a notebook shows it whole."""
        return self._page()

    @property
    def figures(self) -> dict[str, "Figure"]:
        """Each of the report's charts as a Plotly figure, by its title."""
        return self.report.figures
