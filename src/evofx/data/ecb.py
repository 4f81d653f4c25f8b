"""The European Central Bank's euro reference rates: bundled, refreshable, and crossed into any pair.

Source: European Central Bank. `eurofxref-hist.zip` is the ECB's own file, unchanged.
"""

import io
import os
import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd

from evofx.data.download import ServiceError, cache_folder, fetch
from evofx.data.reading import Origin, Reading
from evofx.errors import InputError
from evofx.files import replacing

ECB_URL = "https://www.ecb.europa.eu/stats/eurofxref/eurofxref-hist.zip"
_FILE = "eurofxref-hist.zip"


@dataclass(frozen=True)
class EcbUpdate:
    path: Path
    last: date
    rows: int


def as_pair(text: str) -> tuple[str, str] | None:
    """Base and quote of a name spelled like a currency pair."""
    match = re.fullmatch(r"([A-Z]{3}) ?[-/_:]? ?([A-Z]{3})", text.strip().upper())
    return (match[1], match[2]) if match else None


def read_pair(base: str, quote: str) -> Reading:
    """Units of `quote` for one `base`, on the days when the ECB fixed both."""
    history, notes = _history()
    for currency in (base, quote):
        if currency not in history:
            raise InputError(
                f"{base}{quote} is not a file, and the ECB has no rate for {currency}. "
                f"Its currencies are {', '.join(ecb_currencies(live=False))} and EUR."
            )
    if base == quote:
        raise InputError(f"{base}{quote} names one currency twice. Give two, such as EURUSD.")
    rates = (history[quote] / history[base]).dropna()
    if rates.empty:
        raise InputError(f"The ECB never fixed {base} and {quote} on the same day. Choose another pair.")
    crossed = "" if "EUR" in (base, quote) else ", crossed through the euro"
    return Reading(
        name=base + quote,
        times=pd.DatetimeIndex(rates.index),
        values=rates.to_numpy(dtype=float, copy=True),
        rows=np.arange(1, len(rates) + 1),
        origin=Origin(base + quote, "row"),
        column=f"{quote} per {base}, from the European Central Bank's reference rates{crossed}",
        ecb=True,
        refreshable=rates.index[-1] == history.index[-1],
        notes=notes,
    )


def ecb_currencies(live: bool = True) -> list[str]:
    """The currencies that the ECB quotes against the euro; with `live`, only those it still does."""
    rates = _history()[0].drop(columns="EUR")
    return sorted((rates.tail(1) if live else rates).dropna(axis="columns", how="all").columns)


def update_ecb() -> EcbUpdate:
    """Download the full history into the cache. Anything less than what is here already leaves the cache alone."""
    body = fetch("The ECB", os.environ.get("EVOFX_ECB_URL", ECB_URL), "Try again later.")
    fresh, held = _parse(body), _history()[0]
    if fresh is None:
        raise ServiceError(
            "The ECB sent a web page or a damaged file, not its rates. Nothing changed; try again later."
        )
    if fresh.index[-1] < held.index[-1] or len(fresh) < 0.99 * len(held):
        raise ServiceError(
            f"The ECB sent {len(fresh):,} days up to {fresh.index[-1].date()}, less than the {len(held):,} days up to "
            f"{held.index[-1].date()} that are here. Nothing changed; try again later."
        )
    path = cache_folder() / _FILE
    with replacing(path) as stream:
        stream.write(body)
    return EcbUpdate(path, fresh.index[-1].date(), len(fresh))


def _history() -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The newer of the bundled and the downloaded history, and a note if the download is damaged."""
    bundled = _parse(files("evofx.data").joinpath(_FILE).read_bytes())
    if bundled is None:
        raise RuntimeError("The bundled ECB history is damaged; reinstall evofx.")
    path = cache_folder() / _FILE
    try:
        cached = _parse(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return bundled, ()
    except OSError:
        cached = None
    if cached is None:
        return bundled, (f"{path} is damaged, so the bundled history is used; `evofx data update` replaces it",)
    return (cached if cached.index[-1] >= bundled.index[-1] else bundled), ()


@lru_cache(maxsize=2)
def _parse(archive: bytes) -> pd.DataFrame | None:
    """Units per euro by date, oldest first, or None if these bytes are not the ECB's history."""
    try:
        table = pd.read_csv(io.BytesIO(archive), compression="zip", index_col="Date")
        table = table.filter(regex="^[A-Z]{3}$").astype(float).assign(EUR=1.0)
        table.index = pd.to_datetime(table.index, format="%Y-%m-%d")
    except Exception:  # zipfile, zlib and pandas each have several errors for damaged bytes
        return None
    sound = len(table) and "USD" in table and table.index.is_unique and not (table <= 0).any(axis=None)
    return table.sort_index() if sound else None
