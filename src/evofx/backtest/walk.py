"""The one walk forward: fits each model on each split, and forecasts the rows that follow it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol
from zlib import crc32

import numpy as np

from evofx.backtest.costs import costs_of
from evofx.backtest.folds import Fold, Folds, SplitRows
from evofx.backtest.splits import Schedule, require_history
from evofx.backtest.walk_forward import WalkForward
from evofx.compute.workers import Workers
from evofx.data import Panel
from evofx.errors import InputError
from evofx.models import Fitted, Lineup
from evofx.models.lineup import slow_models
from evofx.options import Settings
from evofx.targets import Window, tabulate, target_named
from evofx.targets.table import origins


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
    if settings["objective"] == "profit":
        if not target.directional:
            raise InputError(f"--objective profit needs something to trade, and --target {target.name} is not.")
        table = replace(table, costs=costs_of(panel, settings)[0][origins(panel.returns)])
    schedule = Schedule.plan(len(table), settings, target.horizon)
    walk = WalkForward(panel, settings, table, schedule, {name: [] for name in lineup})
    if checkpoint:
        walk = replace(walk, folds=checkpoint.resume(walk))
    _fill(walk, _Shared(table, schedule, lineup, settings["seed"], rerun), workers, checkpoint)
    return replace(walk, table=replace(table, features=(), inputs=np.empty((len(table), 0))))


@dataclass(frozen=True, eq=False)
class _Shared:
    table: Window
    schedule: Schedule
    lineup: Lineup
    seed: int
    rerun: int


class _Task(NamedTuple):
    models: tuple[str, ...]
    split: int
    earlier: Fitted | None = None
    singly: bool = False
    lasting: bool = False


def _fill(walk: WalkForward, common: _Shared, workers: Workers, checkpoint: Checkpoint | None) -> None:
    """Adds the folds that the walk still lacks."""
    folds, lineup = walk.folds, common.lineup
    splits = range(min(map(len, folds.values())), len(walk.schedule.starts))
    shared, total = workers.share(common), len(walk.schedule.starts) * len(folds)
    workers.watch("Walking forward", splits.start * len(folds), total)
    waiting = any(model.inherits for model in lineup.values())
    # The models of one task share their screen. Published ones have none, and are slow enough to go their own ways.
    groups = [(name,) for name in folds] if walk.settings["plain"] else [tuple(folds)]
    for batch in [[split] for split in splits] if waiting else [list(splits)]:
        earlier: dict[tuple[str, ...], Fitted | None]
        earlier = {(name,): done[-1].fitted for name, done in folds.items() if done and lineup[name].inherits}
        tasks = [_Task(group, split, earlier.get(group)) for split in batch for group in groups]
        for _, made in _finished(tasks, walk.schedule, workers, shared, len(batch) * slow_models(lineup)):
            for name, fold in made.items():
                folds[name][-1:] = [*(replace(last, fitted=None) for last in folds[name][-1:]), fold]
            finished = sum(map(len, folds.values()))
            workers.watch("Walking forward", finished, total)
            if checkpoint and finished % len(folds) == 0:
                checkpoint.note(walk)
    # A model caught reading later rows in one window may have got away with it in others.
    again = [
        _Task((name,), split, singly=True)
        for name, done in folds.items()
        if any(any(fold.peeks) for fold in done)
        for split, fold in enumerate(done)
        if not all(fold.peeks)
    ]
    for task, made in _finished(again, walk.schedule, workers, shared):
        for name, fold in made.items():
            folds[name][task.split] = fold


def _finished(
    tasks: list[_Task], schedule: Schedule, workers: Workers, shared: Any, slow_fits: int = 0
) -> Iterator[tuple[_Task, dict[str, Fold]]]:
    """The tasks' folds, split by split, each with the lasting fit that is made at the same split.

    A lasting fit takes about as long as all the others since the last one. It starts with the first of those, so that
    no worker is left to finish it alone.
    """
    previous = dict(zip(schedule.lasting, [-1, *schedule.lasting], strict=False))
    queue = [*tasks, *(task._replace(earlier=None, lasting=True) for task in tasks if task.split in previous)]
    queue.sort(key=lambda task: (previous[task.split] if task.lasting else task.split, task.lasting))
    early: dict[tuple[str, int], Fold] = {}
    for task, made in zip(queue, workers.map(_run, shared, queue, slow_fits), strict=True):
        if task.lasting:
            early |= {(name, task.split): fold for name, fold in made.items()}
        else:
            yield task, {name: replace(made[name], lasting=early.pop((name, task.split), None)) for name in made}


def _run(shared: _Shared, task: _Task) -> dict[str, Fold]:
    """Each model's random stream depends on its name and its split alone."""
    schedule, made = shared.schedule, {}
    rows = SplitRows(shared.table, schedule.lasting[task.split] if task.lasting else schedule.split(task.split))
    for name in task.models:
        if (model := shared.lineup[name]).learns_from_all or not task.lasting:
            seed = [shared.seed, shared.rerun, crc32(name.encode()), task.split] + ([1] if task.lasting else [])
            made[name] = rows.fold(model, np.random.default_rng(seed), task.earlier, singly=task.singly)
    return made
