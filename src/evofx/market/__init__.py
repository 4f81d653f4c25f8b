"""An artificial currency market, in which rule followers and forecasters trade with a market maker."""

from evofx.market.outcome import BlowUp, Outcome
from evofx.market.reading import SHIPPED, ScenarioLike, read_scenario
from evofx.market.running import run_market
from evofx.market.scenario import Scenario

__all__ = ["SHIPPED", "BlowUp", "Outcome", "Scenario", "ScenarioLike", "read_scenario", "run_market"]
