"""Which row of the series each outside date means. A date matched with too early a row would know its future."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Integers
from evofx.backtest.splits import FEWEST_TEST_STEPS
from evofx.data import Panel
from evofx.data.steps import all_midnight, dates, instants, measure_step, wall_clock
from evofx.errors import InputError

_PERIODS = {"week": "W-SAT", "month": "M", "quarter": "Q", "year": "Y"}
_LEAST_STEP = 0.75  # of the series' own; a file's usual gap below this is a finer step


def locate(panel: Panel, stamps: pd.DatetimeIndex) -> tuple[Integers, Flags]:
    """The first row at or after each stamp, which may be one past the last, and whether it is that stamp's own.

    Daily and slower rows are matched by their day, week, month, quarter or year.
    """
    if panel.spacing.intraday:
        if (stamps.tz is None) != (panel.times.tz is None):
            unzoned = "the table to judge" if stamps.tz is None else panel.name
            raise InputError(
                f"The prices and the table to judge cannot be lined up, since {unzoned} has no time zone and the other "
                "has. Add it to the name, as in @UTC or @Europe/Athens."
            )
        return _search(instants(panel.times).view(np.int64), instants(stamps).view(np.int64))
    our_days, days = dates(wall_clock(panel.times)), dates(wall_clock(stamps))
    if (period := _PERIODS.get(panel.step)) is None:
        return _search(our_days.view(np.int64), days.view(np.int64))
    rows, exact = _search(
        *(pd.DatetimeIndex(each).to_period(period).astype("int64").to_numpy() for each in (our_days, days))
    )
    late = exact & (np.busday_offset(days, 0, roll="backward") > our_days.take(rows, mode="clip"))
    return rows + late, exact & ~late


def _search(ours: Integers, keys: Integers) -> tuple[Integers, Flags]:
    after = np.searchsorted(ours, keys, side="right")
    exact = ours[after - 1] == keys
    return after - exact, exact


def own_rows(panel: Panel, stamps: pd.DatetimeIndex) -> Integers:
    """Each stamp's own row, or -1."""
    rows, exact = locate(panel, stamps)
    return np.where(exact, rows, -1)


def origin_rows(panel: Panel, origins: pd.DatetimeIndex, times: pd.DatetimeIndex | None) -> Integers:
    """As `own_rows`. Prophet also cuts off at weekends, and if the file has no prices then, Friday's was the last."""
    if panel.step != "day" or times is None or (times.day_of_week >= 5).any():
        return own_rows(panel, origins)
    days_past_friday = pd.to_timedelta(np.maximum(origins.day_of_week - 4, 0), "D")
    return own_rows(panel, origins.tz_localize(None) - days_past_friday)


def require_no_finer(panel: Panel, stamps: pd.DatetimeIndex, what: str) -> None:
    stamps = stamps if stamps.is_monotonic_increasing and stamps.is_unique else stamps.unique().sort_values()
    if len(stamps) > 2 and (own := measure_step(stamps)).length < _LEAST_STEP * panel.spacing.length:
        raise InputError(
            f"The {what} are {own} apart, and a step of {panel.name} is {panel.spacing}, so they were made after its "
            f"steps began. Give prices as frequent as the {what}, with no --every."
        )


def is_coarser(panel: Panel, stamps: pd.DatetimeIndex) -> bool:
    """Whether the stamps may be those of longer bars, which are often dated by their start but known at their end."""
    own = measure_step(stamps)
    whole_days = panel.spacing.intraday and all_midnight(stamps)
    return whole_days or (own.regular and _LEAST_STEP * own.length > panel.spacing.length)


def matching_notices(panel: Panel, stamps: pd.DatetimeIndex, what: str) -> Iterator[str]:
    if panel.spacing.intraday:
        yield f"The {what} are matched to bars by the bars' own stamps, which usually mark when they open."
    elif not all_midnight(stamps):
        yield f"The {what} are matched by date: each is taken as made no later than the price that it starts from."


def too_little_data(panel: Panel, found: str, advice: str = "") -> InputError:
    span = f"{panel.label(panel.times[0])} to {panel.label(panel.times[-1])}"
    return InputError(
        f"Too little data: {found}, and at least {FEWEST_TEST_STEPS} are needed. {panel.name} runs from {span}. "
        f"Date them as the series is dated{advice}."
    )
