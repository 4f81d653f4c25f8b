"""The SERIES grammar: SOURCE[#NAME][@WHEN][=KIND]."""

import os
import re
from dataclasses import dataclass
from datetime import timedelta
from difflib import get_close_matches
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from evofx.errors import InputError, require_choice
from evofx.files import expanded

KINDS = ("return", "level", "change", "yoy")
ORDERS = ("day-first", "month-first", "year-first")
MARKS = {"decimal-point": (".", ","), "decimal-comma": (",", ".")}  # the decimal mark, then the thousands mark
_SHIFT_UNITS = {"min": "minutes", "h": "hours", "d": "days", "w": "weeks"}


@dataclass(frozen=True)
class Parts:
    """What the user said about a series besides its source; None where they said nothing."""

    name: str | None = None
    when: str | None = None
    kind: str | None = None

    def __post_init__(self) -> None:
        if self.kind is not None:
            require_choice("kind of series", self.kind, KINDS)

    def over(self, defaults: "Parts") -> "Parts":
        return Parts(self.name or defaults.name, self.when or defaults.when, self.kind or defaults.kind)

    def spec(self, source: str) -> str:
        marked = zip("#@=", (self.name, self.when, self.kind), strict=True)
        return source + "".join(mark + part for mark, part in marked if part)


@dataclass(frozen=True)
class When:
    """A parsed WHEN. `time` counts from midnight; `stamp` is "open" or "close". With `same`, an input is usable at the
    target's row with the same stamp.

    `order` and `mark` settle a file whose dates or numbers can be read in two ways.
    """

    time: timedelta | None = None
    zone: str | None = None
    stamp: str | None = None
    shift: timedelta | None = None
    order: str | None = None
    mark: str | None = None
    same: bool = False


def is_file(text: str) -> bool:
    return os.path.isfile(expanded(text))  # noqa: PTH113 - pathlib's raises for a very long name


def split_spec(text: str) -> tuple[str, Parts]:
    """The source and the other parts. A path that exists is never split, whatever signs it holds."""
    ends = [len(text), *reversed([sign.start() for sign in re.finditer("[#@=]", text)])]
    protected = next((end for end in ends if is_file(text[:end])), 0)
    rest, kind = text[protected:], None
    before, sign, word = rest.rpartition("=")
    if sign and word.strip().lower() in KINDS:
        rest, kind = before, word.strip().lower()
    rest, _, when = rest.rpartition("@") if "@" in rest else (rest, "", "")
    rest, _, name = rest.partition("#")
    if protected and rest.startswith("="):
        require_choice("kind of series", rest[1:], KINDS)
    return text[:protected] + rest, Parts(name.strip() or None, when.strip() or None, kind)


def parse_when(text: str | None) -> When:
    said: dict[str, Any] = {}
    for item in filter(None, re.split(r"[,\s]+", str(text or ""))):
        part, value = _when_item(item, str(text))
        if part in said:
            raise InputError(f"@{text} gives more than one {part}. Keep one.")
        said[part] = value
    return When(**said)


def _when_item(item: str, text: str) -> tuple[str, object]:
    word = item.lower()
    if clock := re.fullmatch(r"([01]?\d|2[0-3]|24(?=:00$)):([0-5]\d)(?::([0-5]\d))?", word):
        return "time", timedelta(hours=int(clock[1]), minutes=int(clock[2]), seconds=int(clock[3] or 0))
    if shift := re.fullmatch(r"([+-]\d{1,4})(min|h|d|w)", word):
        return "shift", timedelta(**{_SHIFT_UNITS[shift[2]]: int(shift[1])})
    for part, words in (("stamp", ("open", "close")), ("order", ORDERS), ("mark", MARKS)):
        if word in words:
            return part, word
    if word == "same":
        return "same", True
    if word == "ny+7":
        return "zone", "NY+7"
    # Not left to the hint below, which would offer Etc/GMT+2: that zone is two hours behind UTC.
    if offset := re.fullmatch(r"(?:utc|gmt)([+-])(0?\d|1[0-4])(?::?([0-5]\d))?", word):
        return "zone", f"UTC{offset[1]}{offset[2]:0>2}:{offset[3] or '00'}"
    if word in _zones():
        return "zone", _zones()[word]
    nearest = get_close_matches(word, _zones(), n=1, cutoff=0.7)
    hint = f" Did you mean {_zones()[nearest[0]]}?" if nearest else ""
    raise InputError(
        f"Cannot read {item!r} in @{text}.{hint} WHEN is a comma list of a time of day (16:00), a zone "
        "(America/New_York, UTC, UTC+2, NY+7), open or close, a shift (+45d, -1d, +2h, +30min, +1w), or same."
    )


@cache
def _zones() -> dict[str, str]:
    return {zone.lower(): zone for zone in available_timezones()}
