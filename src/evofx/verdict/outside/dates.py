"""Which step of the series each forecast is about. A forecast paired with an earlier step would know its future."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evofx.arrays import Integers
from evofx.data import Panel
from evofx.data.steps import all_midnight, measure_step
from evofx.errors import InputError

_PERIODS = {"week": "W-SAT", "month": "M", "quarter": "Q", "year": "Y"}
_LEAST_STEP = 0.75  # of the series' own; a file's usual gap below this is a finer step


@dataclass(frozen=True, eq=False)
class Steps:
    """The stamps at which the panel's steps start and end."""

    panel: Panel
    origins: pd.DatetimeIndex
    times: pd.DatetimeIndex

    def match(self, given: pd.DataFrame) -> Integers:
        """The step of each row, or -1."""
        stamps = pd.DatetimeIndex(given.index)
        if len(stamps) > 2 and (own := measure_step(stamps)).length < _LEAST_STEP * self.panel.spacing.length:
            raise InputError(
                f"The forecasts are {own} apart, and a step of {self.panel.name} is {self.panel.spacing}, so they were "
                "made after its steps began. Give prices as frequent as the forecasts, with no --every."
            )
        rows = self._find(stamps, self.origins if stamps.name == "origin" else self.times)
        if "time" in given:
            ends = self._find(pd.DatetimeIndex(given["time"]), self.times)
            if np.count_nonzero((rows >= 0) & (ends != rows)) > np.count_nonzero(rows >= 0) / 2:
                raise InputError(
                    f"`time` is not one step ({self.panel.spacing}) after `origin`, and only one-step forecasts are "
                    "judged. Sample the prices to match, as --every does."
                )
            rows = np.where(ends == rows, rows, -1)
        return rows

    def require_consecutive(self, rows: Integers) -> None:
        """Forecasts made weekly may be for the next day or the next week, and their dates alone do not say."""
        if (gap := np.median(np.diff(rows))) > 1:
            raise InputError(
                f"The forecasts are about {gap:.0f} steps of {self.panel.name} apart. If each looks that far ahead, "
                "sample the prices to match, as --every does. If one step, give both `origin` and `time`."
            )

    def notices(self, given: pd.DataFrame) -> Iterator[str]:
        if self.panel.spacing.intraday:
            yield "Forecasts are matched to bars by the bars' own stamps, which usually mark when they open."
        elif not all_midnight(pd.DatetimeIndex(given.index)):
            yield "Forecasts are matched by date: each is taken as made no later than the price that it starts from."

    def _find(self, stamps: pd.DatetimeIndex, ours: pd.DatetimeIndex) -> Integers:
        if self.panel.spacing.intraday:
            if (stamps.tz is None) != (ours.tz is None):
                unzoned = "the forecasts' file" if stamps.tz is None else self.panel.name
                raise InputError(
                    f"The prices and the forecasts cannot be lined up, since {unzoned} has no time zone and the other "
                    "has. Add it to the name, as in @UTC or @Europe/Athens."
                )
            return _positions(stamps, ours)
        days, our_days = (each.tz_localize(None).normalize() for each in (stamps, ours))
        if (period := _PERIODS.get(self.panel.step)) is None:
            return _positions(days, our_days)
        rows = _positions(days.to_period(period), our_days.to_period(period))
        last_weekday = np.busday_offset(days.to_numpy("datetime64[D]"), 0, roll="backward")
        return np.where(last_weekday <= our_days[rows].to_numpy(), rows, -1)


def _positions(keys: pd.Index, ours: pd.Index) -> Integers:
    """Where each key stands among ours; -1 if nowhere, or if it stands twice on either side."""
    places = pd.Series(np.arange(len(ours)), index=ours)[~ours.duplicated(keep=False)]
    return np.where(keys.duplicated(keep=False), -1, places.reindex(keys, fill_value=-1))
