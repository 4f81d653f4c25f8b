"""Which rows each fit learns from, and which it forecasts."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from evofx.errors import InputError
from evofx.options import FEWEST_TRAIN, Settings

DEFAULT_TRAIN, DEFAULT_TEST = 1000, 200
FEWEST_OBSERVATIONS, FEWEST_TEST_STEPS = 100, 20
MOST_WINDOWS = 50_000


class Split(NamedTuple):
    """A fit learns from the table's rows `first` to `learnt`, and forecasts `start` to `stop`, ends excluded.

    The rows from `learnt` to `start` have outcomes that were not yet complete at `start`.
    """

    first: int
    learnt: int
    start: int
    stop: int


@dataclass(frozen=True)
class Schedule:
    """Forecast from row `train` on, and refit every `test` rows: on the `train` rows before or, if `expanding`, on all.

    `rows` counts the live one, which is forecast too.
    """

    rows: int
    train: int
    test: int
    horizon: int = 1
    expanding: bool = False

    @classmethod
    def plan(cls, rows: int, settings: Settings, horizon: int) -> Self:
        """Defaults shrink so that a third of a short history is left to test on."""
        fixed = settings["train"] if isinstance(settings["train"], int) else None
        train = fixed or min(DEFAULT_TRAIN, rows * 2 // 3)
        test = settings["test"] or (DEFAULT_TEST if fixed else train * DEFAULT_TEST // DEFAULT_TRAIN)
        if horizon > 1 and (horizon > rows // 4 or train - horizon + 1 < max(FEWEST_TRAIN, horizon)):
            raise InputError(
                f"A horizon of {horizon:,} steps is too long to learn from {train:,} of {rows:,} steps. "
                "Shorten --horizon, or give a longer history and --train."
            )
        if train < FEWEST_TRAIN or rows - horizon - train < FEWEST_TEST_STEPS:
            raise InputError(
                f"Training on {train:,} of the {rows - horizon:,} usable steps leaves fewer than {FEWEST_TEST_STEPS} "
                "to test on. Lower --train, or give a longer history."
            )
        schedule = cls(rows, train, test, horizon, settings["train"] == "all")
        if len(schedule.starts) > MOST_WINDOWS:
            raise InputError(
                f"Refitting every {test:,} steps makes {len(schedule.starts):,} windows, and the limit is "
                f"{MOST_WINDOWS:,}. Raise --test, or shorten the history with --from or --every."
            )
        return schedule

    @property
    def starts(self) -> range:
        return range(self.train, self.rows, self.test)

    def split(self, number: int) -> Split:
        start = self.starts[number]
        return Split(0 if self.expanding else start - self.train, start - self.horizon + 1, start, start + self.test)


def require_history(name: str, observations: int) -> None:
    if observations < FEWEST_OBSERVATIONS:
        raise InputError(
            f"{name} has {observations} observations in the period used, and at least {FEWEST_OBSERVATIONS} are "
            "needed. Give a longer history, or relax --from, --to or --every."
        )
