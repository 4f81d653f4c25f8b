"""Which rows each fit learns from, and which it forecasts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from evofx.errors import InputError
from evofx.options import FEWEST_TRAIN, Settings

DEFAULT_TRAIN, DEFAULT_TEST = 1000, 200
FEWEST_OBSERVATIONS, FEWEST_TEST_STEPS = 100, 20
MOST_WINDOWS = 50_000
_RECENT_SHARE, _REFITS_PER_WINDOW = 8, 5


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

    With `growing`, a long history is learnt from more fully. The recent window widens to an eighth of the rows before
    it, and there are lasting fits on all of them. With `spacing`, refits thin out as the window widens. Each choice
    follows from the rows before it alone, and the rows fitted add up to a fixed multiple of `rows`, which counts the
    live one.
    """

    rows: int
    train: int
    test: int
    horizon: int = 1
    expanding: bool = False
    growing: bool = False
    spacing: bool = False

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
        expanding, free = settings["train"] == "all", train == DEFAULT_TRAIN and not (fixed or settings["plain"])
        schedule = cls(
            rows, train, test, horizon, expanding, free, spacing=(free or expanding) and not settings["test"]
        )
        if len(schedule.starts) > MOST_WINDOWS:
            raise InputError(
                f"Refitting every {test:,} steps makes {len(schedule.starts):,} windows, and the limit is "
                f"{MOST_WINDOWS:,}. Raise --test, or shorten the history with --from or --every."
            )
        return schedule

    @cached_property
    def starts(self) -> Sequence[int]:
        if not self.spacing:
            return range(self.train, self.rows, self.test)
        starts = [self.train]
        while (following := self._stop(starts[-1])) < self.rows:
            starts.append(following)
        return starts

    def split(self, number: int) -> Split:
        start = self.starts[number]
        return Split(start - self._window(start), start - self.horizon + 1, start, self._stop(start))

    @cached_property
    def lasting(self) -> dict[int, Split]:
        """A fit on all earlier rows whenever they have grown by a fifth, by the number of the split made with it."""
        numbers, latest = [], self.train
        for number, start in enumerate(self.starts if self.growing and not self.expanding else ()):
            if start >= latest + latest // _REFITS_PER_WINDOW:
                numbers.append(number)
                latest = start
        stops = [*(self.starts[number] for number in numbers[1:]), self.split(-1).stop]
        return {
            number: self.split(number)._replace(first=0, stop=stop)
            for number, stop in zip(numbers, stops, strict=False)
        }

    def _window(self, start: int) -> int:
        if self.expanding:
            return start
        return max(self.train, start // _RECENT_SHARE) if self.growing and self.spacing else self.train

    def _stop(self, start: int) -> int:
        return start + (max(self.test, self._window(start) // _REFITS_PER_WINDOW) if self.spacing else self.test)


def require_history(name: str, observations: int) -> None:
    if observations < FEWEST_OBSERVATIONS:
        raise InputError(
            f"{name} has {observations} observations in the period used, and at least {FEWEST_OBSERVATIONS} are "
            "needed. Give a longer history, or relax --from, --to or --every."
        )
