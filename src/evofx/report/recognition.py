"""Tells evofx's files by their content, in a folder that has no manifest, such as one from the first release."""

import csv
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from evofx.report.exports import json_text

_RESULT_KEYS = (
    {"series", "target", "verdict"},
    {"steps", "blow_up", "facts", "groups", "scenario"},  # a simulation
)
_HEADERS = {
    "forecasts.csv": r"origin,time,actual,.+",
    "backtest.csv": r"origin,time,price,return,.+ equity",
    "contributions.csv": r"model,origin,part,contribution",
    "screen.csv": r"series,test_steps,best,.+,error",
    "prices.csv": r"date,price,fundamental",
}
_LARGEST_RESULT = 2**26
_SECONDS_TO_SAVE = 10


def recognised_files(folder: Path) -> list[str]:
    """Nothing counts without evofx's result.json, and no table whose shape or date shows that it was edited."""
    result = _result(folder / "result.json")
    if result is None:
        return []
    names = ["result.json", *(["report.html"] if is_report(folder / "report.html") else [])]
    saved_by = max((folder / name).stat().st_mtime for name in names) + _SECONDS_TO_SAVE
    tables = (name for name in _HEADERS if _is_table(folder / name, result))
    return [*names, *(name for name in tables if (folder / name).stat().st_mtime <= saved_by)]


def is_report(path: Path) -> bool:
    with suppress(OSError):
        page = path.read_bytes() if path.is_file() else b""
        return b'<div class="brand">evofx</div>' in page and page.rstrip().endswith(b"</script>\n</body>\n</html>")
    return False


def _result(path: Path) -> dict[str, Any] | None:
    with suppress(OSError, ValueError, RecursionError):
        if path.is_file() and path.stat().st_size < _LARGEST_RESULT:
            result = json.loads(text := path.read_bytes().decode())
            known = isinstance(result, dict) and any(keys <= result.keys() for keys in _RESULT_KEYS)
            if known and text == f"{json_text(result)}\n":
                return dict(result)
    return None


def _is_table(path: Path, result: dict[str, Any]) -> bool:
    with suppress(OSError, ValueError, KeyError, csv.Error):
        if not path.is_file():
            return False
        with path.open(encoding="utf-8", newline="") as stream:
            if stream.readline().endswith("\r\n"):  # saved again by a spreadsheet
                return False
            stream.seek(0)
            rows = csv.reader(stream)
            header = next(rows, [])
            if not re.fullmatch(_HEADERS[path.name], ",".join(header), re.DOTALL):
                return False
            widths = [len(row) for row in rows]
        return set(widths) <= {len(header)} and _agrees(path.name, header, len(widths), result)
    return False


def _agrees(name: str, header: list[str], rows: int, result: dict[str, Any]) -> bool:
    """A table that the result says nothing of was left by a still earlier run."""
    if name == "forecasts.csv" and "test_steps" in result:
        return bool(rows == result["test_steps"] and len(set(header[3:]) - {"low", "high"}) == len(result["models"]))
    if name == "backtest.csv" and result.get("buy_and_hold"):
        return bool(rows == result["test_steps"])
    if name == "screen.csv" and isinstance(result.get("series"), list):
        return rows == len(result["series"])
    return name != "prices.csv" or rows == result.get("steps")
