"""Archives, workbooks, Parquet, pandas objects and the limits on size."""

import bz2
import gzip
import io
import lzma
import zipfile
from datetime import date, time

import numpy as np
import openpyxl
import pandas as pd
import pytest

from evofx.data import load, load_rate
from evofx.data.reader import delimited, formats, limits
from evofx.errors import InputError

CSV = b"date,close\n2020-01-13,1.125\n2020-01-14,1.25\n"
SERIES = pd.Series([1.125, 1.25], pd.to_datetime(["2020-01-13", "2020-01-14"]), name="close")
ROWS = [["date", "close"], [date(2020, 1, 13), 1.125], [date(2020, 1, 14), 1.25]]


def zipped(**members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(f"{name}.csv", content)
    return stream.getvalue()


def workbook(**sheets):
    book, stream = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def assert_is_the_series(series):
    assert series.values.tolist() == SERIES.tolist()
    assert series.times.tolist() == SERIES.index.tolist()


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(CSV),
        bz2.compress(CSV),
        lzma.compress(CSV),
        zipped(readme=b"Prices, from the bank.", prices=CSV),
        workbook(Notes=[["Published daily"]], Rates=[["Title"], [], *([None, *row] for row in ROWS)]),
        SERIES.to_frame().to_parquet(),
        SERIES.reset_index().to_parquet(),
    ],
    ids=["gzip", "bzip2", "xz", "zip", "xlsx", "parquet with index", "parquet"],
)
def test_formats_are_known_by_their_content_and_refused_when_cut_short(file, content):
    assert_is_the_series(load(file(content, "download")))
    with pytest.raises(InputError, match="download is damaged"):
        load(file(content[: len(content) // 2], "download"))


def test_several_sheets_need_a_name(file):
    path = file(workbook(USD=ROWS, JPY=[["date", "yen"], [date(2020, 1, 13), 120]]), "rates.xlsx")
    with pytest.raises(InputError, match=r"2 tables: USD, JPY.*#USD"):
        load(path)
    assert_is_the_series(load(path + "#usd"))
    assert load(path + "#yen").values.tolist() == [120]


def test_sheets_by_part_of_their_name(file):
    path = file(workbook(**{"EUR-USD daily": ROWS, "Daily, 7-Day": ROWS[:2]}))
    assert_is_the_series(load(path + "#EURUSD"))
    assert len(load(path + "#Daily, 7-Day").values) == 1


def test_cover_sheets_and_hidden_sheets_are_passed_over(file):
    rows = [[date(2020, 1, day), 1.5] for day in range(1, 29)]
    book = openpyxl.load_workbook(io.BytesIO(workbook(Cover=[["Saved", date(2024, 5, 1), 28]], Old=rows[1:], New=rows)))
    book["Old"].sheet_state = "hidden"
    book.save(stream := io.BytesIO())
    assert len(load(file(stream.getvalue())).values) == 28


def test_cells_shown_as_percentages_are_read_as_shown(file):
    book = openpyxl.Workbook()
    book.active.append(["Date", "shown", "plain", "labelled"])
    for row, day in enumerate(pd.date_range("2020", periods=320).date, 2):
        book.active.append([day, 0.0725, 0.0725, 0.0725])
        book.active.cell(row, 2).number_format, book.active.cell(row, 4).number_format = "0.00%", '0.00"%"'
    book.save(stream := io.BytesIO())
    path = file(stream.getvalue())
    found = [set(load_rate(f"{path}#{name}").values) for name in ("shown", "plain", "labelled")]
    assert found == [{7.25}, {0.0725}, {0.0725}]


def test_small_rates_are_refused_where_formats_cannot_be_read(file, monkeypatch):
    monkeypatch.setattr(formats, "percent_cells", lambda data: None)
    with pytest.raises(InputError, match=r"may mean 1.25% or 125%"):
        load_rate(file(workbook(Rates=ROWS)))
    assert load_rate(file(workbook(Rates=[ROWS[0], [ROWS[1][0], 4.5]]))).values.tolist() == [4.5]


def test_a_csv_opened_into_one_column(file):
    assert_is_the_series(load(file(workbook(Sheet=[[line] for line in CSV.decode().split()]))))


def test_an_index_of_years_or_of_years_and_months():
    assert load(pd.Series([1.5, 1.6, 1.7], range(2001, 2004))).times[-1] == pd.Timestamp("2003")
    months = pd.Series(1.5, pd.date_range("2001", periods=24, freq="MS"))
    assert load(months.groupby([months.index.year, months.index.month]).last()).times.tolist() == list(months.index)


def test_a_sheet_with_dates_and_times_apart(file):
    rows = [["Date", "Time", "Rate"], *([date(2020, 1, 13), time(hour), 1.5] for hour in (9, 10))]
    assert load(file(workbook(Rates=rows))).times.hour.tolist() == [9, 10]


@pytest.mark.parametrize(
    "source",
    [
        SERIES,
        SERIES.rename(None),
        SERIES.rename("volume"),
        SERIES[::-1],
        SERIES.astype("Float32"),
        SERIES.astype(str),
        SERIES.astype("Sparse[float]"),
        SERIES.reset_index().convert_dtypes(dtype_backend="pyarrow"),
        SERIES.rename("X").reset_index().set_axis(pd.Index([0, 9])),
        SERIES.tz_localize("Asia/Tokyo"),
        SERIES.to_period("D"),
        SERIES.set_axis(SERIES.index.date),
        SERIES.set_axis(["2020-01-13", "2020-01-14"]),
        SERIES.reset_index(),
        SERIES.reset_index().set_axis([4, 9]),
        SERIES.to_frame().assign(open=2.0, note="x"),
        pd.concat({("Close", "X"): SERIES, ("Open", "X"): 2 * SERIES}, axis=1),
    ],
)
def test_pandas_objects(source):
    series = load(source)
    assert_is_the_series(series)
    assert series.spec is None


def test_a_loaded_series_does_not_share_its_values():
    source = SERIES.copy()
    series = load(source)
    source.iloc[0] = 9.0
    assert_is_the_series(series)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (SERIES.reset_index(drop=True), "no column holds dates"),
        (pd.Series([20_000.5, 20_001.5, 20_002.5]), "no column holds dates"),
        (SERIES[:0], "empty"),
        (SERIES * np.inf, "row 1: the value is infinite"),
        (SERIES.set_axis([pd.NaT, SERIES.index[1]]), "row 1: '' is not a date"),
        ([1.1, 1.2], "cannot be of type list"),
    ],
)
def test_unusable_objects(source, message):
    with pytest.raises(InputError, match=message):
        load(source)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped(prices=data)], ids=["plain", "gzip", "zip"])
def test_size_limit_holds_after_unpacking(file, monkeypatch, pack):
    monkeypatch.setattr(formats, "_UNMEASURED_BYTES", 10)
    assert_is_the_series(load(file(pack(CSV))))
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match=r"larger( once unpacked)? than the limit"):
        load(file(pack(CSV * 100)))


def test_row_limit(file, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 1)
    with pytest.raises(InputError, match="2 rows, and the limit is 1"):
        load(file(CSV))


@pytest.mark.parametrize("quote", ["", '"'])
def test_line_numbers_hold_across_chunks(file, monkeypatch, quote):
    monkeypatch.setattr(delimited, "_CHUNK_CHARACTERS", 1000)
    days = pd.date_range("2000-01-01", periods=1500).date
    lines = [f"{day},{quote}{-1 if row == 1400 else 1.5}{quote}\n" for row, day in enumerate(days)]
    with pytest.raises(InputError, match="line 1404: the value -1"):
        load(file('date,"the\nrate"\n\n' + "".join(lines)))
