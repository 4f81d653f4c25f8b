"""Every choice that changes a result, checked once."""

from dataclasses import dataclass, replace
from typing import Self

from evofx.errors import InputError, require_choice, require_count, require_number
from evofx.models import TARGETS, ModelOptions, Target
from evofx.networks.network import MAX_HIDDEN
from evofx.search import SEARCHES, Search

DEFAULT_TRAIN, DEFAULT_TEST, DEFAULT_COST_BP = 1000, 200, 1.0
FEWEST_OBSERVATIONS, FEWEST_TRAIN, FEWEST_TEST_STEPS = 100, 40, 20
MOST_WINDOWS, MOST_VALUES = 50_000, 400_000_000
_COUNTS = {
    "train": (FEWEST_TRAIN, 10**7),
    "test": (1, 10**7),
    "hidden": (1, MAX_HIDDEN),
    "lags": (1, 100),
    "evaluations": (1, 10**9),
    "reruns": (0, 100_000),
    "seed": (0, 2**63 - 1),
}
_COSTS = {"cost_bp": 1000, "cost_pips": 10_000, "threshold_bp": 10_000}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Each field is the option of the same name; `start` and `end` are `--from` and `--to`. None is the default."""

    target: Target = "return"
    train: int | None = None
    test: int | None = None
    start: str | None = None
    end: str | None = None
    every: str | None = None
    hidden: int | None = None
    lags: int | None = None
    evaluations: int | None = None
    search: str | Search | None = None
    plain: bool = False
    inherit: bool = False
    cost_bp: float | None = None
    cost_pips: float | None = None
    threshold_bp: float = 0.0
    reruns: int = 0
    seed: int = 0

    def __post_init__(self) -> None:
        require_choice("target", self.target, TARGETS)
        if isinstance(self.search, str):
            require_choice("search", self.search, SEARCHES)
        for name, (low, high) in _COUNTS.items():
            if getattr(self, name) is not None:
                require_count(option(name), getattr(self, name), low, high)
        for name, most in _COSTS.items():
            if getattr(self, name) is not None:
                require_number(option(name), getattr(self, name), 0, most)
        for name in ("plain", "inherit"):
            if not isinstance(getattr(self, name), bool):
                raise InputError(f"{name} must be True or False, not {getattr(self, name)!r}.")
        if self.cost_bp is not None and self.cost_pips is not None:
            raise InputError("Give the cost once: either --cost-bp or --cost-pips.")
        if self.reruns and self.target == "volatility":
            raise InputError(
                "--reruns cannot test --target volatility: flipping signs leaves squared returns the same."
            )
        if self.inherit and not self.plain:
            raise InputError("--inherit needs --plain: a committee picks new inputs, so new networks, in every window.")

    @property
    def model_options(self) -> ModelOptions:
        return ModelOptions(self.plain, self.hidden, self.lags, self.evaluations, self.search, self.inherit)


def option(field: str) -> str:
    return "--" + {"start": "from", "end": "to", "inputs": "with", "models": "model"}.get(field, field).replace(
        "_", "-"
    )


@dataclass(frozen=True)
class Schedule:
    """Refit every `test` rows on the `train` rows before. `rows` counts the live one, which is forecast too."""

    rows: int
    train: int
    test: int

    @classmethod
    def plan(cls, rows: int, settings: Settings) -> Self:
        """Defaults shrink so that a third of a short history is left to test on."""
        train = settings.train or min(DEFAULT_TRAIN, rows * 2 // 3)
        test = settings.test or (DEFAULT_TEST if settings.train else train * DEFAULT_TEST // DEFAULT_TRAIN)
        if train < FEWEST_TRAIN or rows - 1 - train < FEWEST_TEST_STEPS:
            raise InputError(
                f"Training on {train:,} of the {rows - 1:,} usable steps leaves fewer than {FEWEST_TEST_STEPS} to "
                "test on. Lower --train, or give a longer history."
            )
        schedule = cls(rows, train, test)
        if len(schedule.starts) > MOST_WINDOWS:
            raise InputError(
                f"Refitting every {test:,} steps makes {len(schedule.starts):,} windows, and the limit is "
                f"{MOST_WINDOWS:,}. Raise --test, or shorten the history with --from or --every."
            )
        return schedule

    @property
    def starts(self) -> range:
        """The first row that each window forecasts from."""
        return range(self.train, self.rows, self.test)

    def covering(self, rows: int) -> Self:
        return replace(self, rows=rows)


def require_history(name: str, observations: int) -> None:
    if observations < FEWEST_OBSERVATIONS:
        raise InputError(
            f"{name} has {observations} observations in the period used, and at least {FEWEST_OBSERVATIONS} are "
            "needed. Give a longer history, or relax --from, --to or --every."
        )
