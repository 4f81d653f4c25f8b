"""One loaded series: clean values, oldest first, each with the moments it was observed and known."""

from dataclasses import dataclass, field

import pandas as pd

from evofx.arrays import Floats
from evofx.data import steps
from evofx.data.checks import check_age, check_history, check_peg, sentences
from evofx.data.ordering import in_order
from evofx.data.reading import Bar, Reading
from evofx.data.spec import Parts, parse_when
from evofx.data.timing import Timing, find_timing
from evofx.errors import InputError


@dataclass(frozen=True, eq=False)
class Series:
    """`spec` is a SERIES string that loads it again (None for a pandas object), `given` the name, when and kind
    that the user gave, and `description` how it was read. `notices` cover the whole history."""

    name: str
    values: Floats = field(repr=False)
    times: pd.DatetimeIndex = field(repr=False)
    kind: str
    notices: tuple[str, ...]
    given: Parts
    description: str
    step: steps.Step = field(repr=False)
    timing: Timing = field(repr=False)
    source: str | None = field(repr=False)
    reading: Reading = field(repr=False)

    @property
    def spec(self) -> str | None:
        return None if self.source is None else self.given.spec(self.source)

    @property
    def bar(self) -> Bar:
        """The rest of each row's own bar, as the source gives it."""
        return self.reading.bar

    def to_pandas(self) -> pd.Series:
        return pd.Series(self.values, self.times, name=self.name, copy=True)

    def written(self, times: pd.DatetimeIndex) -> steps.Stamps:
        """Its stamps on the clock that its source uses."""
        return steps.wall_clock(times)

    def label(self, time: pd.Timestamp) -> str:
        return steps.label(time, self.step)


def build_series(reading: Reading, given: Parts, source: str | None) -> Series:
    when, kind = parse_when(given.when), given.kind or "return"
    reading = in_order(reading, when.zone)
    if kind in ("return", "yoy"):
        require_positive(reading, "If it is an interest rate or another figure, add =level or =change.")
    times = reading.times.as_unit("us").rename(None)
    if steps.all_midnight(times):
        times = times.tz_localize(None)
    step = steps.measure_step(times)
    timing = find_timing(reading, step, when)
    notes = [*reading.notes, *check_history(times, reading.values, step, prices=kind == "return")]
    if kind == "return":
        notes += check_peg(times, reading.values, step)[1]
    notes += age_notes(reading, step)
    description = f"{reading.column[0].upper()}{reading.column[1:]}. The step is {step}. Each value is {timing.text}."
    notices = sentences(reading.name, notes)
    return Series(reading.name, reading.values, times, kind, notices, given, description, step, timing, source, reading)


def age_notes(reading: Reading, step: steps.Step) -> list[str]:
    last = reading.times[-1]
    if reading.ecb and reading.refreshable and pd.Timestamp.now() - last > 7 * steps.DAY:
        return [f"the ECB history here ends on {last.date()}; `evofx data update` refreshes it"]
    return list(check_age(last, step))


def require_positive(reading: Reading, way_out: str) -> None:
    if (bad := reading.values <= 0).any():
        value = reading.values[bad][reading.rows[bad].argmin()]
        raise InputError(
            f"{reading.first_of(bad)}: the value {value:g} is zero or negative, and a price must be positive. "
            f"Correct it or leave it empty. {way_out}"
        )
