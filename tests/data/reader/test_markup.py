"""Tables in web pages and JSON documents."""

import json

import pandas as pd
import pytest

from evofx.data import load
from evofx.errors import InputError

PRICES = {"2020-01-13": 1.1, "2020-01-14": 1.25, "2020-01-15": 1.2}
SECONDS = {int(pd.Timestamp(day).timestamp()): price for day, price in PRICES.items()}
CELLS = "".join(f"<tr><td>{day[-2:]}.01.2020<td>{str(price).replace('.', ',')}" for day, price in PRICES.items())
MENU = "<table><tr><td>Home<tr><td>Rates<tr><td>Contact</table>"
DOCUMENTS = {
    "records": [{"date": day, "volume": 7, "close": price} for day, price in PRICES.items()],
    "dates as keys": PRICES,
    "bars by date": {
        "Meta": {"1. Symbol": "X"},
        "Daily": {d: {"1. open": "9", "4. close": str(p)} for d, p in PRICES.items()},
    },
    "nested records": {"candles": [{"time": day, "ok": True, "mid": {"o": 9, "c": p}} for day, p in PRICES.items()]},
    "pairs": {"errors": [], "data": [[1000 * second, price] for second, price in SECONDS.items()]},
    "parallel lists": {
        "result": [{"timestamp": list(SECONDS), "quote": [{"close": list(PRICES.values()), "open": [9, 9, 9]}]}]
    },
    "columns by date": {"open": dict.fromkeys(SECONDS, 9), "close": SECONDS},
    "columns by row": {"date": dict(enumerate(PRICES)), "rate": dict(enumerate(PRICES.values()))},
}
TEXTS = {name: json.dumps(document, indent=1) for name, document in DOCUMENTS.items()} | {
    "a record a line": "".join(json.dumps(record) + "\n" for record in DOCUMENTS["records"]),
    "a bare table": f"<table><tr><td>Date<td>USD{CELLS}</table>",
    "a page": f"<!DOCTYPE html><body>{MENU}<table><thead><tr><th>Datum<th>Kurs</thead><tbody>{CELLS}</table>",
}


@pytest.mark.parametrize("layout", TEXTS)
def test_layouts_give_the_same_series(file, layout):
    series = load(file(TEXTS[layout]))
    assert dict(zip(map(series.label, series.times), series.values, strict=True)) == PRICES


def test_a_pages_headers_name_its_columns(file):
    page = pd.DataFrame({"GBP": 0.8, "USD": PRICES}).to_html()
    assert load(file(page) + "#USD").values.tolist() == list(PRICES.values())


def test_a_pages_numbers_are_read_as_written(file):
    rows = "".join(f"<tr><td>{day}<td>13.840<td>0,5" for day in PRICES)
    assert load(file(f"<table><tr><th>Datum<th>Kurs<th>Änderung %{rows}</table>")).values[0] == 13840


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"<html><h1>Forbidden</h1>{MENU}<table><tr><td>2020-01-13<td>403</table>", "a web page with no table"),
        ('{"error": "Too many requests", "codes": [429, 430]}', "JSON with no table"),
        (TEXTS["records"][:-9], "damaged, cut short"),
        (TEXTS["a bare table"][:-9], "cut short"),
        (json.dumps({"USD": PRICES, "JPY": PRICES}), "2 columns"),
        (json.dumps({"USD": PRICES, "JPY": PRICES | {"2020-01-16": 1.3}}), "2 tables"),
    ],
)
def test_refusals(file, text, message):
    with pytest.raises(InputError, match=message):
        load(file(text))
