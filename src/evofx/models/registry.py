"""The built-in models by name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from evofx.models.baselines.arima import Arima, ArimaFit
from evofx.models.baselines.linear import Linear, LinearFit
from evofx.models.baselines.macd import Macd, MacdFit
from evofx.models.baselines.naive import Majority, Mean, NoChange, SteadyReturn
from evofx.models.baselines.uip import Uip, UipFit
from evofx.models.baselines.variance import Constant, Ewma, Garch, VarianceFit
from evofx.models.champion import Champion
from evofx.models.committee import Committee
from evofx.models.evolved import Evolved
from evofx.models.protocol import TARGETS, Forecaster, Target
from evofx.models.recipes import RECIPES, Recipe
from evofx.search import SEARCHES, Search


@dataclass(frozen=True)
class ModelOptions:
    """None leaves a choice to the model."""

    plain: bool = False
    hidden: int | None = None
    lags: int | None = None
    evaluations: int | None = None
    search: str | Search | None = None
    inherit: bool = False


@dataclass(frozen=True)
class Entry:
    """`fitted` is the class that `fit` returns, which model files store."""

    build: Callable[[ModelOptions], Forecaster]
    fitted: type
    targets: tuple[Target, ...] = ("return", "mean5")
    needs_rates: bool = False


def _network(recipe: Recipe, options: ModelOptions) -> Forecaster:
    training = recipe.published if options.plain else recipe.member
    search = SEARCHES[options.search]() if isinstance(options.search, str) else options.search
    training = replace(
        training,
        hidden=options.hidden or training.hidden,
        search=search or training.search,
        evaluations=options.evaluations or training.evaluations,
    )
    if options.plain:
        return Champion(recipe, training, options.lags or 1, options.inherit)
    return Committee(recipe, training)


MODELS: dict[str, Entry] = {
    **{name: Entry(partial(_network, recipe), Evolved, TARGETS) for name, recipe in RECIPES.items()},
    "no-change": Entry(lambda _: NoChange(), SteadyReturn),
    "mean": Entry(lambda _: Mean(), SteadyReturn),
    "majority": Entry(lambda options: Majority(keep_sign=options.plain), SteadyReturn),
    "macd": Entry(lambda options: Macd(keep_sign=options.plain), MacdFit),
    "arima": Entry(lambda _: Arima(), ArimaFit),
    "linear": Entry(lambda options: Linear(options.plain), LinearFit),
    "uip": Entry(lambda _: Uip(), UipFit, needs_rates=True),
    "constant": Entry(lambda _: Constant(), VarianceFit, ("volatility",)),
    "ewma": Entry(lambda _: Ewma(), VarianceFit, ("volatility",)),
    "garch": Entry(lambda _: Garch(), VarianceFit, ("volatility",)),
}
NETWORKS = tuple(RECIPES)


def benchmarks(target: Target) -> tuple[str, ...]:
    """The models to beat, which always run. Ratios are to the last."""
    return ("constant", "ewma") if target == "volatility" else ("no-change",)
