"""Carries a saved run forward over new prices, with its final fits and no training."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evofx.arrays import Floats, Integers
from evofx.data import Input, Panel
from evofx.errors import InputError
from evofx.evaluation.record import Record
from evofx.evaluation.run import Run
from evofx.models import tabulate
from evofx.models.table import origins

_SAME_PRICES = 1e-3  # median gap in logs: rounding passes, another fixing or pair does not
_LATEST = 5  # rows, checked apart, since new prices are joined on there
_SAME_INPUTS = 0.25  # mean gap, in deviations: revised figures pass


def carry_forward(record: Record, fresh: Panel) -> Run:
    """`fresh` may be the whole history or only its recent part, as long as it overlaps the saved data."""
    settings, train = record.settings, record.schedule.train
    last_refit = record.schedule.starts[-1]
    panel = _spliced(record, fresh, int(np.flatnonzero(origins(record.data.returns))[last_refit]))
    table = tabulate(panel, settings.target, plain=settings.plain, lags=settings.lags)
    history = table[last_refit - train :].without_outcomes()
    tracks = {
        name: [*earlier, replace(last, forecasts=last.fitted.predict(history)[train:])]
        for name, (*earlier, last) in record.tracks.items()
        if last.fitted is not None
    }
    return Run(panel, settings, table, record.schedule.covering(len(table)), tracks)


def staleness(run: Run) -> tuple[str, ...]:
    age = len(run.table) - run.last_refit
    if age <= 2 * run.schedule.test:
        return ()
    return (
        f"The model was last fitted {age:,} steps ago, and its verdict is for a refit every {run.schedule.test:,}. "
        "Run `evofx train` again.",
    )


def _spliced(record: Record, fresh: Panel, refit_row: int) -> Panel:
    """The saved rows that the final fit learnt from, then the fresh ones, which may revise the latest prices."""
    saved, name = record.data, record.series.name
    if fresh.step != saved.step or (fresh.times.tz is not None) != saved.zoned:
        raise InputError(f"The model was trained on {name} by the {saved.step}, and {fresh.name} is stamped otherwise.")
    times = saved.index(fresh.times.tz)
    if fresh.times[-1] < times[refit_row]:
        raise InputError(
            f"{fresh.name} ends on {fresh.label(fresh.times[-1])}, and the model learnt from prices up to "
            f"{fresh.label(times[refit_row])}: a forecast from there would use the future. Give later prices."
        )
    _require_same_series(record, fresh, times.get_indexer(fresh.times))
    cut = max(times[refit_row - 1], fresh.times[0])
    old, new = times <= cut, fresh.times > cut

    def join(before: Floats, after: Floats) -> Floats:
        return np.concatenate([before[old], after[new]])

    return replace(
        fresh,
        name=name,
        times=pd.DatetimeIndex(times[old].append(fresh.times[new])),
        prices=join(saved.prices, fresh.prices),
        returns=join(saved.returns, fresh.returns),
        inputs=tuple(
            Input(each.name, each.kind, join(before, each.values))
            for before, each in zip(saved.inputs, fresh.inputs, strict=True)
        ),
        rates=None if saved.rates is None or fresh.rates is None else join(saved.rates, fresh.rates),
    )


def _require_same_series(record: Record, fresh: Panel, saved_row: Integers) -> None:
    """`saved_row` is where each fresh row stands in the saved data, or -1."""
    saved, shared = record.data, saved_row >= 0
    rows = saved_row[shared]
    if not shared.any():
        raise InputError(
            f"{fresh.name} has no row in common with the model's data, which ends on "
            f"{fresh.label(saved.index(fresh.times.tz)[-1])}. Give a history that reaches back that far."
        )
    price_gaps = np.abs(np.log(fresh.prices[shared] / saved.prices[rows]))
    if max(np.median(price_gaps), np.median(price_gaps[-_LATEST:])) > _SAME_PRICES:
        raise InputError(
            f"The prices of {fresh.name} differ from those of {record.series.name}, which the model was trained on. "
            "Give that series, or train a model on this one."
        )
    for source, before, each in zip(record.inputs, saved.inputs, fresh.inputs, strict=True):
        gaps = np.abs(each.values[shared] - before[rows])
        if each.kind != source.kind or (
            np.isfinite(gaps).any() and np.nanmean(gaps) > _SAME_INPUTS * np.nanstd(before)
        ):
            raise InputError(
                f"The input {each.name} differs from {source.name}, which the model was trained on. "
                "Give the same series with --with, in the same order."
            )
