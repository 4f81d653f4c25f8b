"""From a shipped name, a TOML file or a dictionary to a checked scenario."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from reprlib import repr as brief
from typing import Any

import chardet
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from evofx.errors import InputError
from evofx.files import expanded
from evofx.market.scenario import Forecasters, Scenario

SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("scenarios").glob("*.toml"))}
MOST_BYTES = 100_000
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16"]
_EXPECTED = {"model_type": "Should be a table", "list_type": "Should be a list of tables, each headed [[forecasters]]"}

ScenarioLike = str | os.PathLike[str] | Mapping[str, Any] | Scenario


def read_scenario(source: ScenarioLike, forecasters: Sequence[object] = (), **changes: int | None) -> Scenario:
    """`forecasters` join the scenario's own, and `changes` that are not None replace its fields."""
    fields = dict(source) if isinstance(source, Mapping | Scenario) else _read_file(source)
    fields |= {key: value for key, value in changes.items() if value is not None}
    if isinstance(own := fields.get("forecasters", []), list | tuple):
        added = [each if isinstance(each, dict | Forecasters) else {"model": each} for each in forecasters]
        fields["forecasters"] = [*own, *added]
    try:
        return Scenario.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"Bad scenario. {' '.join(map(_fault, error.errors()[:3]))}") from error


def _read_file(source: object) -> dict[str, Any]:
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A scenario is a shipped name, a TOML file or a dictionary, not {brief(source)}.")
    path = expanded(source)
    try:
        with (path if path.is_file() else SHIPPED.get(str(source), path)).open("rb") as stream:
            content = stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"Cannot read the scenario {source}: {error.strerror}. Give a TOML file, or one of: {', '.join(SHIPPED)}."
        ) from error
    if len(content) > MOST_BYTES:
        raise InputError(f"{source} is over {MOST_BYTES:,} bytes, too large to be a scenario. Give a TOML file.")
    encoding = chardet.detect(content, include_encodings=_ENCODINGS, no_match_encoding=None)["encoding"]
    if encoding is None:
        raise InputError(f"{source} is not UTF-8 text. Give a TOML file, saved as UTF-8.")
    text = content.decode(encoding, errors="replace")
    try:
        return {"name": path.stem[:80]} | tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not valid TOML: {error}.{_line_at_fault(text, error)}") from error


def _line_at_fault(text: str, error: Exception) -> str:
    lines, place = text.split("\n"), re.search(r"at line (\d+)|at end of document", str(error))
    if not place:
        return ""
    line = lines[int(place[1] or 0) - 1].strip()[:80]
    return f' The line is `{line}`. Set each field once, in the manner of: steps = 7_000, pace = 0.5, model = "rbf".'


def _fault(error: ErrorDetails) -> str:
    """Groups are counted from 1, as a reader of the file would."""
    field = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in error["loc"])[1:]
    if error["type"] == "value_error":
        text = str(error["ctx"]["error"])
    elif error["type"] == "missing":
        text = "This field is required."
    else:
        expected = _EXPECTED.get(error["type"], error["msg"].replace("Input should", "Should"))
        text = f"{expected}, not {brief(error['input'])}."
    return f"{field}: {text}" if field else text
