"""Carries a saved walk forward over new prices, with its final fits and no training."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evofx.arrays import Integers
from evofx.backtest.folds import Fold
from evofx.backtest.prediction import scale_of
from evofx.backtest.splits import Split
from evofx.backtest.walk_forward import WalkForward
from evofx.data import Panel, fillers
from evofx.data.findings import Effect, Finding
from evofx.data.moves import FEWEST_PRICES, find_jumps
from evofx.data.reading import Bar, counted
from evofx.distribution import Scale
from evofx.errors import InputError
from evofx.store.model_file import ModelFile, checksums
from evofx.store.schema import StoredData, StoredModel
from evofx.targets import Window, tabulate, target_named
from evofx.targets.table import origins

OUTDATED = "outdated_model"  # the kind of finding that withdraws a saved verdict
_SAME_PRICES = 1e-3  # median gap in logs: rounding passes, another fixing or pair does not
_LATEST = 5  # rows, checked apart, since new prices are joined on there
_SAME_INPUTS = 0.25  # mean gap, in deviations: revised figures pass
_FEW_ROWS = 0.01


class _Format1Walk(WalkForward):
    """Its saved rows may hold filled weekends, which would teach the ranges that nothing moves after a Friday."""

    @cached_property
    def scale(self) -> Scale:
        times, prices, step = self.panel.times, self.panel.prices, self.panel.spacing
        filled = fillers.repeated(times, prices, Bar(), step) | fillers.interpolated(times, prices, step)
        return scale_of(replace(self.panel, returns=np.where(filled, np.nan, self.panel.returns)))


def carry_forward(model: ModelFile, fresh: Panel) -> WalkForward:
    """`fresh` may be the whole history or only its recent part, as long as it overlaps the saved data."""
    settings, stored, split = model.settings, model.stored, model.schedule.split(-1)
    panel = _spliced(stored, fresh, int(np.flatnonzero(origins(stored.data.returns))[split.start]))
    _require_checked(panel, len(fresh.times))
    target = target_named(settings["target"], model.schedule.horizon)
    table = tabulate(panel, target, plain=settings["plain"], lags=settings["lags"])
    for name, checksum in checksums(table, split.start).items():
        if not np.isclose(checksum, stored.features.get(name, checksum), rtol=1e-6, atol=1e-9):
            raise InputError(
                f"The input [{name}] no longer comes out as it did in training. "
                "Give the series as it was given then, or train the model again."
            )

    def extended(folds: list[Fold]) -> list[Fold]:
        """Only the final fits were kept, and they go on to the last row."""
        return [
            replace(
                _extended(fold, table, model.schedule.split(number)),
                lasting=fold.lasting and _extended(fold.lasting, table, model.schedule.lasting[number]),
            )
            for number, fold in enumerate(folds)
        ]

    folds = {name: extended(each) for name, each in model.folds.items()}
    kind = _Format1Walk if stored.data.market_times is None and not panel.ecb else WalkForward
    return kind(panel, settings, table, replace(model.schedule, rows=len(table)), folds)


def _extended(fold: Fold, table: Window, split: Split) -> Fold:
    if fold.fitted is None:
        return fold
    forecasts = fold.fitted.predict(table[split.first :].without_outcomes())
    return replace(fold, forecasts=forecasts[split.start - split.first :])


def _spliced(stored: StoredModel, fresh: Panel, refit_row: int) -> Panel:
    """The saved rows that the final fit learnt from, then the fresh ones, which may revise the latest prices."""
    saved, name = stored.data, stored.series.name
    if not saved.zoned:  # a zone may have been recognised since
        fresh = replace(fresh, times=fresh.times.tz_localize(None))
    if fresh.step != saved.step or (saved.zoned and fresh.times.tz is None):
        raise InputError(f"The model was trained on {name} by the {saved.step}, and {fresh.name} is stamped otherwise.")
    times = _times(saved, fresh)
    if fresh.times[-1] < times[refit_row]:
        raise InputError(
            f"{fresh.name} ends on {fresh.label(fresh.times[-1])}, and the model learnt from prices up to "
            f"{fresh.label(times[refit_row])}: a forecast from there would use the future. Give later prices."
        )
    saved_row = times.get_indexer(fresh.times)
    _require_same_prices(stored, fresh, saved_row)
    outdated = tuple(_read_otherwise(stored, fresh, saved_row))
    cut = max(times[refit_row - 1], fresh.times[0])
    old, new = times <= cut, fresh.times > cut

    def join(before: NDArray[Any] | None, after: NDArray[Any]) -> NDArray[Any]:
        return np.concatenate(
            [np.full((old.sum(), *after.shape[1:]), np.nan) if before is None else before[old], after[new]]
        )

    bar: dict[str, Any] = {part: join(saved.bar.get(part), after) for part, after in fresh.bar.columns.items()}
    market_times = fresh.market_times_of(times).to_numpy() if saved.market_times is None else saved.market_times

    return replace(
        fresh,
        name=name,
        findings=fresh.findings + outdated,
        times=pd.DatetimeIndex(times[old].append(fresh.times[new])),
        prices=join(saved.prices, fresh.prices),
        returns=join(saved.returns, fresh.returns),
        inputs=tuple(
            replace(each, name=before.name, values=join(before.values, each.values))
            for before, each in zip(saved.inputs, fresh.inputs, strict=True)
        ),
        rates=None if fresh.rates is None else join(saved.rates, fresh.rates),
        bar=replace(fresh.bar, **bar),
        bar_close=join(saved.bar_close, fresh.bar_close),
        next_open=None if fresh.next_open is None else join(saved.next_open, fresh.next_open),
        market_times=pd.DatetimeIndex(join(market_times, fresh.market_times.to_numpy())),
    )


def _require_checked(panel: Panel, given: int) -> None:
    """A few rows are too few to be checked alone, so they must not jump from the saved ones."""
    if given >= FEWEST_PRICES:
        return
    for jump in find_jumps(panel.times, panel.prices, panel.spacing):
        if jump.row > len(panel.times) - given:
            before, after = panel.prices[jump.row - 1 :][:2]
            raise InputError(
                f"{panel.name} goes from {before:.6g} to {after:.6g} on {panel.label(panel.times[jump.row])}, and "
                f"{given} rows are too few to tell whether that is real. Correct it, or give a longer history."
            )


def _times(saved: StoredData, fresh: Panel) -> pd.DatetimeIndex:
    times = pd.DatetimeIndex(saved.times)
    return times.tz_localize("UTC").tz_convert(fresh.times.tz) if saved.zoned else times


def _require_same_prices(stored: StoredModel, fresh: Panel, saved_row: Integers) -> None:
    """`saved_row` is where each fresh row stands in the saved data, or -1."""
    saved, shared = stored.data, saved_row >= 0
    rows = saved_row[shared]
    if not shared.any():
        raise InputError(
            f"{fresh.name} has no row in common with the model's data, which ends on "
            f"{fresh.label(_times(saved, fresh)[-1])}. Give a history that reaches back that far."
        )
    price_gaps = np.abs(np.log(fresh.prices[shared] / saved.prices[rows]))
    if max(np.median(price_gaps), np.median(price_gaps[-_LATEST:])) > _SAME_PRICES:
        raise InputError(
            f"The prices of {fresh.name} differ from those of {stored.series.name}, which the model was trained on. "
            "Give that series, or train a model on this one."
        )


def _read_otherwise(stored: StoredModel, fresh: Panel, saved_row: Integers) -> Iterator[Finding]:
    """Format 1 kept rows that are no observations, and used some inputs too early. Any other input is refused."""
    saved, shared = stored.data, saved_row >= 0
    rows, format_1 = saved_row[shared], saved.market_times is None
    if format_1 and (dropped := int(np.sum(np.diff(rows) - 1))):
        text = f"the model's data had {counted(dropped, 'row')} more over the same dates, so train it again"
        yield Finding(fresh.name, OUTDATED, Effect.WARNING, text)
    for source, before, each in zip(stored.inputs, saved.inputs, fresh.inputs, strict=True):
        gaps = np.abs(each.values[shared] - before.values[rows])
        differs = np.isfinite(gaps).any() and np.nanmean(gaps) > _SAME_INPUTS * np.nanstd(before.values)
        # Some inputs were early on only a few rows, as where daily bars pad hourly ones.
        retimed = format_1 and np.mean(gaps > _SAME_INPUTS * np.nanstd(before.values)) > _FEW_ROWS
        if retimed and (each.name, each.kind) == (before.name, source.kind):
            text = "the model learnt from other values of it, perhaps before they were known, so train it again"
            yield Finding(each.name, OUTDATED, Effect.WARNING, text)
        elif differs or each.kind != source.kind:
            raise InputError(
                f"The input {each.name} differs from {source.name}, which the model was trained on. "
                "Give the same series with --with, in the same order."
            )
