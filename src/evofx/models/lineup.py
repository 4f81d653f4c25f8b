"""The built-in models by name, and who enters a contest."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from pkgutil import resolve_name

from evofx.errors import InputError, require_choice
from evofx.models.committee.recipes import RECIPES
from evofx.models.own import admit
from evofx.models.protocol import Model
from evofx.options import Settings
from evofx.search import SEARCHES
from evofx.targets import TARGETS, target_named

ENSEMBLE = "ensemble"
RESERVED_COLUMNS = ("origin", "time", "actual", "low", "high", "p_up")
NETWORKS = tuple(RECIPES)
_BUILDERS = {
    **dict.fromkeys(NETWORKS, "committee.committee:network_model"),
    "shapes": "baselines.shapes:Shapes",
    "no-change": "baselines.naive:NoChange",
    "mean": "baselines.naive:Mean",
    "majority": "baselines.naive:Majority",
    "macd": "baselines.macd:Macd",
    "arima": "baselines.arima:Arima",
    "linear": "baselines.linear:Linear",
    "uip": "baselines.uip:Uip",
    "constant": "baselines.variance:Constant",
    "ewma": "baselines.variance:Ewma",
    "garch": "baselines.variance:Garch",
    "har": "baselines.har:Har",
}
MODELS = {name: resolve_name(f"{__package__}.{builder}") for name, builder in _BUILDERS.items()}

Lineup = dict[str, Model]


def build_model(name: str, settings: Settings) -> Model:
    require_choice("model", name, MODELS)
    model: Model = MODELS[name](name, settings)
    return model


def line_up(models: Iterable[object] | None, settings: Settings, *, has_rates: bool) -> Lineup:
    """The models asked for, or all that apply, and always the benchmarks. Built-in ones keep their order above."""
    benchmarks = target_named(settings["target"]).benchmarks
    if isinstance(settings["search"], str):
        require_choice("search", settings["search"], SEARCHES)
    asked = list(_asked(models or (), settings))
    names = [model for model in asked if isinstance(model, str)]
    for name in names:
        if obstacle := _obstacle(build_model(name, settings), has_rates):
            raise InputError(obstacle)
    built = [build_model(name, settings) for name in MODELS if not asked or name in (*names, *benchmarks)]
    built = [model for model in built if model.published or model.name in names or not settings["plain"]]
    lineup = {model.name: model for model in built if not _obstacle(model, has_rates)}
    for own in (model for model in asked if not isinstance(model, str)):
        if own.name in (*MODELS, ENSEMBLE, *RESERVED_COLUMNS):
            raise InputError(f"The name {own.name!r} is taken. Give another, as in models={{'mine': model}}.")
        numbered = (f"{own.name}_{copy}" if copy > 1 else own.name for copy in count(1))
        name = next(each for each in numbered if each not in lineup)
        lineup[name] = replace(own, name=name)
    return lineup


def slow_models(lineup: Lineup) -> int:
    """How many take long to fit. None count if a user's own is among them, since it may not work in another process."""
    return sum(model.slow for model in lineup.values()) if all(name in MODELS for name in lineup) else 0


def _asked(models: Iterable[object], settings: Settings) -> Iterator[str | Model]:
    """Built-in models by their own names, and all others as a user's own. A dictionary gives its models new names."""
    for entry in models:
        for name, model in entry.items() if isinstance(entry, Mapping) else [(None, entry)]:
            if isinstance(model, str) and name in (None, model):
                yield from [model] * (model != ENSEMBLE)
            else:
                own = admit(build_model(model, settings) if isinstance(model, str) else model, settings)
                yield own if name is None else replace(own, name=str(name))


def _obstacle(model: Model, has_rates: bool) -> str | None:
    served = [name for name in TARGETS if model.directional in (None, target_named(name).directional)]
    if (target := model.settings["target"]) not in served:
        return f"The model {model.name} does not forecast {target}. Use it with --target {served[0]}."
    if model.needs_rates and not has_rates:
        return f"The model {model.name} needs both interest rates. Add --rates BASE QUOTE."
    return None
