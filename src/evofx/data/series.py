"""One loaded series: its values, oldest first, each with the moments it was observed and known."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from evofx.arrays import Flags, Floats, Integers
from evofx.data import steps
from evofx.data.checks import check_holes, check_steps, step_returns
from evofx.data.cleaning import clean, clean_input
from evofx.data.findings import Effect, Finding
from evofx.data.freshness import check_age, unfinished_bar
from evofx.data.ordering import in_order
from evofx.data.reading import Bar, Reading
from evofx.data.schedule import times_after
from evofx.data.spec import Parts, parse_when
from evofx.data.timing import Timing, dated_early, find_timing
from evofx.data.zones import SERVER, in_rollover, server_clock
from evofx.errors import InputError


@dataclass(frozen=True, eq=False)
class Series:
    """`values` are as the source gives them; `align` leaves out those that `findings` call no observations.

    `spec` is a SERIES string that loads it again (None for a pandas object), `given` the name, when and kind
    that the user gave, and `description` how it was read. `unfinished` is set if the last bar was still forming.
    """

    name: str
    values: Floats = field(repr=False)
    times: pd.DatetimeIndex = field(repr=False)
    kind: str
    given: Parts
    description: str
    step: steps.Step = field(repr=False)
    timing: Timing = field(repr=False)
    source: str | None = field(repr=False)
    reading: Reading = field(repr=False)
    unfinished: Finding | None = field(repr=False)

    @property
    def spec(self) -> str | None:
        return None if self.source is None else self.given.spec(self.source)

    @property
    def bar(self) -> Bar:
        """The rest of each row's own bar, as the source gives it."""
        return self.reading.bar

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """What the checks find in the whole history. A refusal is raised only for a period that holds it."""
        findings = [Finding(self.name, "reading", Effect.NOTE, note) for note in self.reading.notes]
        findings += filter(None, [self.unfinished])
        reading, step = replace(self.reading, times=self.times), self.step
        reading = reading.take(slice(-1)) if self.unfinished else reading
        if self.kind == "return":
            cleaned = clean(reading, step)
            reading, rows = cleaned.reading, cleaned.rows
            returns = step_returns(reading.times, reading.values, step, cleaned.breaks)
            findings += cleaned.findings
            findings += check_steps(reading, step, returns, self.timing.early[rows], self.in_rollover(rows, step))
        else:
            mended = clean_input(reading, step, self.kind)
            rows = mended.rows
            findings += [*mended.findings, *check_holes(self.name, self.times[rows], step)]
        return (*findings, *self.check_age(self.times[rows], rows[-1], step, self.timing.delay))

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(map(str, self.findings))

    def to_pandas(self) -> pd.Series:
        return pd.Series(self.values, self.times, name=self.name, copy=True)

    def label(self, time: pd.Timestamp) -> str:
        return steps.label(time, self.step)

    def written(self, times: pd.DatetimeIndex) -> steps.Stamps:
        """Its stamps on the clock that its source uses."""
        on_server = times.tz is not None and parse_when(self.given.when).zone == SERVER
        return server_clock(times) if on_server else steps.wall_clock(times)

    def market_times(self, rows: Integers) -> pd.DatetimeIndex:
        """Naive stamps of when prices were observed: on New York's clock if the zone is known, else as written."""
        if not self.timing.observed.exact:
            return (self.times[rows] + self.timing.delay).tz_localize(None)
        utc = pd.DatetimeIndex(self.timing.observed.earliest[rows], tz="UTC")
        return utc.tz_convert(steps.NEW_YORK).tz_localize(None)

    def in_rollover(self, rows: Integers, step: steps.Step) -> Flags:
        return in_rollover(self.market_times(rows), step, zoned=self.timing.observed.exact, side=self.reading.side)

    def check_age(self, times: pd.DatetimeIndex, row: int, step: steps.Step, delay: pd.Timedelta) -> Iterator[Finding]:
        """`times` are the stamps in use, a `step` apart, and the last of them holds the price of `row`."""
        ends = self.timing.observed.latest[row]
        if self.step.length > steps.DAY and dated_early(self.times, self.step):
            ends += self.step.length.to_timedelta64()
        gap = times_after(times, step, 1, ecb=self.reading.ecb)[0] - times[-1]
        return check_age(self.reading, steps.label(times[-1] + delay, step), ends, ends + gap.to_timedelta64())


def build_series(reading: Reading, given: Parts, source: str | None) -> Series:
    when = parse_when(given.when)
    kind = given.kind or ("level" if when.same else "return")
    reading = in_order(reading, when.zone)
    if kind in ("return", "yoy"):
        require_positive(reading, "If it is an interest rate or another figure, add =level or =change.")
    times = reading.times.as_unit("us").rename(None)
    if steps.all_midnight(times):
        times = times.tz_localize(None)
    step = steps.measure_step(times)
    timing = find_timing(reading, step, when, source)
    description = f"{reading.column[0].upper()}{reading.column[1:]}. The step is {step}. Each value is {timing.text}."
    unfinished = unfinished_bar(reading, step, timing, source)
    return Series(
        reading.name, reading.values, times, kind, given, description, step, timing, source, reading, unfinished
    )


def require_positive(reading: Reading, way_out: str) -> None:
    if (bad := reading.values <= 0).any():
        value = reading.values[bad][reading.rows[bad].argmin()]
        raise InputError(
            f"{reading.first_of(bad)}: the value {value:g} is zero or negative, and a price must be positive. "
            f"Correct it or leave it empty. {way_out}"
        )
