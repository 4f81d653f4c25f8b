"""Every option, declared once. The command, the Python keywords and the model file all follow from this page."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict, cast

from evofx.errors import InputError, require_choice, require_count, require_number

if TYPE_CHECKING:
    from evofx.data import SeriesLike
    from evofx.search import Search

FEWEST_TRAIN = 40
MOST_INPUTS = 100


@dataclass(frozen=True)
class Option:
    """`typed` is what the command line gives. An option with no `flag` exists only in Python.

    A number must lie within `limits`; an option that is typed as text may be a word instead. `training` marks those
    that mean nothing unless models are trained.
    """

    flag: str | None = None
    typed: Any = str
    metavar: str | None = None
    help: str = ""
    _: KW_ONLY
    default: object = None
    limits: tuple[int, int] | tuple[float, float] | None = None
    training: bool = True

    def checked(self, value: Any) -> Any:
        if self.typed is bool and not isinstance(value, bool):
            raise InputError(f"{self.flag} must be True or False, not {value!r}.")
        if self.limits is None:
            return value
        if self.typed is str and isinstance(value, str):
            if not value.strip().lstrip("+-").replace(",", "").isdecimal():
                return value.strip().lower()
            value = int(value.replace(",", ""))
        low, high = self.limits
        if self.typed is float:
            require_number(str(self.flag), value, low, high)
        else:
            require_count(str(self.flag), value, int(low), int(high))
        return value


class Settings(TypedDict, total=False):
    """The choices that change a result, which model files keep. None leaves a choice to evofx."""

    target: Annotated[
        str, Option("--target", str, "NAME", "return (default), mean5 or volatility.", default="return", training=False)
    ]
    horizon: Annotated[
        int | str | None,
        Option("--horizon", str, "H", "Steps ahead, or a tenor: 2w, 3m, 1y.", limits=(1, 10_000), training=False),
    ]
    level: Annotated[
        float | None,
        Option("--level", float, "X", "The range's probability. Default: 0.9.", limits=(0.01, 0.999), training=False),
    ]
    train: Annotated[
        int | Literal["all"] | None,
        Option("--train", str, "N", "Steps that each fit learns from, or all.", limits=(FEWEST_TRAIN, 10**7)),
    ]
    test: Annotated[int | None, Option("--test", int, "N", "Steps between refits.", limits=(1, 10**7))]
    start: Annotated[str | date | None, Option("--from", str, "DATE", "First date to use.", training=False)]
    end: Annotated[str | date | None, Option("--to", str, "DATE", "Last date to use.", training=False)]
    every: Annotated[
        str | None,
        Option("--every", str, "PERIOD", "Longer steps: 4h, day, week, month, quarter, year.", training=False),
    ]
    hidden: Annotated[int | None, Option("--hidden", int, "N", "Hidden units in each network.", limits=(1, 256))]
    lags: Annotated[int | None, Option("--lags", int, "N", "Past steps of each input.", limits=(1, 100))]
    evaluations: Annotated[
        int | None, Option("--evaluations", int, "N", "Candidates that each search may score.", limits=(1, 10**9))
    ]
    search: Annotated[
        "str | Search | None",
        Option(
            "--search",
            str,
            "NAME",
            "greedy, annealing, kicked, genetic, diploid, haploid, cma, separable-cma, mirrored-es.",
        ),
    ]
    objective: Annotated[
        str, Option("--objective", str, "NAME", "What networks evolve for: error (default) or profit.", default="error")
    ]
    plain: Annotated[
        bool, Option("--plain", bool, help="One raw champion a window, as the studies did it.", default=False)
    ]
    inherit: Annotated[
        bool, Option("--inherit", bool, help="With --plain, populations live on from window to window.", default=False)
    ]
    cost_bp: Annotated[
        float | None,
        Option(
            "--cost-bp",
            float,
            "X",
            "Basis points paid on each unit traded. Default: 1, or half the spread.",
            limits=(0, 1000),
            training=False,
        ),
    ]
    cost_pips: Annotated[
        float | None, Option("--cost-pips", float, "X", "The cost in pips instead.", limits=(0, 10_000), training=False)
    ]
    pip: Annotated[
        float | None, Option("--pip", float, "SIZE", "The size of a pip.", limits=(1e-12, 10_000), training=False)
    ]
    threshold_bp: Annotated[
        float,
        Option(
            *("--threshold-bp", float, "X", "Stay flat while the forecast return is smaller than this."),
            default=0.0,
            limits=(0, 10_000),
            training=False,
        ),
    ]
    reruns: Annotated[
        int,
        Option("--reruns", int, "N", "Repeat the training on N sign-flipped histories.", default=0, limits=(0, 10**5)),
    ]
    seed: Annotated[
        int, Option("--seed", int, "N", "Results depend on this alone. Default: 0.", default=0, limits=(0, 2**63 - 1))
    ]


class Options(Settings, total=False):
    """The keywords of the public functions. None means the default."""

    inputs: Annotated[
        "Iterable[SeriesLike] | None",
        Option(
            "--with",
            list[str],
            "SERIES",
            "Another input; repeatable.",
        ),
    ]
    rates: Annotated[
        "tuple[SeriesLike | float, SeriesLike | float] | None",
        Option(
            "--rates", tuple[str, str], "BASE QUOTE", "Interest in percent a year: series or numbers.", training=False
        ),
    ]
    models: Annotated[
        Iterable[object] | None,
        Option("--model", list[str], "NAME", "A model, such as elman, rbf or linear; repeatable. Default: all."),
    ]
    """Names, `Forecaster`s and scikit-learn regressors, or a dictionary of them by the names to show."""
    name: Annotated[str | None, Option(training=False)]
    """With `when` and `kind`, the parts of the target's SERIES."""
    when: Annotated[str | None, Option(training=False)]
    kind: Annotated[str | None, Option(training=False)]
    jobs: Annotated[int | None, Option("--jobs", int, "N", "Cores to use. Default: all cores.")]
    scheduler: Annotated[str | None, Option("--scheduler", str, "ADDRESS", "Run on this Dask cluster.")]
    executor: Annotated[Any, Option()]
    """A `concurrent.futures.Executor` or a Dask client."""
    progress: Annotated[Callable[[str, int, int], None] | None, Option()]
    """Called with the stage, the tasks done and the tasks in all."""


OPTIONS: dict[str, Option] = {name: hint.__metadata__[0] for name, hint in Options.__annotations__.items()}
SETTINGS = tuple(Settings.__annotations__)


def flag(keyword: str) -> str:
    return OPTIONS[keyword].flag or keyword


def given_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were given, each checked, as plain Python values and lists."""
    import numpy as np

    given = {}
    for key, value in options.items():
        if value is not None:
            require_choice("option", key, OPTIONS)
            given[key] = OPTIONS[key].checked(value.item() if isinstance(value, np.generic) else value)
    if not callable(given.get("progress", print)):
        raise InputError("progress must be a function of the stage, the tasks done and the tasks in all.")
    given |= {key: str(given[key]) for key in ("start", "end", "name") if key in given}
    return given | {key: listed(given[key]) for key in ("inputs", "rates", "models") if key in given}


def settings_of(options: Mapping[str, Any]) -> Settings:
    """Every setting, with its default where it was not given."""
    given = given_options(options)
    settings = cast(Settings, {key: given.get(key, OPTIONS[key].default) for key in SETTINGS})
    if isinstance(settings["train"], str) and settings["train"] != "all":
        raise InputError(f"--train must be a whole number of steps or all, not {settings['train']!r}.")
    if settings["cost_bp"] is not None and settings["cost_pips"] is not None:
        raise InputError("Give the cost once: either --cost-bp or --cost-pips.")
    if settings["pip"] is not None and settings["cost_pips"] is None:
        raise InputError("--pip is the size of the pips in --cost-pips. Give both, or neither.")
    require_choice("objective", settings["objective"], ("error", "profit"))
    if settings["inherit"] and not settings["plain"]:
        raise InputError("--inherit needs --plain: a committee picks new inputs, so new networks, in every window.")
    return settings


def listed(value: Any) -> list[Any]:
    """One series or model given alone counts as a list of one."""
    alone = isinstance(value, str | Mapping) or hasattr(value, "fit") or hasattr(value, "iloc")
    return list(value) if isinstance(value, Iterable) and not alone else [value]
