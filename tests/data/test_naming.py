"""The SERIES grammar, the bundled ECB pairs, and the command that shows them."""

import json
import subprocess
import sys

import numpy as np
import pytest

from evofx.data import align, ecb_currencies, load
from evofx.data.spec import Parts, split_spec
from evofx.errors import InputError

CSV = "date,USD,JPY\n2020-01-13,1.1,120.5\n2020-01-14,1.2,121.5\n"


@pytest.mark.parametrize(
    ("text", "source", "parts"),
    [
        ("yahoo:EURUSD=X", "yahoo:EURUSD=X", Parts()),
        ("yahoo:EURUSD=X#Open@+1d=Level", "yahoo:EURUSD=X", Parts("Open", "+1d", "level")),
        ("spx.csv@16:00,America/New_York", "spx.csv", Parts(when="16:00,America/New_York")),
    ],
)
def test_parts(text, source, parts):
    assert split_spec(text) == (source, parts)


def test_a_path_that_exists_is_never_split(file):
    series = load(file(CSV, "a#b@c=level") + "#JPY@16:00 utc")
    assert (series.kind, series.values.tolist()) == ("return", [120.5, 121.5])
    assert "16:00 UTC" in load(series.spec).description


def test_keywords_supply_only_what_is_left_out(file):
    for source in (file(CSV) + "#USD=change", load(file(CSV) + "#USD=change")):
        assert load(source, when="+1d", kind="level").given == Parts("USD", "+1d", "change")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("EURUSD@America/NewYork", "Did you mean America/New_York"),
        ("EURUSD@25:00", "Cannot read '25:00'"),
        ("EURUSD@open,close", "more than one"),
        ("EURUSD#2", "nothing to pick"),
        ("EURXYZ", "no rate for XYZ.*USD"),
        ("USDUSD", "one currency twice"),
        ("ROLBRL", "never fixed"),
        ("missing.csv", "no file 'missing.csv'"),
        ("fred:../x", "names no series"),
    ],
)
def test_slips(text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_pairs_inverses_and_crosses():
    # The ECB's rates of 4 January 1999: 1.1789 dollars, 133.73 yen and 0.7111 pounds to the euro.
    firsts = {"EURUSD": 1.1789, "usd-eur": 1 / 1.1789, "GBP/JPY": 133.73 / 0.7111}
    assert {pair: load(pair).values[0] for pair in firsts} == firsts


def test_every_currency_loads_and_pegs_are_flagged():
    panels = {currency: align(load("EUR" + currency)) for currency in ecb_currencies(live=False)}
    assert len(panels) == 41
    assert {currency for currency, panel in panels.items() if panel.pegged} == {"BGN", "CYP", "DKK", "EEK"}
    assert align(load("USDHKD")).pegged
    # The nine years without a krona rate are no step, and old and new lira and leu are never joined.
    assert np.isnan(panels["ISK"].returns).sum() == 2
    assert max(np.nanmax(np.abs(panel.returns)) for panel in panels.values()) < 0.6
    for dead in set(panels) - set(ecb_currencies()):
        assert "already past" in panels[dead].warnings[-1]


def test_the_next_fixing_skips_easter():
    panel = align(load("EURUSD"), end="2024-03-28")
    assert panel.label(panel.time_after(1)) == "2024-04-02"


def run(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False)


def test_show_prints_json_and_needs_no_heavy_library():
    done = run("-X", "importtime", "-m", "evofx", "data", "show", "EURUSD", "--json")
    assert json.loads(done.stdout)["first"] == {"time": "1999-01-04", "value": 1.1789}
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported & {"pandas", "numba", "scipy", "httpx", "chardet"} == {"pandas"}


def test_a_bad_file_exits_with_status_2(file):
    done = run("-m", "evofx", "data", "show", file("date,close\n2020-01-13,0\n"), "--json")
    assert (done.returncode, done.stdout) == (2, "")
    assert "prices.csv, line 2: the value 0" in done.stderr
