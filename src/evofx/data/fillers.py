"""Rows that are no observations: filled or interpolated weekends, empty bars, a frozen feed and Sunday's stub."""

import numpy as np
import pandas as pd

from evofx.arrays import Flags, Floats, Integers
from evofx.data.reading import Bar
from evofx.data.steps import DAY, Step, instants, run_places

_FRIDAY, _SATURDAY, _SUNDAY = 4, 5, 6
_CHANCE = 1e-6  # of a run of unchanged prices, below which the feed has frozen
_PEGGED_MOVE, _CRASH = 0.001, 0.1  # in a day
_LONGEST_FREEZE = np.timedelta64(365, "D")  # a price that stands still for longer has been pegged


def repeated(times: pd.DatetimeIndex, prices: Floats, bar: Bar, step: Step) -> Flags:
    """Rows that only repeat the price before, while the market was shut. Each is told from the rows up to it."""
    same = np.append(False, prices[1:] == prices[:-1])
    if bar.high is not None and bar.low is not None and step.intraday:
        copied = np.append(False, (bar.high[1:] == bar.high[:-1]) & (bar.low[1:] == bar.low[:-1]))
        same &= ~(bar.high > bar.low) | copied
    if not same.any():
        return same
    filler = np.zeros(len(prices), dtype=bool)
    if bar.volume is not None:
        filler |= same & (bar.volume == 0) & np.logical_or.accumulate(bar.volume > 0)
    if step.intraday:
        # In any zone the weekend lies between Friday's noon and Monday's, and takes in most of Saturday.
        hour = np.asarray((24 * times.day_of_week + times.hour - 24 * _FRIDAY - 12) % (7 * 24))
        still = run_places(same) >= max(2, DAY / 4 / step.length)
        filler |= same & (hour < 72) & np.logical_or.accumulate(still & (hour >= 12) & (hour < 48))
    elif step.length == DAY:
        filler |= _closed_days(np.asarray(times.day_of_week), same)
    return filler | _frozen(times, prices, step, same, ~filler)


def interpolated(times: pd.DatetimeIndex, values: Floats, step: Step) -> Flags:
    """Where weekends are interpolated, rows on the line between their neighbours, which give away the next price."""
    weekend = np.asarray(times.day_of_week >= _SATURDAY)
    if step.length > DAY or np.mean(weekend) < 0.01 or len(values) < 10:
        return np.zeros(len(values), dtype=bool)
    moves, straight = np.diff(values), _straight(values)
    moving = np.pad((moves[1:] != 0) | (moves[:-1] != 0), 1)

    def share(among: Flags) -> Floats:
        counts = pd.DataFrame({"straight": straight & among, "all": among & moving}, times, dtype=float)
        sums = counts.rolling(28 * DAY).sum().to_numpy()
        return np.asarray(sums[:, 0] / np.where(sums[:, 1] < 2, np.nan, sums[:, 1]))

    habit = (share(weekend) > 0.6) & (share(~weekend) < 0.3)
    shut = np.asarray(times.day_of_week == _SATURDAY) if step.intraday else weekend
    found = (habit & straight) | (np.append(False, habit[:-1]) & shut)
    # The habit shows only part of the way through the first weekend.
    line = np.cumsum(~straight)
    return np.asarray(found | (straight & np.isin(line, line[found & straight])))


def drawn_throughout(values: Floats) -> bool:
    """Whether a slower series was interpolated to fill every row: straight lines of many slopes, which meet sharply."""
    if len(values) < 30 or _straight(values).mean() < 0.6:
        return False
    bends = _bends(values)
    corners = np.flatnonzero(bends > 4) + 1
    slopes = (values[corners + 1] - values[corners]) / np.ptp(values)
    return bool(len(corners) > (bends > 1).sum() / 2 and len(np.unique(slopes.round(9))) > max(5, len(corners) / 4))


def often_interpolated(prices: Floats) -> bool:
    """Whether far more prices lie halfway between their neighbours than a move is undone, or nearly repeated."""
    moves, bends = np.diff(prices), _bends(prices)
    clear = np.abs(moves[1:]) > 5 * _last_decimal(prices)
    by_chance = max(np.sum(clear & (bends > 1) & (bends <= 2)), np.sum(clear & np.isclose(moves[1:], -moves[:-1])))
    return bool(np.sum(clear & (bends <= 1)) > max(3 * by_chance + 10, 0.04 * len(prices)))


def sunday_stubs(times: pd.DatetimeIndex, step: Step) -> Flags:
    """Daily rows for the hours between the currency market's opening on Sunday evening and midnight."""
    weekday = np.asarray(times.day_of_week)
    stubs = (weekday == _SUNDAY) & np.append(False, weekday[:-1] == _FRIDAY)
    if step.length != DAY or not stubs.any():
        return np.zeros(len(times), dtype=bool)
    return np.asarray(stubs & (pd.Series(weekday == _SATURDAY, times).rolling(28 * DAY).sum() == 0))


def _closed_days(weekday: Integers, same: Flags) -> Flags:
    def lately(flags: Flags, among: Flags, rows: int) -> Floats:
        """The share of flags among the last so many rows of a kind, carried to the rows between."""
        shares = pd.Series(flags, dtype=float)[among].rolling(rows, 2).mean()
        return shares.reindex(range(len(flags))).ffill().to_numpy()

    filled = [lately(same, weekday == day, 8) > 0.7 for day in range(7)]
    moves_daily = lately(same, (weekday > 0) & (weekday < _FRIDAY), 60) < 0.2
    weekend = weekday >= _SATURDAY
    # A file that fills its weekends fills its holidays too.
    holidays = (filled[_SATURDAY] | filled[_SUNDAY]) & moves_daily
    # Filled backwards, the weekend has Monday's price, and it is Monday's row that is real.
    backwards = filled[_SUNDAY] & filled[0] & ~filled[_SATURDAY] & moves_daily
    return np.asarray(np.where(backwards & (weekend | (weekday == 0)), weekend, same & (weekend | holidays)))


def _frozen(times: pd.DatetimeIndex, prices: Floats, step: Step, same: Flags, among: Flags) -> Flags:
    """Rows by which a run of unchanged prices has grown too long to be chance, given how rare they were before it."""
    rows = np.flatnonzero(among)
    place, repeats = np.arange(len(rows)), np.cumsum(same[rows])
    start = np.maximum.accumulate(np.where(same[rows], 0, place))
    since = np.maximum(start - 250, 0)
    chance = (repeats[start] - repeats[since] + 1) / (start - since + 2)
    stamps, logs = instants(times)[rows], np.log(prices[rows])
    travelled = np.cumsum(np.abs(np.diff(logs, prepend=logs[0])))
    usual_move = (travelled[start] - travelled[np.maximum(start - 20, 0)]) / 20 / np.sqrt(step.length / DAY)
    # A peg can really stand still, and so can a market that was suspended in a crash.
    floating = (usual_move > _PEGGED_MOVE) & (travelled[start] - travelled[start - 1] < _CRASH) & (start >= 20)
    frozen = np.zeros(len(same), dtype=bool)
    frozen[rows] = floating & (chance ** (place - start) < _CHANCE) & (stamps - stamps[start] < _LONGEST_FREEZE)
    return frozen


def _straight(values: Floats) -> Flags:
    """Rows on the line between their neighbours."""
    moves = np.diff(values)
    return np.pad((np.sign(moves[1:]) * np.sign(moves[:-1]) > 0) & (_bends(values) <= 1), 1)


def _bends(values: Floats) -> Floats:
    """At each inner row, as a multiple of the most that rounding, or interpolating in logs, bends a line."""
    moves, size = np.diff(values), np.maximum(np.abs(values[1:-1]), 1e-12)
    curve = np.abs(moves[1:]) * np.minimum(1.5 * np.abs(moves[1:]) / size, 0.05)
    return np.asarray(np.abs(np.diff(moves)) / (1.01 * _last_decimal(values) + curve + 2e-7 * size))


def _last_decimal(values: Floats) -> float:
    first = values[:100]
    return next((10.0**-places for places in range(9) if np.array_equal(first, first.round(places))), 0.0)
