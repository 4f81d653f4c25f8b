"""A column of cells to moments in time. Whether the day or the month comes first is decided by the whole column."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta, timezone

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evofx.arrays import Floats, Integers
from evofx.data.reader.cells import as_text, distinct, floats, is_text, matching
from evofx.data.reader.date_text import NO_DATE, days_named, meanings
from evofx.data.spec import ORDERS
from evofx.data.steps import Stamps, reversals, wall_clock
from evofx.errors import InputError

Place = Callable[[int], str]
_NUMBER = re.compile(r"-?\d+([.,]\d+)?([eE][+-]?\d+)?")
_ISO = r"^(19|20)\d\d-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?$"
_CLOCK = re.compile(r"\d?\d:\d\d(:\d\d([.,:]\d+)?)?")
# Clocks without colons or with the half of the day before them, colons that are no clock's, and how to respell them.
_ODD_CLOCKS = (
    # The Cyrillic is what the Korean becomes when a file has too few words to show its code page.
    (r"(?:오전|їААь|上午|午前) ?([\d:]+)$", r"\1 AM"),
    (r"(?:오후|їАИД|下午|午後) ?([\d:]+)$", r"\1 PM"),
    (r"^((?:19|20)\d{6})[ T]?(\d\d)(\d\d)(\d\d)(\d{3})$", r"\1 \2:\3:\4.\5"),
    (r"^((?:19|20)\d{6}|\S{8,10}[ T])[ T]?(\d\d)(\d\d)(\d\d)(Z?)$", r"\1 \2:\3:\4\5"),
    (r"^((?:19|20)\d{6})[ T]?(\d\d)(\d\d)$", r"\1 \2:\3"),
    (r"^(\S{8,11})[ _](\d?\d)[.-](\d\d)[.-](\d\d)( [AP]M)?$", r"\1 \2:\3:\4\5"),
    (r"^(\d+\W\d+\W\d+)(?:T(\d\d)| (\d?\d)(?:h|( ?[AP]M)))$", r"\1 \2\3:00\4"),
    (r"^(\d\d\W?[A-Za-z]{3}\W?\d{2,4}):", r"\1 "),
    (r"^(\d{4}):(Q?\d\d?)$", r"\1-\2"),
    (r"^(\S{8,10}) (\d?\d)[.h](\d\d)$", r"\1 \2:\3"),
)
_AFTER_HOUR = r"^(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:[.,:](?P<fraction>\d+))?)?(?P<tail>.*)$"
_TAIL = re.compile(
    r"\s*(?:(?P<half>[ap])\.? ?m\b\.?|uhr)?\s*"
    # A zone's name or a doubtful abbreviation (IST, CST) is passed over, which leaves the zone unknown.
    r"(?:[a-z]+/[a-z_/]+$|(?P<zone>z|utc|gmt|[ce]es?t|[ep][sd]t|bst|jst|msk)|[a-z]{1,4}t$)?"
    r"\s*(?:(?P<sign>[+-])(?P<hours>[01]?\d)(?::?(?P<minutes>\d\d))?\b)?(?:\s*[(\[].*[)\]]| [a-z]{3,4}$)?"
    r"(?P<rest>.*)",
    re.IGNORECASE | re.DOTALL,
)
_ZONE_HOURS = {
    "cet": 1,
    "cest": 2,
    "eet": 2,
    "eest": 3,
    "est": -5,
    "edt": -4,
    "pst": -8,
    "pdt": -7,
    "bst": 1,
    "jst": 9,
    "msk": 3,
}
_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
_MARKET_ZONES = (
    *("Europe/London", "Europe/Berlin", "Europe/Athens", "America/New_York", "America/Chicago", "America/Denver"),
    *("America/Los_Angeles", "Australia/Sydney", "Pacific/Auckland"),
)


def stamp_form(cell: str) -> str | None:
    """ "text" for what can only be a date; for a number that may be one, "digits", "serial" or an epoch's unit."""
    if not _NUMBER.fullmatch(cell):
        return "text" if _names_a_date(cell) else None
    if re.fullmatch(r"\d+|\d{4}\.\d\d?|\d\d\.\d{4}", cell) and _names_a_date(cell):
        return "digits"
    number = float(cell.replace(",", "."))
    if 10_000 < number < 60_000:
        return "serial"
    return next((unit for unit, scale in _PER_SECOND.items() if 1e8 < number / scale < time.time() + 1e8), None)


def parse_stamps(cells: pa.Array, form: str, order: str | None, place: Place) -> pd.DatetimeIndex:
    """NaT where a cell is no date. `order` is one of ORDERS if the user gave it; `place` names a row."""
    if pa.types.is_timestamp(cells.type):
        return pd.DatetimeIndex(cells.to_pandas()).as_unit("us")
    if form not in ("text", "digits"):
        return _from_counts(cells, form)
    if is_text(cells) and matching(cells[:1], _ISO).any():
        with suppress(pa.ArrowInvalid):  # the quick way, for a column that is all in the standard form
            clock = cells.cast(pa.timestamp("s")).to_numpy(zero_copy_only=False)
            if np.datetime64("1700") <= clock.min() and clock.max() < np.datetime64("2201"):
                return pd.DatetimeIndex(clock).as_unit("us")
    cells = as_text(cells)
    spread = cells.take(np.random.default_rng(0).integers(len(cells), size=200)) if len(cells) > 200 else cells
    for pattern, replacement in _ODD_CLOCKS:
        if matching(spread, pattern).any():
            cells = pc.replace_substring_regex(cells, pattern, replacement)
    texts, which, seconds, offsets = _split_clock(cells)
    texts = _numbered_periods(texts)
    options = np.array([meanings(text) for text in texts], dtype="datetime64[D]")
    days = options[:, _choose_order(options, texts, order, lambda text: place(int(np.argmax(which == text))))]
    # A year's or month's figure among those of shorter periods is a summary of them.
    lengths = np.where(np.isnat(days), 0, [days_named(text) for text in texts])
    days[lengths > np.bincount(lengths, weights=lengths > 0).argmax()] = np.datetime64("NaT", "D")
    clock = days[which] + _spans(_without_drift(seconds) * 1e6)
    return _with_offsets(clock, offsets, place)


def _numbered_periods(texts: list[str]) -> list[str]:
    """2020-3 is a quarter if the count never passes 4 in years, and 2020.1 is October if January is 2020.01."""
    found = [re.fullmatch(r"(\d{4})\W(\d\d?)", text) for text in texts]
    counts = [match[2] for match in found if match]
    if len(counts) > 4 and set(counts) == set("1234"):
        return [f"{match[1]}Q{match[2]}" if match else text for match, text in zip(found, texts, strict=True)]
    return [re.sub(r"^(\d{4})\.1$", r"\1.10", text) for text in texts] if "09" in counts else texts


def _without_drift(seconds: Floats) -> Floats:
    """A spreadsheet that adds 1/24 to each row's time soon gives 10:59:59.995 for 11:00."""
    whole = np.round(seconds / 60) * 60
    drift = np.abs(np.nan_to_num(seconds - whole))
    return whole if drift.min() == 0 and drift.max() < 0.1 else seconds


def _names_a_date(cell: str) -> bool:
    for pattern, replacement in _ODD_CLOCKS if cell[:1].isdigit() else ():
        cell = re.sub(pattern, replacement, cell)
    if clock := _CLOCK.search(cell):
        cell = f"{cell[: clock.start()]} {_read_tail(cell[clock.end() :])[2]}"
    return meanings(cell) != NO_DATE


def _from_counts(cells: pa.Array, form: str) -> pd.DatetimeIndex:
    if not pa.types.is_integer(cells.type) and not pa.types.is_floating(cells.type):
        cells = pc.replace_substring(cells, ",", ".")
    counts = floats(cells)
    if form == "serial":
        seconds = np.round(np.where((counts > 60) & (counts < 110_000), counts, np.nan) * 86400)
        return pd.DatetimeIndex(np.datetime64("1899-12-30", "us") + _spans(seconds * 1e6))
    # An exchange may change its unit midway, which shows if every count is a recent time in one unit or another.
    units = np.select(
        [(6e8 * unit < counts) & (counts < 4e9 * unit) for unit in _PER_SECOND.values()], list(_PER_SECOND.values())
    )
    micro = counts * (1e6 / (np.maximum(units, 1) if units[~np.isnan(counts)].all() else _PER_SECOND[form]))
    return pd.DatetimeIndex(np.datetime64(0, "us") + _spans(np.where(abs(micro) < 8e15, micro, np.nan)), tz="UTC")


def _spans(microseconds: Floats) -> np.ndarray[tuple[int, ...], np.dtype[np.timedelta64]]:
    return np.round(microseconds).astype("timedelta64[us]")


def _split_clock(cells: pa.Array) -> tuple[list[str], Integers, Floats, Floats]:
    """The different date texts, and for each row: which it has, its seconds from midnight, and its offset or NaN.

    A cell is cut at its first colon into parts that repeat, so that millions of rows need only thousands of parses.
    """
    timed = matching(cells, ":")
    if not timed.any():
        texts, which = distinct(cells)
        return texts.to_pylist(), which, np.zeros(len(cells)), np.full(len(cells), np.nan)
    if not timed.all():
        cells = pc.if_else(timed, cells, pc.utf8_replace_slice(cells, 2**30, 2**30, " 00:00"))
    halves = pc.split_pattern(cells, ":", max_splits=1)
    before = pc.list_element(halves, 0)
    heads, head = distinct(pc.utf8_slice_codeunits(before, 0, -2))
    hour_texts, hour = distinct(pc.utf8_slice_codeunits(before, -2))
    hours = floats(pc.utf8_ltrim(hour_texts, " T"))[hour]
    afters, after = distinct(pc.list_element(halves, 1))
    minute, second, fraction, tail_texts = pc.extract_regex(afters, _AFTER_HOUR).flatten()
    past_hour = 60 * floats(minute) + np.nan_to_num(floats(second))
    past_hour += floats(pc.utf8_replace_slice(fraction, 0, 0, "0."))
    tail_texts, tail = distinct(as_text(tail_texts))
    noon, offset, rests = zip(*map(_read_tail, tail_texts.to_pylist()), strict=True)
    tail = tail[after]
    hours = np.where(np.isnan(noon)[tail] | (hours > 12), hours, hours % 12 + np.array(noon)[tail])
    seconds = 3600 * hours + past_hour[after]
    which, pairs = pd.factorize(head.astype(np.int64) * len(rests) + tail)
    heads = heads.to_pylist()
    texts = [f"{heads[pair // len(rests)]} {rests[pair % len(rests)]}".strip() for pair in pairs.tolist()]
    return texts, which, np.where((seconds >= 0) & (seconds <= 86400), seconds, np.nan), np.array(offset)[tail]


def _read_tail(text: str) -> tuple[float, float, str]:
    """From what follows a clock: the hours that AM or PM adds, the offset in seconds, and any part of the date."""
    tail = _TAIL.match(text)
    assert tail, "every part of the pattern is optional"
    offset = 3600.0 * _ZONE_HOURS.get(tail["zone"].lower(), 0) if tail["zone"] else np.nan
    if tail["sign"]:
        offset = float(f"{tail['sign']}1") * (3600 * int(tail["hours"]) + 60 * int(tail["minutes"] or 0))
    return 12.0 * (tail["half"].lower() == "p") if tail["half"] else np.nan, offset, tail["rest"]


def _choose_order(options: Stamps, texts: list[str], told: str | None, place: Place) -> int:
    """The order that reads the most dates; among equals, the only one with an even calendar, or no weekends."""
    if told:
        return ORDERS.index(told)
    read = ~np.isnat(options)
    best = np.flatnonzero(read.sum(axis=0) == read.sum(axis=0).max()).tolist()
    differs = read[:, best[0]] & (options[:, best] != options[:, best[:1]]).any(axis=1)
    if differs.any():
        unevenness = [_unevenness(options[read[:, order], order]) for order in best]
        even = [order for order, score in zip(best, unevenness, strict=True) if score < 5 * min(unevenness)]
        # A hole makes the true calendar uneven too, but leaves its dates in order.
        in_order = [order for order in best if not reversals(options[read[:, order], order])]
        best = even if set(even) & set(in_order) else sorted(even + in_order)
        best = [order for order in best if _on_weekdays(options[read[:, order], order])] or best
        example = int(differs.argmax())
        day_first_by_custom = re.fullmatch(r"\d+\.\d+\.\d{4}|\d+\W\D+\W\d+", texts[example])
        if len(best) > 1 and not (best[0] == 0 and day_first_by_custom):
            raise InputError(
                f"{place(example)}: {texts[example]!r} can be read {' or '.join(ORDERS[o] for o in best)}, and no "
                f"other date settles which. Add {' or '.join('@' + ORDERS[o] for o in best)} after the file's name."
            )
    return int(best[0])


def _unevenness(days: Stamps) -> float:
    gaps = np.abs(np.diff(np.unique(days)).view(np.int64))
    return float(gaps.max() / np.median(gaps)) if len(gaps) else 1.0


def _on_weekdays(days: Stamps) -> bool:
    """Days and months swapped scatter dates over the week, and eight or more then hardly all miss the weekend."""
    return len(np.unique(days)) >= 8 and bool(np.is_busday(days).all())


def _with_offsets(clock: Stamps, offsets: Floats, place: Place) -> pd.DatetimeIndex:
    """Offsets that change become the zone that explains them, so that each stamp keeps its own date and hour."""
    dated = ~np.isnat(clock)
    bare = np.isnan(offsets) & dated
    if bare.sum() == dated.sum() or (clock == clock.astype("datetime64[D]"))[dated].all():
        return pd.DatetimeIndex(clock)
    if bare.any():
        raise InputError(f"{place(int(bare.argmax()))}: this time has no offset, though others do. Give it one.")
    times = pd.DatetimeIndex(clock - _spans(offsets * 1e6), tz="UTC")
    if np.ptp(offsets[dated]) == 0:
        return times.tz_convert(timezone(timedelta(seconds=offsets[dated][0])))
    zoned = (times.tz_convert(zone) for zone in _MARKET_ZONES)
    return next((local for local in zoned if (wall_clock(local) == clock)[dated].all()), times)
