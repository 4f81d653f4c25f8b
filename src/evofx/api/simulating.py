"""The function that runs an artificial market."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.console import RenderableType

from evofx.api.options import listed
from evofx.compute.workers import Watcher, unwatched
from evofx.market import Outcome, ScenarioLike, read_scenario, run_market
from evofx.report import market_text
from evofx.report.exports import write_csv, write_json
from evofx.report.page import Page
from evofx.report.reported import Reported


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Reported, Outcome):
    """What `simulate` returns."""

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write prices.csv, result.json and report.html."""
        folder = Path(folder)
        write_csv(self.prices.reset_index(), folder / "prices.csv")
        write_json(self.to_dict(), folder / "result.json")
        self.report.save(folder / "report.html")

    def __rich__(self) -> RenderableType:
        return market_text.summary(self)

    def _page(self) -> Page:
        from evofx.report.market_page import market_page

        return market_page(self)

    def _summary(self) -> Page:
        return market_text.notebook_page(self)


def simulate(
    scenario: ScenarioLike | None = None,
    *,
    steps: int | None = None,
    seed: int | None = None,
    forecasters: Sequence[object] = (),
    progress: Watcher | None = None,
) -> Simulation:
    """Run an artificial currency market. A blow-up is no error: the result has the path so far, and `blow_up`.

    `scenario` is a shipped one's name, a TOML file, or a dictionary of the same shape. `steps` and `seed` replace its
    own. Each of `forecasters` adds a group of traders: a model's name, a `Forecaster`, a scikit-learn regressor, or a
    dictionary with one of these as `model` and any other field of a [[forecasters]] table.
    """
    chosen = read_scenario("default" if scenario is None else scenario, listed(forecasters), steps=steps, seed=seed)
    return Simulation(**vars(run_market(chosen, progress or unwatched)))
