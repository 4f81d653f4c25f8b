"""Seeded random tables: quirks in combination read as a clean file does, and damage never crashes the reader."""

import csv
import io
import random
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from evofx.data import load
from evofx.errors import InputError

DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y.%m.%d", "%Y%m%d", "%d-%b-%y", "%b %d, %Y", "%m/%d/%y"]
CLOCKS = [" %H:%M", " %H:%M:%S", " %I:%M %p", " %H:%M:%S.000"]
HEADERS = [("Date", "Close", "Volume"), ("Datum", "Kurs", "Umsatz"), ("time", "EURUSD", "volume")]


def random_table(rng):
    """The file's bytes, and the series that it holds."""
    hourly = rng.random() < 0.4
    start = pd.Timestamp("2001-01-01") + pd.Timedelta(days=rng.randrange(8000))
    times = pd.date_range(start, periods=rng.randint(60, 90), freq="8h" if hourly else "B")
    level, places = rng.choice([(0.0061, 7), (1.1, 4), (110, 2), (13_000, 2)])
    prices = [round(level * rng.uniform(0.9, 1.1), places) for _ in times]
    pattern = rng.choice(DATES) + hourly * rng.choice(CLOCKS)
    marks = str.maketrans(",.", rng.choice([",.", ".,", " ,", "'."]))
    spelling = rng.choice(["{:.{}f}", "{:,.{}f}", "${:,.{}f}", "{:.{}f} €"])
    cells = [spelling.format(price, places).translate(marks) for price in prices]
    missing = rng.sample(range(len(times)), rng.randint(0, 3))
    for row in missing:
        cells[row] = rng.choice(["", "N/A", ".", "null", "#N/A"])
    body = [[time.strftime(pattern), cell, rng.randrange(9000)] for time, cell in zip(times, cells, strict=True)]
    order = rng.sample(range(3), 3)
    rows = [[row[column] for column in order] for row in [rng.choice(HEADERS), *body[:: rng.choice([1, -1])]]]
    rows.insert(rng.randrange(len(rows)), [])
    title = rng.choice([[], [["Exchange rates, daily"], []], [["Exported", "2024-05-01"], ["Rows", "90"]]])
    text, quoting = io.StringIO(), rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=rng.choice(",;\t|"), quoting=quoting, lineterminator=rng.choice(["\n", "\r\n"]))
    writer.writerows(title + rows + rng.choice([[], [[], ["Source: the bank"]]]))
    content = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return content, pd.Series(prices, times).drop(times[missing])


@pytest.mark.parametrize("seed", range(100))
def test_quirks_in_combination(file, seed):
    content, expected = random_table(random.Random(seed))
    series = load(file(content))
    assert series.times.tolist() == expected.index.tolist()
    assert series.values.tolist() == expected.tolist()


@pytest.mark.parametrize("seed", range(100))
def test_damage_gives_a_sound_series_or_a_message(file, seed):
    rng = random.Random(seed)
    content = bytearray(random_table(rng)[0][: rng.choice([40, 200, 10_000])])
    for _ in range(rng.randint(1, 6)):
        at = rng.randrange(len(content) + 1)
        content[at : at + rng.randint(0, 3)] = rng.choices(b'09-+:.,;/"e \n\t\xff', k=rng.randint(0, 3))
    with suppress(InputError):
        series = load(file(bytes(content)))
        assert series.times.is_monotonic_increasing
        assert series.times.is_unique
        assert (np.isfinite(series.values) & (series.values > 0)).all()
