"""An artificial currency market, in which rule followers and forecasters trade with a market maker."""

from evofx.market.results import BlowUp, SimulatedMarket
from evofx.market.running import run_market
from evofx.market.scenario import Scenario
from evofx.market.scenario_files import SHIPPED, ScenarioLike, read_scenario

__all__ = ["SHIPPED", "BlowUp", "Scenario", "ScenarioLike", "SimulatedMarket", "read_scenario", "run_market"]
