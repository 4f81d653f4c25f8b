"""The dates that one piece of text can mean."""

import re
from collections import Counter
from datetime import date
from functools import cache, lru_cache
from itertools import product
from typing import Literal
from unicodedata import category

from evofx.data.reader.headers import fold
from evofx.data.spec import ORDERS

Meanings = tuple[date | None, ...]
NO_DATE: Meanings = (None,) * len(ORDERS)

_MONTH_LANGUAGES = "id hu ro cs uk ru tr pl nb da sv nl it pt es fr de_AT de en"
_WIDTHS: tuple[Literal["wide", "abbreviated"], ...] = ("wide", "abbreviated")
_CONTEXTS: tuple[Literal["format", "stand-alone"], ...] = ("format", "stand-alone")  # Slavic names change in a date
_WEEKDAY_LANGUAGES = "nl it pt es fr de en"
_FILLERS = "t m d de del den of at st nd rd th er p r года \N{CYRILLIC SMALL LETTER GHE} \N{CYRILLIC SMALL LETTER ER}"
_IGNORED = set(fold(_FILLERS).split())
# Chinese, Japanese and Korean write year, month, day and weekday with these.
_EASTERN_FILLERS = "[年月日火水木金土曜년월일화수목금토요]|(?:星期|周)."
# The days in a numbered part of the year, by the words for it.
_PARTS = {
    **dict.fromkeys(("q", "qtr", "quarter", "quartal", "k", "kv", "кв", "trim"), 91),
    **dict.fromkeys(("s", "h"), 182),
    **dict.fromkeys(("w", "wk", "week", "kw"), 7),
}


def _abbreviations(name: str, shortest: int) -> set[str]:
    return {word[:length] for word in fold(name).split() for length in range(shortest, len(word) + 1)}


@cache
def _months() -> dict[str, int]:
    """Names and customary abbreviations, and any other start of a name that fits only one month."""
    from babel.dates import get_month_names

    forms = product(_MONTH_LANGUAGES.split(), _WIDTHS, _CONTEXTS)
    names = {
        fold(name): month
        for language, width, context in forms
        for month, name in get_month_names(width, context, language).items()
    }
    starts = {(start, month) for name, month in names.items() for start in _abbreviations(name, 3)}
    fitting = Counter(start for start, _ in starts)
    return {start: month for start, month in starts if fitting[start] == 1} | names


@cache
def _weekdays() -> set[str]:
    from babel.dates import get_day_names

    names = (
        name for language in _WEEKDAY_LANGUAGES.split() for name in get_day_names("wide", locale=language).values()
    )
    return {start for name in names for start in _abbreviations(name, 2)}


@lru_cache(maxsize=4096)
def meanings(text: str) -> Meanings:
    """The date under each of ORDERS, or None. A week, month, quarter or year stands for its first day."""
    # $1.2020 is no month of 2020.
    if len(text) > 48 or re.match(r"[#+]|\(\d+[.,]\d+\)", text) or any(c == "%" or category(c) == "Sc" for c in text):
        return NO_DATE
    if not re.search(r"\d\d", text):
        return NO_DATE
    numbers, words = _numbers_and_words(text)
    if not words:
        return _from_numbers(numbers)
    if (month := month_named(words[-1])) and all(word in _weekdays() for word in words[:-1]):
        found = _with_month(month, numbers)
        either_end = re.fullmatch(r"\d\d\W\D+\W\d\d", text.strip())
        return found, found, _with_month(month, numbers[::-1]) if either_end else found
    if len(words) == 1 and words[0] in _PARTS and len(numbers) == 2:
        return (_numbered_part(_PARTS[words[0]], numbers),) * len(ORDERS)
    return NO_DATE


def days_named(text: str) -> int:
    """Roughly how long a period the text names: 1 for a day, 30 for a month, 365 for a year."""
    numbers, words = _numbers_and_words(text)
    if words and words[0] in _PARTS:
        return _PARTS[words[0]]
    if len(numbers) == 1 and not words:
        return 365 if len(numbers[0]) == 4 else 1
    return 30 if len(numbers) + bool(words) == 2 else 1


def month_named(text: str) -> int | None:
    return _months().get(fold(text))


def _numbers_and_words(text: str) -> tuple[list[str], list[str]]:
    """Leaving out weekdays and fillers, and the end of an ISO interval."""
    text = re.sub(rf"{_EASTERN_FILLERS}|(?<=-\d\d)/\d{{4}}-\d\d-\d\d$", " ", text)
    tokens = re.findall(r"[0-9]+|[^\W\d]+", fold(text))
    numbers = [token for token in tokens if token.isascii() and token.isdigit()]
    if re.fullmatch(r"\d{4}\W?T[1-4]|T[1-4]\W?\d{4}|[1-4]T\W?\d{2,4}", text):
        return numbers, ["trim"]
    # "Mar" is March, unless the date is whole without it: then it is Tuesday.
    words = [token for token in tokens if token not in numbers and token not in _IGNORED]
    return numbers, [word for word in words if word not in _weekdays() or (len(numbers) < 3 and word in _months())]


def _from_numbers(numbers: list[str]) -> Meanings:
    match numbers:
        case [run] if len(run) == 8:
            found = _date(run[:4], run[4:6], run[6:])
            return (found,) * 3 if found else _from_numbers([run[:2], run[2:4], run[4:]])
        case [run] if len(run) == 6:
            # 200102 is February 2001 or 2 January 2020; only the whole column can tell.
            found = _date(run[:4], run[4:], 1) if run[:2] in ("19", "20") else None
            return None, found, _date(run[:2], run[2:4], run[4:])
        case [year] if len(year) == 4:
            return (_date(year, 1, 1),) * 3
        case [_, _]:
            month, year = sorted(numbers, key=len)
            return (_date(year, month, 1) if len(year) == 4 else None,) * 3
        case [year, month, day] if len(year) == 4:
            return (_date(year, month, day),) * 3
        case [first, second, third]:
            return _date(third, second, first), _date(third, first, second), _date(first, second, third)
    return NO_DATE


def _with_month(month: int, numbers: list[str]) -> date | None:
    if len(numbers) == 2:
        day, year = sorted(numbers, key=lambda number: len(number) == 4)
        return _date(year, month, day)
    return _date(numbers[0], month, 1) if len(numbers) == 1 else None


def _numbered_part(days: int, numbers: list[str]) -> date | None:
    count, year = sorted(numbers, key=len)
    if days > 7:
        return _date(year, days // 30 * (int(count) - 1) + 1, 1)
    try:
        return date.fromisocalendar(int(year), int(count), 1) if _date(year, 1, 1) and len(year) == 4 else None
    except (ValueError, OverflowError):
        return None


def _date(year: str, month: str | int, day: str | int) -> date | None:
    if len(year) not in (2, 4) or len(str(month)) > 2 or len(str(day)) > 2:
        return None
    full = int(year)
    if len(year) == 2:
        full += 2000 if 2000 + full <= date.today().year + 1 else 1900
    try:
        return date(full, int(month), int(day)) if 1700 <= full <= 2200 else None
    except ValueError:
        return None
