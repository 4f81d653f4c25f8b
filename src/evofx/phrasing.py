"""Messages are written for the command. This puts them in keywords for those who call from Python."""

import os
import re

COMMAND_MARK = "EVOFX_COMMAND"  # in the environment, so that the command's worker processes speak as it does
_KEYWORDS = {"from": "start", "to": "end", "with": "inputs", "model": "models", "as": "units", "out": "save"}
_CHOICES = "returns?|mean5|volatility|prices|percent|positions|pnl|equity|profit"
_ADVICE = r"(?:(?<=such as )|(?<=as in )|(?<=[Aa]dd )|(?<= or )|(?<=; ))"  # a user's own text is left alone
_PHRASES = {
    r"`evofx data update`": "`evofx.update_ecb()`",
    r"`evofx train --resume`": "`evofx.train(..., resume=True)`",
    r"`evofx (\w+)[^`]*`": r"`evofx.\1`",
    r"--rates BASE QUOTE": "rates=(base, quote)",
}
# A file's name takes these parts in Python too, but a pandas object needs keywords.
_FILE = r"(?i)\w\.(csv|tsv|txt|xls[xmb]?|ods|parquet|json|html?|gz|zip)\b"
_PARTS = {
    r" (to|after) the (file's )?name\b": "",
    r"(?<= )#NAME\b": "`name`",
    r"(?<= )@WHEN\b": "`when`",
    _ADVICE + r"@([\w+][\w:/+,-]*\w)": r'load(..., when="\1")',
    _ADVICE + r"#(\w+)": r'load(..., name="\1")',
    _ADVICE + r"=(return|level|change|yoy)\b": r'load(..., kind="\1")',
}


def phrased(message: str) -> str:
    if COMMAND_MARK in os.environ:
        return message
    for pattern, words in (_PHRASES if re.search(_FILE, message) else _PHRASES | _PARTS).items():
        message = re.sub(pattern, words, message)
    return re.sub(rf"(?<![^\s(])--([a-z]+(?:-[a-z]+)?)(?: ({_CHOICES})\b| (\d+(?:\.\d+)?)\b)?", _keyword, message)


def _keyword(found: re.Match[str]) -> str:
    flag, word, number = found.groups()
    keyword = _KEYWORDS.get(flag, flag.replace("-", "_"))
    return f'{keyword}="{word}"' if word else f"{keyword}={number}" if number else f"`{keyword}`"
