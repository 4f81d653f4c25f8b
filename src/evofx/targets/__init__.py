"""What is forecast. A target is one file, and nothing outside that file asks which target it is."""

from pkgutil import resolve_name

from evofx.errors import require_choice
from evofx.targets.rows import History, Window
from evofx.targets.table import tabulate, tabulate_sources
from evofx.targets.target import Target

__all__ = ["TARGETS", "History", "Target", "Window", "tabulate", "tabulate_sources", "target_named"]

TARGETS = {
    "return": "returns:Return",
    "mean5": "mean5:Mean5",
    "volatility": "volatility:Volatility",
}


def target_named(name: str = "return", horizon: int = 1) -> Target:
    require_choice("target", name, TARGETS)
    target: Target = resolve_name(f"{__name__}.{TARGETS[name]}")(horizon)
    return target
