"""The command line that repeats a call. What only Python can give stands in it as <its type>."""

import os
import shlex
from collections.abc import Mapping
from typing import Any

from evofx.data import Series
from evofx.data.spec import Parts
from evofx.options import OPTIONS, SETTINGS, flag


def series_word(series: object, given: Mapping[str, Any]) -> str:
    return Parts(given.get("name"), given.get("when"), given.get("kind")).spec(_word(series))


def command_line(*arguments: object, given: Mapping[str, Any]) -> str:
    """`given` are the options that were given."""
    words = ["evofx", *arguments]
    for key in ("inputs", "models"):
        words += [word for each in given.get(key, ()) for word in (flag(key), each)]
    if rates := given.get("rates"):
        words += [flag("rates"), *rates]
    for key in SETTINGS:
        if (value := given.get(key, OPTIONS[key].default)) != OPTIONS[key].default:
            words += [flag(key)] if value is True else [flag(key), value]
    return shlex.join(map(_word, words))


def _word(value: object) -> str:
    if isinstance(value, Series) and value.spec:
        return value.spec
    return str(value) if isinstance(value, str | int | float | os.PathLike) else f"<{type(value).__name__}>"
