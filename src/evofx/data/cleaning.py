"""From the rows of a series to its observations and steps, with a finding for everything that was taken out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Floats, Integers
from evofx.data import fillers
from evofx.data.bars import merged, sound_bars, stray_closes
from evofx.data.findings import Effect, Finding
from evofx.data.moves import LONGEST_BAD_RUN, Jump, find_jumps, near_inverse
from evofx.data.reading import Reading, counted
from evofx.data.steps import Step, label

_RECENT_ROWS = 30  # for which a doubtful move is named beside the forecast
_EXPLANATIONS = {
    "units": "as when the unit changes or a decimal point slips",
    "inverted": "which is its inverse, as when a pair is quoted the other way round",
    "split": "as when shares are split",
    "size": "further than any market moves, as after a split or a change of currency",
}


@dataclass(frozen=True, eq=False)
class Cleaned:
    """`reading` holds the observations, and `rows` says which of the given rows they are.

    `breaks` flags the rows reached by an impossible move. `impossible` counts those and the bad prints left out.
    """

    reading: Reading
    rows: Integers
    breaks: Flags
    impossible: int
    findings: tuple[Finding, ...]


@dataclass(frozen=True, eq=False)
class CleanedInput:
    """`values` are those of the observations `rows`, in one unit throughout. An impossible one repeats the one before.

    `retracted_at` is, for a value that could have been real, the row that showed it to be a bad print.
    """

    values: Floats
    rows: Integers
    retracted_at: Integers
    findings: tuple[Finding, ...]


def clean(reading: Reading, step: Step) -> Cleaned:
    """A target's prices. A bad print is left out once the next price has exposed it, and no forecast starts from it."""
    reading, rows, findings = _observations(reading, step, prices=True)
    jumps = _jumps(reading, step)
    findings += _jump_findings(reading, step, jumps, is_target=True)
    sound, breaks = np.ones(len(rows), dtype=bool), np.zeros(len(rows), dtype=bool)
    for jump in jumps:
        if jump.back:
            sound[jump.row : jump.back] = False
        breaks[jump.row] = not jump.back and jump.cause != "doubtful"
    reading, breaks = reading.take(sound), breaks[sound]
    bar, bad = sound_bars(reading.bar, reading.values, breaks)
    if bad.any():
        text = f"the open, high and low are not used in {_counted_from(reading, step, bad, 'impossible bar')}"
        findings.append(Finding(reading.name, "bad_bar", Effect.NOTE, text))
    return Cleaned(replace(reading, bar=bar), rows[sound], breaks, int(breaks.sum() + (~sound).sum()), tuple(findings))


def clean_input(reading: Reading, step: Step, kind: str) -> CleanedInput:
    """An input's values. Forecasts start while a bad print stands, so it is mended only as far as it could be then."""
    reading, rows, findings = _observations(reading, step, prices=kind == "return")
    jumps = _jumps(reading, step) if (reading.values > 0).all() else []
    if kind not in ("return", "yoy"):
        # A rate or an indicator can go anywhere, but not by a power of ten in one step when it usually creeps.
        moved = np.cumsum(np.diff(reading.values, prepend=np.nan) != 0)
        jumps = [jump for jump in jumps if jump.cause == "units" and moved[jump.row] > jump.row / 2]
    findings += _jump_findings(reading, step, jumps, is_target=False)
    values, retracted_at = reading.values.copy(), np.full(len(rows), len(rows))
    for jump in jumps:
        if jump.cause == "doubtful":
            retracted_at[jump.row : jump.back or jump.row] = jump.back or 0
            continue
        scale = values[jump.row - 1] / values[jump.row]
        values[jump.row : jump.back] *= scale
    return CleanedInput(values, rows, retracted_at, tuple(findings))


def _jumps(reading: Reading, step: Step) -> list[Jump]:
    jumps = find_jumps(reading.times, reading.values, step, reading.bar.open)
    # The ECB's rates are checked before they are published, so whatever they do has happened.
    return [Jump(jump.row, "doubtful") for jump in jumps] if reading.ecb else jumps


def _observations(reading: Reading, step: Step, *, prices: bool) -> tuple[Reading, Integers, list[Finding]]:
    rows, findings = np.arange(len(reading.times)), []
    if reading.ecb:
        return reading, rows, []

    def note(flags: Flags, kind: str, what: str, effect: Effect = Effect.NO_OBSERVATION) -> None:
        text = f"left out {_counted_from(reading, step, flags, 'row')}, {what}"
        findings.append(Finding(reading.name, kind, effect, text))

    if fillers.drawn_throughout(reading.values):
        text = (
            "most of its values lie on straight lines between a few real ones, and so give away the next real one. "
            "Give it at the step at which it is published, without interpolation"
        )
        findings.append(Finding(reading.name, "interpolated", Effect.REFUSAL, text))
    elif (drawn := fillers.interpolated(reading.times, reading.values, step)).any():
        note(drawn, "interpolated", "interpolated between real values while the market was shut")
        reading, rows = reading.take(~drawn), rows[~drawn]
    if prices and (filled := fillers.repeated(reading.times, reading.values, reading.bar, step)).any():
        note(filled, "filler", "in which a price is only repeated while the market was shut or the feed had frozen")
        reading, rows = reading.take(~filled), rows[~filled]
    if prices and (stray := stray_closes(reading.bar, reading.values)).any():
        effect = Effect.WARNING if stray[-1] else Effect.NO_OBSERVATION
        note(stray, "bad_print", "in which the close lies far outside its own high and low", effect)
        reading, rows = reading.take(~stray), rows[~stray]
    if prices and (stubs := fillers.sunday_stubs(reading.times, step)).any():
        note(stubs, "sunday_stub", "for Sunday evening, which is part of Monday")
        reading, rows = replace(reading.take(~stubs), bar=merged(reading.bar, np.flatnonzero(~stubs))), rows[~stubs]
    return reading, rows, findings


def _jump_findings(reading: Reading, step: Step, jumps: list[Jump], *, is_target: bool) -> Iterator[Finding]:
    def mirrored(jump: Jump) -> bool:
        return jump.cause == "doubtful" and not reading.ecb and near_inverse(*reading.values[jump.row - 1 :][:2])

    def move(jump: Jump) -> str:
        before, after = reading.values[jump.row - 1 : jump.row + 1]
        line = "" if reading.ecb else f" ({reading.origin.unit} {reading.rows[jump.row]})"
        remark = ", near its inverse," if mirrored(jump) else ""
        return f"from {before:.6g} to {after:.6g}{remark} on {label(reading.times[jump.row], step)}{line}"

    def listed(found: list[Jump]) -> str:
        largest = sorted(found, key=lambda jump: -abs(np.log(reading.values[jump.row] / reading.values[jump.row - 1])))
        more = f", and {len(found) - 3:,} more" if len(found) > 3 else ""
        return "; ".join(move(jump) for jump in sorted(largest[:3], key=lambda jump: jump.row)) + more

    def finding(kind: str, effect: Effect, text: str) -> Finding:
        return Finding(reading.name, kind, effect, text)

    if prints := [jump for jump in jumps if jump.back]:
        done = "left out" if is_target else "found"
        text = f"{done} {counted(len(prints), 'bad print')}, after which the price came straight back: {listed(prints)}"
        yield finding("bad_print", Effect.NO_OBSERVATION, text)
    lasting = [jump for jump in jumps if not jump.back]
    count = len(reading.values)
    for jump in (jump for jump in lasting if jump.cause != "doubtful"):
        what = f"it goes {move(jump)}, {_EXPLANATIONS[jump.cause]}"
        unsettled = is_target and jump.cause != "split" and jump.row >= count - LONGEST_BAD_RUN
        if unsettled or jump.cause == "inverted":
            way_out = "Correct the prices that are wrong, or leave them out with --from or --to"
            yield finding("impossible_move", Effect.REFUSAL, f"{what}. {way_out}")
        else:
            effect = Effect.WARNING if jump.row >= count - _RECENT_ROWS else Effect.NO_STEP
            yield finding("impossible_move", effect, f"{what}; that move is not used as a step")
    doubtful = [jump for jump in lasting if jump.cause == "doubtful"]
    for warn in (False, True):
        # If a quote was turned round, every later price is wrong, however long ago that was.
        if found := [jump for jump in doubtful if (jump.row >= count - _RECENT_ROWS or mirrored(jump)) == warn]:
            text = f"{counted(len(found), 'move')} far larger than those before, kept as real"
            check = "" if reading.ecb else "; if that is a slip, correct it"
            yield finding("doubtful_move", Effect.WARNING if warn else Effect.NOTE, f"{text}: {listed(found)}{check}")


def _counted_from(reading: Reading, step: Step, flags: Flags, noun: str) -> str:
    first: pd.Timestamp = reading.times[flags][0]
    return f"{counted(flags.sum(), noun)}, {'the first ' * int(flags.sum() > 1)}on {label(first, step)}"
