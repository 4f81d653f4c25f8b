"""The one walk forward: fits each model on each split, and forecasts the rows that follow it."""

from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from threading import Lock
from typing import NamedTuple, Protocol
from zlib import crc32

import numpy as np

from evofx.backtest.folds import Fold, Folds, fit_fold
from evofx.backtest.splits import Schedule, require_history
from evofx.backtest.walk_forward import WalkForward
from evofx.compute.workers import Workers
from evofx.data import Panel
from evofx.models import Fitted, Lineup
from evofx.models.lineup import slow_models
from evofx.options import Settings
from evofx.targets import Window, tabulate, target_named

_IMPORTING = Lock()


class Checkpoint(Protocol):
    def resume(self, planned: WalkForward) -> Folds:
        """The folds that an earlier attempt at the same walk finished, or the planned ones, which are empty."""

    def note(self, partial: WalkForward) -> None:
        """Called whenever every model has one more fold."""


def walk_forward(
    panel: Panel,
    settings: Settings,
    lineup: Lineup,
    workers: Workers,
    checkpoint: Checkpoint | None = None,
    *,
    rerun: int = 0,
) -> WalkForward:
    """`rerun` numbers a history made of noise, and is 0 for the real one."""
    require_history(panel.name, len(panel.prices))
    target = target_named(settings["target"], panel.steps_in(settings["horizon"] or 1))
    table = tabulate(panel, target, plain=settings["plain"], lags=settings["lags"])
    schedule = Schedule.plan(len(table), settings, target.horizon)
    walk = WalkForward(panel, settings, table, schedule, {name: [] for name in lineup})
    if checkpoint:
        walk = replace(walk, folds=checkpoint.resume(walk))
    _fill(walk, _Shared(table, schedule, lineup, settings["seed"], rerun), workers, checkpoint)
    return walk


@dataclass(frozen=True, eq=False)
class _Shared:
    table: Window
    schedule: Schedule
    lineup: Lineup
    seed: int
    rerun: int


class _Task(NamedTuple):
    model: str
    split: int
    earlier: Fitted | None = None
    singly: bool = False


def _fill(walk: WalkForward, common: _Shared, workers: Workers, checkpoint: Checkpoint | None) -> None:
    """Adds the folds that the walk still lacks."""
    folds, lineup = walk.folds, common.lineup
    splits = range(min(map(len, folds.values())), len(walk.schedule.starts))
    shared, total = workers.share(common), len(walk.schedule.starts) * len(folds)
    workers.watch("Walking forward", splits.start * len(folds), total)
    waiting = any(model.inherits for model in lineup.values())
    for batch in [[split] for split in splits] if waiting else [list(splits)]:
        tasks = [
            _Task(name, split, done[-1].fitted if done and lineup[name].inherits else None)
            for split in batch
            for name, done in folds.items()
        ]
        for task, fold in zip(tasks, workers.map(_run, shared, tasks, len(batch) * slow_models(lineup)), strict=True):
            done = folds[task.model]
            done[-1:] = [*(replace(last, fitted=None) for last in done[-1:]), fold]
            finished = sum(map(len, folds.values()))
            workers.watch("Walking forward", finished, total)
            if checkpoint and finished % len(folds) == 0:
                checkpoint.note(walk)
    # A model caught reading later rows in one window may have got away with it in others.
    again = [
        _Task(name, split, singly=True)
        for name, done in folds.items()
        if any(fold.peeked for fold in done)
        for split, fold in enumerate(done)
        if not fold.peeked
    ]
    for task, fold in zip(again, workers.map(_run, shared, again), strict=True):
        folds[task.model][task.split] = fold


def _run(shared: _Shared, task: _Task) -> Fold:
    """Its random stream depends on the task alone."""
    with _IMPORTING:
        _import_libraries()
    rng = np.random.default_rng([shared.seed, shared.rerun, crc32(task.model.encode()), task.split])
    model, split = shared.lineup[task.model], shared.schedule.split(task.split)
    return fit_fold(model, shared.table, split, rng, task.earlier, singly=task.singly)


@cache
def _import_libraries() -> None:
    """Two threads that import these interlocking packages at once can each find the other's half-initialised."""
    for library in ("scipy.optimize", "statsmodels.tsa.innovations.arma_innovations", "arch"):
        import_module(library)
