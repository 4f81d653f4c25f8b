"""How a history's end stands to the present: a bar still forming, a next step already past, a date in the future."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from evofx.data.findings import Effect, Finding
from evofx.data.reading import Reading
from evofx.data.steps import DAY, HOUR, NEW_YORK, Step, instants, label, localized
from evofx.data.timing import Timing


def now() -> pd.Timestamp:
    """In UTC, without its zone."""
    return pd.Timestamp.now("UTC").tz_localize(None)


def unfinished_bar(reading: Reading, step: Step, timing: Timing, source: str | None) -> Finding | None:
    """Whether the last row's bar is still open, or was when its file was saved."""
    observed, last = timing.observed, reading.times[-1]
    if len(reading.times) < 2 or reading.ecb or timing.early[-1] or not step.regular:
        return None
    if step.length <= DAY and (observed.exact or timing.delay):
        start, end = observed.earliest[-1] - step.length.to_timedelta64(), observed.latest[-1]
    elif reading.bars and not step.intraday:
        start, end = _span_of_bar(reading.times, step)
    else:
        return None
    moments = [now()]
    with suppress(OSError):
        moments += [pd.Timestamp(Path(source).stat().st_mtime, unit="s")] if source else []
    if not any(start <= moment < end for moment in moments):
        return None
    doubt = "" if observed.exact else f"; give its {'zone' if step.intraday else 'closing time and zone'} to be sure"
    was = "was still" if observed.exact else "may still have been"
    text = f"its last bar, {label(last, step)}, {was} forming and is left out"
    return Finding(reading.name, "unfinished", Effect.WARNING, text + doubt)


def _span_of_bar(days: pd.DatetimeIndex, step: Step) -> tuple[np.datetime64, np.datetime64]:
    """The earliest start and the latest end, in UTC, of the last bar of a day or longer, where no time is given."""
    last = days[-1].tz_localize(None).normalize()
    period = last.to_period({"week": "W-SAT", "month": "M", "quarter": "Q", "year": "Y"}.get(step.word, "D"))
    first, final = period.start_time, period.end_time.normalize()
    if step.length == DAY and (days[-10:].day_of_week == 5).any():
        end = instants(pd.DatetimeIndex([final + DAY]))
    else:
        working_day = final - max(final.day_of_week - 4, 0) * DAY
        end = instants(localized(pd.DatetimeIndex([working_day + 17 * HOUR]), NEW_YORK))
    return (first - 14 * HOUR).to_datetime64(), end[0]


def check_age(reading: Reading, last: str, ends: np.datetime64, next_ends: np.datetime64) -> Iterator[Finding]:
    """`ends` and `next_ends` are the latest that the last price, labelled `last`, and the next can be observed."""
    if next_ends < now():
        cure = "; `evofx data update` fetches newer rates" if reading.ecb and reading.refreshable else ""
        text = f"its last price is of {last} and the next step is already past, so a forecast is not from today{cure}"
        yield Finding(reading.name, "past", Effect.WARNING, text)
    elif ends - now() > max(5 * DAY, 2 * pd.Timedelta(next_ends - ends)):
        text = f"its last row is dated in the future, on {last}; if that is a slip or a projection, use --to"
        yield Finding(reading.name, "future", Effect.WARNING, text)
