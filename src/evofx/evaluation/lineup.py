"""Who enters the contest."""

from collections.abc import Sequence

from evofx.errors import InputError, require_choice
from evofx.evaluation.settings import Settings
from evofx.models import MODELS, NETWORKS, Forecaster, benchmarks
from evofx.models.foreign import admit

ENSEMBLE = "ensemble"
RESERVED_COLUMNS = ("origin", "time", "actual", "low", "high", "p_up")

Lineup = dict[str, Forecaster]


def line_up(models: Sequence[object] | None, settings: Settings, *, has_rates: bool) -> Lineup:
    """The models asked for, or all that apply, and always the benchmarks. Built-in ones keep the registry's order."""
    asked = [model for model in models or () if not (isinstance(model, str) and model == ENSEMBLE)]
    names = [model for model in asked if isinstance(model, str)]
    for name in names:
        require_choice("model", name, MODELS)
        if obstacle := _obstacle(name, settings, has_rates):
            raise InputError(obstacle)
    if not asked:
        names = [name for name in MODELS if not _obstacle(name, settings, has_rates)]
    names += benchmarks(settings.target)
    lineup = {name: entry.build(settings.model_options) for name, entry in MODELS.items() if name in names}
    for own in (admit(model, plain=settings.plain) for model in asked if not isinstance(model, str)):
        if own.name in (*lineup, *MODELS, ENSEMBLE, *RESERVED_COLUMNS):
            raise InputError(f"The name {own.name!r} is taken. Set another `name` attribute on your model.")
        lineup[own.name] = own
    return lineup


def slow_models(lineup: Lineup) -> int:
    """How many take long to fit. None count if a user's own is among them, since it may not work in another process."""
    if any(name not in MODELS for name in lineup):
        return 0
    return sum(name in (*NETWORKS, "arima", "garch") for name in lineup)


def _obstacle(name: str, settings: Settings, has_rates: bool) -> str | None:
    entry = MODELS[name]
    if settings.target not in entry.targets:
        return f"The model {name} does not forecast {settings.target}. Use it with --target {entry.targets[0]}."
    if entry.needs_rates and not has_rates:
        return f"The model {name} needs both interest rates. Add --rates BASE QUOTE."
    return None
