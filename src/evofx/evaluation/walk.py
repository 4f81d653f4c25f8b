"""Walks forward: fits each model on each window, and forecasts the rows that follow it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from threading import Lock
from typing import NamedTuple
from zlib import crc32

import numpy as np

from evofx.arrays import Floats
from evofx.compute.workers import Workers
from evofx.evaluation.lineup import Lineup, slow_models
from evofx.evaluation.settings import Schedule
from evofx.evaluation.stints import Stint, Tracks, leader_of
from evofx.models import Fitted, Forecaster, Window
from evofx.models.champion import Champion
from evofx.models.evolved import Evolved
from evofx.models.foreign import Guarded
from evofx.stats.losses import qlike, r_squared

_IMPORTING = Lock()


@dataclass(frozen=True, eq=False)
class Course:
    """All that the tasks share. `rerun` is 0 on the real history."""

    table: Window
    lineup: Lineup
    schedule: Schedule
    seed: int
    rerun: int = 0


class Task(NamedTuple):
    model: str
    window: int
    earlier: Fitted | None = None
    singly: bool = False


def walk(
    course: Course, workers: Workers, done: Tracks | None = None, on_window: Callable[[Tracks], None] | None = None
) -> Tracks:
    """Go on from the windows already `done`. `on_window` is given the tracks whenever all have one more window."""
    tracks = done or {name: [] for name in course.lineup}
    windows = range(min(map(len, tracks.values())), len(course.schedule.starts))
    heirs = {name for name, model in course.lineup.items() if _inherits(model)}
    shared, total = workers.share(course), len(course.schedule.starts) * len(tracks)
    workers.watch("Walking forward", windows.start * len(tracks), total)
    # An inherited population must wait for the window before it.
    for batch in [[window] for window in windows] if heirs else [list(windows)]:
        tasks = [
            Task(name, window, track[-1].fitted if track and name in heirs else None)
            for window in batch
            for name, track in tracks.items()
        ]
        stints = workers.map(run_stint, shared, tasks, len(batch) * slow_models(course.lineup))
        for task, stint in zip(tasks, stints, strict=True):
            track = tracks[task.model]
            track[-1:] = [*(replace(last, fitted=None) for last in track[-1:]), stint]
            finished = sum(map(len, tracks.values()))
            workers.watch("Walking forward", finished, total)
            if on_window and finished % len(tracks) == 0:
                on_window(tracks)
    # A model caught reading later rows in one window may have got away with it in others.
    again = [
        Task(name, window, singly=True)
        for name, track in tracks.items()
        if any(stint.peeked for stint in track)
        for window, stint in enumerate(track)
        if not stint.peeked
    ]
    for task, stint in zip(again, workers.map(run_stint, shared, again), strict=True):
        tracks[task.model][task.window] = stint
    return tracks


def run_stint(course: Course, task: Task) -> Stint:
    """One model on one window. Its random stream depends on the task alone."""
    with _IMPORTING:
        _import_libraries()
    train, start, model = course.schedule.train, course.schedule.starts[task.window], course.lineup[task.model]
    rows = course.table[start - train : start + course.schedule.test]
    rng = np.random.default_rng([course.seed, course.rerun, crc32(task.model.encode()), task.window])
    fitted: Fitted
    if isinstance(model, Champion) and isinstance(task.earlier, Evolved):
        fitted = model.fit(rows[:train], rng, task.earlier)
    else:
        fitted = model.fit(rows[:train], rng)
    if isinstance(model, Guarded):
        forecasts, peeked = model.forecast(fitted, rows.without_outcomes(), train, singly=task.singly)
    else:
        forecasts, peeked = fitted.predict(rows.without_outcomes()), False
    train_fit, test_fit = _fits(rows, forecasts, train)
    needed = start == course.schedule.starts[-1] or _inherits(model)
    return Stint(
        np.array(forecasts[train:]), train_fit, test_fit, peeked, leader_of(fitted), fitted if needed else None
    )


def _inherits(model: Forecaster) -> bool:
    return isinstance(model, Champion) and model.inherit


def _fits(rows: Window, forecasts: Floats, train: int) -> tuple[float, float]:
    """In training and after it: R squared against no change or, for volatility, the QLIKE saved on a constant."""
    outcomes, unknown = rows.outcomes, rows.unknown_part(forecasts)

    def fit(part: slice) -> float:
        if not len(outcomes[part]):
            return np.nan
        if rows.target == "volatility":
            return float(np.mean((qlike(outcomes, outcomes[:train].mean()) - qlike(outcomes, forecasts))[part]))
        return r_squared(rows.next_returns[part], unknown[part])

    return fit(slice(train)), fit(slice(train, np.count_nonzero(~np.isnan(outcomes))))


@cache
def _import_libraries() -> None:
    """Two threads that import these interlocking packages at once can each find the other's half-initialised."""
    for library in ("scipy.optimize", "statsmodels.tsa.innovations.arma_innovations", "arch"):
        import_module(library)
