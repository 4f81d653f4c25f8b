"""The function that runs an artificial market."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import RenderableType

from evofx.compute.workers import Watcher, open_workers, unwatched
from evofx.market import ScenarioLike, SimulatedMarket, read_scenario, run_market
from evofx.options import listed
from evofx.report import market_text
from evofx.report.page import Page
from evofx.report.reported import Reported
from evofx.report.saved import files_of


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Reported, SimulatedMarket):
    """What `simulate` returns."""

    FILES = Reported.FILES | {"prices.csv": lambda result: result.prices.reset_index()}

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
    jobs: int | None = None,
    progress: Watcher | None = None,
) -> Simulation:
    """Run an artificial currency market. A blow-up is no error: the result has the path so far, and `blow_up`.

    `scenario` is a shipped one's name, a TOML file, or a dictionary of the same shape. `steps` and `seed` replace its
    own. Each of `forecasters` adds a group of traders: a model's name, a `Forecaster`, a scikit-learn regressor, or a
    dictionary with one of these as `model` and any other field of a [[forecasters]] table. `jobs` is the number
    of cores that train the models, and does not change the result.
    """
    chosen = read_scenario("default" if scenario is None else scenario, listed(forecasters), steps=steps, seed=seed)
    with open_workers(jobs, watch=progress or unwatched) as workers:
        return Simulation(**vars(run_market(chosen, workers)), files_read=files_of(scenario))
