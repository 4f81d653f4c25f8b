"""The clock and the calendar as cycles, read in the market's own zone at the moment each price was observed."""

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.features.feature import Columns, Feature, Sources

HOUR = Feature("the clock's hour of the day", "cycle", span=24)
WEEKDAY = Feature("the weekday", "cycle", span=7)
MONTH_DAY = Feature("the day of the month", "cycle", span=31)
MONTH_END = Feature("the weekdays left in the month", "cycle", span=23)
SEASON = Feature("the day of the year", "cycle", span=366)
TIMETABLE = Feature("the coming weekday's place in the month", "cycle", span=25)


def calendar_features(sources: Sources) -> Columns:
    """Each cycle as a count and, for models that can only draw straight lines, the main ones as waves too."""
    if (clock := sources.clock) is None:
        return
    days = clock.to_numpy("datetime64[D]")
    if sources.intraday:
        yield from _with_waves(HOUR, ((clock - clock.normalize()) / pd.Timedelta(hours=1)).to_numpy(), 24, 12)
    yield from _with_waves(WEEKDAY, clock.day_of_week.to_numpy(float), 7)
    yield MONTH_DAY, clock.day.to_numpy(float)
    yield MONTH_END, np.busday_count(days + 1, (days.astype("datetime64[M]") + 1).astype(days.dtype)).astype(float)
    yield SEASON, clock.day_of_year.to_numpy(float)


def timetable(sources: Sources) -> Columns:
    """Figures are published on such days as the first Friday of a month, which is 4 here; the second is 9."""
    if sources.clock is not None:
        days = sources.clock.to_numpy("datetime64[D]")
        coming = pd.DatetimeIndex(np.busday_offset(days + (not sources.intraday), 0, roll="forward"))
        yield TIMETABLE, ((coming.day - 1) // 7 * 5 + coming.day_of_week).to_numpy(float)


def _with_waves(cycle: Feature, values: Floats, *periods: int) -> Columns:
    yield cycle, values
    for period in periods:
        yield Feature(cycle.source, "sine", span=period), np.sin(2 * np.pi * values / period)
        yield Feature(cycle.source, "cosine", span=period), np.cos(2 * np.pi * values / period)
