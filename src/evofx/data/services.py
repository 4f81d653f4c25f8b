"""Series from FRED and Yahoo Finance, kept in the cache for an hour and for when the service is out of reach."""

import os
import re
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from urllib.parse import quote

from evofx.data import download
from evofx.data.download import ServiceError, fetch
from evofx.data.reader.extraction import read_table
from evofx.data.reader.formats import open_bytes
from evofx.data.reader.sheets import read_one
from evofx.data.reading import Origin, Reading
from evofx.data.spec import When
from evofx.errors import InputError
from evofx.files import cache_folder, replacing

FRED_URL = "https://fred.stlouisfed.org/graph/fredgraph.csv"
FRESH_SECONDS = 3600


def read_service(service: str, symbol: str, name: str | None) -> Reading:
    """Only an answer that reads as a series reaches the cache, and a damaged copy there is as good as none."""
    source = f"{service}:{symbol}"
    if not re.fullmatch(r"[\w^=.&-]{1,64}", symbol, re.ASCII):
        raise InputError(f"{source} names no series. Write it like fred:DEXUSEU or yahoo:^GDAXI.")
    path = cache_folder() / service / f"{quote(symbol, safe='')}.csv"

    def read(body: bytes, name: str | None) -> Reading:
        sheets = open_bytes(body, Origin(source))
        return read_one(sheets, source, name, lambda table, name: read_table(table, symbol, name, When()))

    kept, saved = None, 0.0
    with suppress(OSError, InputError):
        saved, body = path.stat().st_mtime, path.read_bytes()
        read(body, None)
        kept = body
    if kept and 0 <= time.time() - saved < FRESH_SECONDS:
        return read(kept, name)
    try:
        body = SERVICES[service](symbol)
        try:
            read(body, None)
        except InputError:
            raise ServiceError(
                f"{source} came back as a web page or with no data. Check the name, or try again later."
            ) from None
    except ServiceError as error:
        if not kept:
            raise
        age = f"{datetime.fromtimestamp(saved):%Y-%m-%d %H:%M}"
        return read(kept, name).noting(f"the copy downloaded on {age} is used. {str(error).rstrip('.')}")
    reading = read(body, name)
    try:
        with replacing(path) as stream:
            stream.write(body)
    except InputError:
        return reading.noting(f"no copy was kept, since {path.parent} cannot be written; EVOFX_CACHE_DIR moves it")
    return reading


def _from_fred(symbol: str) -> bytes:
    url = os.environ.get("EVOFX_FRED_URL", FRED_URL)
    return fetch("FRED", url, f"Check that {symbol} is a FRED series.", {"id": symbol})


def _from_yahoo(symbol: str) -> bytes:
    try:
        import yfinance
    except ImportError:
        raise InputError("yahoo: needs the yfinance package. Install it with: pip install '.[yahoo]'") from None
    for _ in download.attempts():
        try:
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                # Later dividends would rewrite adjusted prices, so take them as they were quoted.
                bars = yfinance.Ticker(symbol).history(
                    period="max", auto_adjust=False, actions=False, timeout=download.SILENCE_SECONDS, raise_errors=True
                )
        except yfinance.exceptions.YFRateLimitError:
            raise ServiceError("Yahoo is limiting your requests. Try again in a few minutes.") from None
        except yfinance.exceptions.YFTickerMissingError:
            # yfinance raises this too when it cannot connect to look up the symbol's time zone.
            raise ServiceError(f"Yahoo gave no prices for {symbol}. Check the symbol and the connection.") from None
        except Exception as error:  # its HTTP client, and so its errors, change between versions
            problem = error
        else:
            return str(bars.to_csv(date_format="%Y-%m-%d")).encode()
    raise ServiceError(f"Cannot reach Yahoo: you seem to be offline ({problem}). Check the connection.")


SERVICES: dict[str, Callable[[str], bytes]] = {"fred": _from_fred, "yahoo": _from_yahoo}
