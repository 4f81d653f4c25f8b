"""The European Central Bank's euro reference rates: bundled, refreshable, and crossed into any pair.

Source: European Central Bank. `eurofxref-hist.zip` is the ECB's own file, unchanged.
"""

import io
import os
import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd

from evofx.data.download import MAX_DOWNLOAD_BYTES, ServiceError, fetch
from evofx.data.reading import Origin, Reading, counted
from evofx.errors import InputError
from evofx.files import cache_folder, replacing

ECB_URL = "https://www.ecb.europa.eu/stats/eurofxref/eurofxref-hist.zip"
_FILE = "eurofxref-hist.zip"


@dataclass(frozen=True)
class EcbUpdate:
    """The history now in the cache, and how many of its days are new."""

    path: Path
    last: date
    rows: int
    added: int

    def __str__(self) -> str:
        news = f"{counted(self.added, 'day')} more than before" if self.added else "as before"
        return f"The ECB history now has {self.rows:,} days up to {self.last}, {news}. It is kept in {self.path}."


def as_pair(text: str) -> tuple[str, str] | None:
    """Base and quote of a name spelled like a currency pair."""
    match = re.fullmatch(r"([A-Z]{3}) ?[-/_:]? ?([A-Z]{3})", text.strip().upper())
    return (match[1], match[2]) if match else None


def read_pair(base: str, quote: str) -> Reading:
    """Units of `quote` for one `base`, on the days when the ECB fixed both."""
    history, notes = _history((base, quote))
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
    body = fetch("the ECB", os.environ.get("EVOFX_ECB_URL", ECB_URL), "Try again later.")
    fresh, held = _parse(body), _history()[0]
    if fresh.index[-1] < held.index[-1] or fresh.count().sum() < 0.99 * held.count().sum():
        raise ServiceError(
            f"The ECB sent fewer rates, up to {fresh.index[-1].date()}, than are here already, up to "
            f"{held.index[-1].date()}. Nothing changed; try again later."
        )
    path = cache_folder() / _FILE
    with replacing(path) as stream:
        stream.write(body)
    return EcbUpdate(path, fresh.index[-1].date(), len(fresh), int((fresh.index > held.index[-1]).sum()))


def _history(currencies: tuple[str, ...] = ()) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The newer of the bundled and the downloaded history, and a note if the download is damaged."""
    path, bundled, notes = cache_folder() / _FILE, Path(__file__).with_name(_FILE).read_bytes(), []
    try:
        cached = _parse(path.read_bytes(), currencies)
        # The ECB lists its newest day first.
        if cached.index[-1] >= _parse(bundled, ("EUR",), days=1).index[-1]:
            return cached, ()
    except (FileNotFoundError, NotADirectoryError):
        pass
    except (OSError, ServiceError):
        notes.append(f"{path} is damaged, so the bundled history is used; `evofx data update` replaces it")
    return _parse(bundled, currencies), tuple(notes)


@lru_cache(maxsize=8)  # a notebook asks for the same few pairs again and again
def _parse(archive: bytes, currencies: tuple[str, ...] = (), days: int | None = None) -> pd.DataFrame:
    """Units per euro by date, oldest first. Reading only the currencies needed halves the time."""
    try:
        with ZipFile(io.BytesIO(archive)) as folder:
            (member,) = (each for each in folder.infolist() if each.file_size <= MAX_DOWNLOAD_BYTES)
            wanted = re.compile("|".join(("Date", "USD", *(currencies or ["[A-Z]{3}"]))))
            table = pd.read_csv(folder.open(member), usecols=lambda name: bool(wanted.fullmatch(name)), nrows=days)
        table.index = pd.to_datetime(table.pop("Date").to_numpy(), format="%Y-%m-%d")
        table = table.astype(float).assign(EUR=1.0).sort_index()
        sound = table["USD"].notna().any() and table.index.is_unique and not table.index.hasnans
    except Exception:  # zipfile, zlib and pandas each have several errors for damaged bytes
        sound = False
    if not sound or (table.to_numpy() <= 0).any():
        raise ServiceError(
            "The ECB sent a web page or a damaged file, not its rates. Nothing changed; try again later."
        )
    return table
