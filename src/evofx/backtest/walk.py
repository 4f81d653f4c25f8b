"""The one walk forward: fits each model on each split, and forecasts the rows that follow it."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol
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
        for made in workers.map(_run, shared, tasks, len(batch) * slow_models(lineup)):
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
    for task, made in zip(again, workers.map(_run, shared, again), strict=True):
        for name, fold in made.items():
            folds[name][task.split] = fold


def _run(shared: _Shared, task: _Task) -> dict[str, Fold]:
    """Each model's random stream depends on its name and its split alone."""
    seeds = {name: [shared.seed, shared.rerun, crc32(name.encode()), task.split] for name in task.models}
    rows = SplitRows(shared.table, shared.schedule.split(task.split))
    made = {
        name: rows.fold(shared.lineup[name], np.random.default_rng(seed), task.earlier, singly=task.singly)
        for name, seed in seeds.items()
    }
    if split := shared.schedule.lasting.get(task.split):
        rows = SplitRows(shared.table, split)
        for name, seed in seeds.items():
            if (model := shared.lineup[name]).learns_from_all:
                lasting = rows.fold(model, np.random.default_rng([*seed, 1]), singly=task.singly)
                made[name] = replace(made[name], lasting=lasting)
    return made
