"""The dates that one piece of text can mean."""

import re
from datetime import date
from functools import lru_cache
from unicodedata import category

from evofx.data.reader.headers import fold
from evofx.data.spec import ORDERS

Meanings = tuple[date | None, ...]
NO_DATE: Meanings = (None,) * len(ORDERS)

_MONTH_NAMES = (
    "january januar jänner janvier enero janeiro gennaio januari styczeń stycznia ocak январь января "
    "leden ledna ianuarie січня",
    "february februar février febrero fevereiro febbraio februari luty lutego şubat февраль февраля "
    "únor února februarie лютого",
    "march märz mrz mars marzo março maart mrt maret marzec marca mart март марта březen března martie március березня",
    "april avril abril aprile kwiecień kwietnia nisan апрель апреля duben dubna aprilie április квітня",
    "may mai mayo maio maggio mei maj maja mayis май мая květen května május травня",
    "june juni juin junio junho giugno czerwiec czerwca haziran июнь июня červen června iunie június червня",
    "july juli juillet julio julho luglio lipiec lipca temmuz июль июля červenec července iulie július липня",
    "august août agosto augustus augusti agustus sierpień sierpnia ağustos август августа srpen srpna augusztus серпня",
    "september septembre septiembre setembro settembre wrzesień września eylül сентябрь сентября "
    "září septembrie szeptember вересня",
    "october oktober octobre octubre outubro ottobre październik października ekim октябрь октября "
    "říjen října octombrie жовтня",
    "november novembre noviembre novembro listopad listopada kasim ноябрь ноября listopadu noiembrie листопада",
    "december dezember décembre diciembre dezembro dicembre desember grudzień grudnia aralik декабрь декабря "
    "prosinec prosince decembrie грудня",
)
_WEEKDAYS = (
    "monday tuesday wednesday thursday friday saturday sunday montag dienstag mittwoch donnerstag freitag samstag "
    "sonntag lundi mardi mercredi jeudi vendredi samedi dimanche lunes martes miércoles jueves viernes sábado domingo "
    "lunedì martedì mercoledì giovedì venerdì sabato domenica segunda terça quarta quinta sexta feira "
    "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag"
)
_FILLERS = "t m d de del den of at st nd rd th er p r года \N{CYRILLIC SMALL LETTER GHE} \N{CYRILLIC SMALL LETTER ER}"
# Chinese, Japanese and Korean write year, month, day and weekday with these.
_EASTERN_FILLERS = "[年月日火水木金土曜년월일화수목금토요]|(?:星期|周)."
# The days in a numbered part of the year, by the words for it.
_PARTS = {
    **dict.fromkeys(("q", "qtr", "quarter", "quartal", "k", "kv", "кв", "trim"), 91),
    **dict.fromkeys(("s", "h"), 182),
    **dict.fromkeys(("w", "wk", "week", "kw"), 7),
}


def _abbreviations(names: str, shortest: int) -> set[str]:
    return {name[:length] for name in fold(names).split() for length in range(shortest, len(name) + 1)}


_MONTHS = {short: month for month, names in enumerate(_MONTH_NAMES, 1) for short in _abbreviations(names, 3)}
_MONTHS |= {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in fold(names).split()}
del _MONTHS["jui"], _MONTHS["cer"]  # June or July
_IGNORED = _abbreviations(_WEEKDAYS, 2) | set(fold(_FILLERS).split())


@lru_cache(maxsize=4096)
def meanings(text: str) -> Meanings:
    """The date under each of ORDERS, or None. A week, month, quarter or year stands for its first day."""
    # $1.2020 is no month of 2020.
    if len(text) > 48 or re.match(r"[#+]|\(\d+[.,]\d+\)", text) or any(c == "%" or category(c) == "Sc" for c in text):
        return NO_DATE
    numbers, words = _numbers_and_words(text)
    if not words:
        return _from_numbers(numbers)
    if words[-1] in _MONTHS and all(word in _IGNORED for word in words[:-1]):
        found = _with_month(_MONTHS[words[-1]], numbers)
        either_end = re.fullmatch(r"\d\d\W\D+\W\d\d", text.strip())
        return found, found, _with_month(_MONTHS[words[-1]], numbers[::-1]) if either_end else found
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
    return _MONTHS.get(fold(text))


def _numbers_and_words(text: str) -> tuple[list[str], list[str]]:
    """Leaving out weekdays and fillers, and the end of an ISO interval."""
    text = re.sub(rf"{_EASTERN_FILLERS}|(?<=-\d\d)/\d{{4}}-\d\d-\d\d$", " ", text)
    tokens = re.findall(r"[0-9]+|[^\W\d]+", fold(text))
    numbers = [token for token in tokens if token.isascii() and token.isdigit()]
    if re.fullmatch(r"\d{4}\W?T[1-4]|T[1-4]\W?\d{4}|[1-4]T\W?\d{2,4}", text):
        return numbers, ["trim"]
    # "Mar" is March, unless the date is whole without it: then it is Tuesday.
    months = _MONTHS if len(numbers) < 3 else {}
    return numbers, [token for token in tokens if token not in numbers and (token in months or token not in _IGNORED)]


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
