"""Dates and times as people write them."""

import re

import pandas as pd

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# Not where it is part of a longer name, such as a file's.
_STAMP = re.compile(
    r"(?<![\w/.`-])(\d{4})-(0[1-9]|1[0-2])-(\d\d)"
    r"(?:[T ](\d\d:\d\d)(?::00(?!\.\d)|(:\d\d)(?:\.\d+)?)?([+-]\d\d:\d\d)?)?(?![\w/`-]|\.\w)"
)


def readable(text: str) -> str:
    """With each ISO stamp rewritten, so that 2024-03-05T13:00:00+00:00 reads 5 Mar 2024, 13:00 UTC."""
    return _STAMP.sub(_rewritten, text)


def day(time: str | pd.Timestamp) -> str:
    """The date alone, on the time's own clock."""
    return readable(pd.Timestamp(time).date().isoformat())


def _rewritten(stamp: re.Match[str]) -> str:
    year, month, date, clock, seconds, offset = stamp.groups("")
    zone = f" UTC{offset}".removesuffix("+00:00") if offset else ""
    return f"{int(date)} {_MONTHS[int(month) - 1]} {year}" + (f", {clock}{seconds}{zone}" if clock else "")
