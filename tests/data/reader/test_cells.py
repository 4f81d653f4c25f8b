"""Spellings of dates and numbers."""

import time

import pandas as pd
import pytest

from evofx.data import load
from evofx.errors import InputError


@pytest.fixture
def stamps(file):
    def read(cells, when=None, header="Date"):
        series = load(file(f"{header}\tRate\n" + "".join(f"{cell}\t1.5\n" for cell in cells)), when=when)
        return [series.label(time) for time in series.times]

    return read


@pytest.fixture
def numbers(file):
    def read(cells, when=None, separator="\t"):
        lines = [f"2020-01-{day}{separator}{cell}\n" for day, cell in enumerate(cells, 13)]
        return load(file(f"Date{separator}Rate\n" + "".join(lines)), when=when, kind="level").values.tolist()

    return read


@pytest.mark.parametrize(
    ("cell", "meaning"),
    [
        *((cell, "2020-03-01") for cell in ("2020-03", "2020M03", "2020M3", "03/2020", "Mar 2020", "Mar-20")),
        *((cell, "2020-03-01") for cell in ("2020 MAR", "März 2020", "2020年3月", "marzo de 2020")),
        *((cell, "2020-04-01") for cell in ("2020-Q2", "2020Q2", "Q2 2020", "2Q20", "2020T2")),
        *((cell, "2020-07-01") for cell in ("2020:Q3", "3. Quartal 2020", "3T20", "2020-S2", "2020:07")),
        *((cell, "2020-06-16") for cell in ("mar 16/06/2020", "16. června 2020", "2020/6/16(火)", "16-Jun-20")),
        *((cell, "2020-03-13T17:00:00") for cell in ("13MAR2020:17:00:00", "2020-03-13T17", "3/13/2020 5 PM")),
        ("2020-01-06/2020-01-12", "2020-01-06"),
        ("2020", "2020-01-01"),
        ("2020-W02", "2020-01-06"),
        ("31 Dec 99", "1999-12-31"),
        ("Tuesday, March 3rd, 2020", "2020-03-03"),
        ("3 марта 2020", "2020-03-03"),
        ("03MAR2020", "2020-03-03"),
        ("25032020", "2020-03-25"),
        ("2020-03-03T00:00:00+09:00", "2020-03-03"),
        ("2020-03-03 9:05", "2020-03-03T09:05:00"),
        ("3/13/2020 12:30:00 AM", "2020-03-13T00:30:00"),
        ("3/13/2020 1:30 PM", "2020-03-13T13:30:00"),
        ("20200303 170100", "2020-03-03T17:01:00"),
        ("20200303 170100250", "2020-03-03T17:01:00.250000"),
        ("202003031701", "2020-03-03T17:01:00"),
        ("13.03.2020 17.01.30", "2020-03-13T17:01:30"),
        ("2020-03-03T17:01:00.5Z", "2020-03-03T17:01:00.500000+00:00"),
        ("2020-03-03 17:01:00-05", "2020-03-03T17:01:00-05:00"),
        ("13.03.2020 17:00:00.000 GMT+0530", "2020-03-13T17:00:00+05:30"),
        ("Tue Mar 03 17:00:00 CET 2020", "2020-03-03T17:00:00+01:00"),
        ("1583254800", "2020-03-03T17:00:00+00:00"),
        ("1583254800000", "2020-03-03T17:00:00+00:00"),
        ("43893.7083333333", "2020-03-03T17:00:00"),
    ],
)
def test_dates(stamps, cell, meaning):
    assert stamps([cell]) == [meaning]


@pytest.mark.parametrize(
    ("header", "cells", "meaning"),
    [
        ("Date\tTime", "2020.03.03\t16:00:00", "2020-03-03T16:00:00"),
        ("<DATE>\t<TIME>", "20200303\t93000", "2020-03-03T09:30:00"),
        ("Year\tMonth\tDay\tHour", "2020\t3\t3\t9", "2020-03-03T09:00:00"),
        ("Year\tPeriod", "2020\tM03", "2020-03-01"),
        ("Year\tWeek", "2020\t2", "2020-01-06"),
        ("Year\tQuarter", "2020\t2", "2020-04-01"),
    ],
)
def test_time_in_several_columns(stamps, header, cells, meaning):
    assert stamps([cells], header=header) == [meaning]


def test_a_year_given_once_covers_its_months(stamps):
    assert stamps(["2019\tNov", "\tDec", "2020\tJan"], header="Year\tMonth") == [
        "2019-11-01",
        "2019-12-01",
        "2020-01-01",
    ]


def test_a_date_given_once_covers_its_times(stamps):
    assert stamps(["2020-03-03\t22:00", "\t23:00"], header="Date\tTime")[1] == "2020-03-03T23:00:00"


def test_unix_times_may_change_their_unit(stamps):
    assert stamps(["1583254800000", "1583258400000000"]) == ["2020-03-03T17:00:00+00:00", "2020-03-03T18:00:00+00:00"]


def test_a_count_that_never_passes_four_is_of_quarters(stamps):
    assert stamps(["2019-1", "2019-2", "2019-3", "2019-4", "2020-1"])[3:] == ["2019-10-01", "2020-01-01"]


def test_a_spreadsheets_drifting_hours_are_whole(stamps):
    assert stamps(["2020-03-03 23:00:00", "2020-03-03 23:59:59.995"])[1] == "2020-03-04T00:00:00"


@pytest.mark.parametrize("pattern", ["%y-%b-%d", "%d-%b-%y"])
def test_two_digits_at_either_end_of_a_months_name(stamps, pattern):
    days = pd.bdate_range("2023-01-02", periods=60)
    assert stamps(days.strftime(pattern)) == list(days.strftime("%Y-%m-%d"))


def test_one_late_date_settles_the_order_of_all(stamps):
    assert stamps(["01/02/2020", "13/02/2020"]) == ["2020-02-01", "2020-02-13"]
    assert stamps(["01/02/2020", "01/13/2020"]) == ["2020-01-02", "2020-01-13"]


@pytest.mark.parametrize("pattern", ["%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%Y%m", "%Y.%m"])
def test_first_days_of_months_are_not_the_first_days_of_january(stamps, pattern):
    months = pd.date_range("2001-01-01", periods=30, freq="MS")
    assert stamps(months.strftime(pattern)) == list(months.strftime("%Y-%m-%d"))


def test_dates_that_read_both_ways_are_refused_until_told(stamps):
    cells = ["03/02/2020", "04/02/2020", "05/02/2020"]
    with pytest.raises(InputError, match=r"line 2: '03/02/2020' .*@day-first or @month-first"):
        stamps(cells)
    assert stamps(cells, "day-first")[0] == "2020-02-03"
    assert stamps(cells, "month-first")[0] == "2020-03-02"


def test_dates_half_swapped_by_a_spreadsheet_are_refused(stamps):
    with pytest.raises(InputError, match="swapped days and months"):
        stamps(["2020-10-02", "2020-11-02", "2020-12-02", "13/02/2020", "14/02/2020"])
    with pytest.raises(InputError, match="swapped days and months"):
        stamps(["2020-10-02", "2020-11-02", "2020-12-02", "2020-02-13", "2020-02-14"])


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs tzset")
@pytest.mark.parametrize("zone", ["Pacific/Auckland", "America/Los_Angeles"])
def test_local_midnights_keep_their_date_on_any_machine(stamps, monkeypatch, zone):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        read = stamps(["2024-03-28 00:00:00+01:00", "2024-04-02 00:00:00+02:00"])
    time.tzset()
    assert read == ["2024-03-28", "2024-04-02"]


def test_a_repeated_autumn_hour_stays_two_rows(stamps):
    night = ["2024-10-27T01:00:00+02:00", "2024-10-27T02:00:00+02:00", "2024-10-27T02:00:00+01:00"]
    night += ["2024-10-27T03:00:00+01:00"]
    assert stamps(night) == night
    assert stamps([stamp[:19] for stamp in night], "Europe/Berlin") == night
    assert stamps([stamp[:19] for stamp in night[::-1]], "Europe/Berlin") == night


def test_a_zone_that_cannot_be_right_is_refused(stamps):
    with pytest.raises(InputError, match=r"line 3: .* never happened in Europe/Berlin"):
        stamps(["2024-03-31 01:00", "2024-03-31 02:00"], "Europe/Berlin")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["12,084.30", "999.5"], [12084.3, 999.5]),
        (["12.084,30", "999,5"], [12084.3, 999.5]),
        (["12\N{NO-BREAK SPACE}084,30", "1 000 000"], [12084.3, 1e6]),
        (["12'084.30", "1,23,456.5"], [12084.3, 123456.5]),
        (["$1.5", "R$ 2.5", "3.5 zł", "USD 4.5", "5.5%"], [1.5, 2.5, 3.5, 4.5, 5.5]),
        (["\N{MINUS SIGN}0,5", "(1,5)", ",25"], [-0.5, -1.5, 0.25]),
        (["$1.2020", "1.1999 €", "+1.2001"], [1.202, 1.1999, 1.2001]),
        (["1.5E-6", "2e3"], [1.5e-6, 2000]),
        (["110.125", "110.250"], [110.125, 110.25]),
        (["110,125", "111"], [110.125, 111]),
        (["998", "1.002"], [998, 1002]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1.5", ".", "-", "null", "#N/A", "n.a.", "NaN", "#DIV/0!", "2.5"], [1.5, 2.5]),
        (["1.5", "Bank holiday", "Bank holiday", "Bank holiday", "2.5"], [1.5, 2.5]),
    ],
)
def test_numbers(numbers, cells, values):
    assert numbers(cells) == values


def test_a_comma_that_reads_both_ways_is_refused_until_told(numbers):
    with pytest.raises(InputError, match=r"line 2: .*'1,234'.*@decimal-comma or @decimal-point"):
        numbers(["1,234", "1,250"])
    assert numbers(["1,234", "1,250"], "decimal-comma") == [1.234, 1.25]
    assert numbers(["1,234", "1,250"], "decimal-point") == [1234, 1250]
    assert numbers(["1,234", "1,250"], separator=";") == [1.234, 1.25]


def test_other_columns_settle_a_mark(file):
    text = "Datum\tKurs\tÄnderung %\n13.01.2020\t13.848\t0,5\n14.01.2020\t13.900\t0,4\n"
    assert load(file(text)).values.tolist() == [13848, 13900]


def test_dotted_dates_settle_a_comma(file):
    assert load(file("Datum|USD\n13.01.2020|21,930\n14.01.2020|21,814\n")).values.tolist() == [21.93, 21.814]


def test_a_missing_weekend_settles_the_order(stamps):
    days = pd.bdate_range("2024-04-01", "2024-04-12")
    for pattern in ("%d/%m/%Y", "%m/%d/%Y", "%y/%m/%d"):
        assert stamps(days.strftime(pattern)) == list(days.strftime("%Y-%m-%d"))
