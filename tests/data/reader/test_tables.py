"""Every layout here holds the same three prices: 1.1, 1.25 and 1.2 on 13, 14 and 15 January 2020."""

import numpy as np
import pandas as pd
import pytest

from evofx.data import load
from evofx.errors import InputError

DAYS = ["2020-01-13", "2020-01-14", "2020-01-15"]
PRICES = [1.1, 1.25, 1.2]


def rows(pattern, prices=PRICES):
    """Three lines: {d} is the ISO date, {n} the day of the month, {p} the price and {c} the price with a comma."""
    cells = [{"d": d, "n": d[-2:], "p": p, "c": str(p).replace(".", ",")} for d, p in zip(DAYS, prices, strict=True)]
    return "".join(pattern.format(**cell) + "\n" for cell in cells)


def read(spec):
    series = load(spec)
    return [series.label(time) for time in series.times], series.values.tolist()


LAYOUTS = {
    "no header": rows("{d},{p}"),
    "title and details above": "Rates\nExported,2024-05-01\nRows,3\n\nDate,EURUSD\n" + rows("{d},{p}"),
    "a quote above the header": "2024-05-01,1.07\n\nDate,EURUSD\n" + rows("{d},{p}"),
    "a row commented out": "# 2020-01-10,5\n" + rows("{d},{p}"),
    "a volume by a longer name": "Date,EURUSD,Volume Traded\n" + rows("{d},{p},{n}7"),
    "a date as the title": "2024-05-01\nDate,EURUSD\n" + rows("{d},{p}"),
    "numbers among the details": '"Multiplier:","1"\n"Time Period","X"\n' + rows("{d},{p}"),
    "flags beside the values": '"";X;X_FLAGS\nStand vom;14.04.2022 16:01:15 Uhr;\n2020-01-12;.;Kein Wert\n'
    + rows("{d};{c};"),
    "three header rows": "Price,Close,High,Low,Open\nTicker,X,X,X,X\nDate,,,,\n" + rows("{d},{p},2,1,1.5"),
    "a header over two lines": 'Date,"Euro\nrate"\n' + rows("{d},{p}"),
    "a header longer than the rows": "Date,Open,High,Low,Close,Volume\n" + rows("{d},1,2,1,{p}"),
    "trailing separators": "Date,USD,CYP,\n" + rows("{d},{p},N/A,"),
    "row numbers": ",date,EURUSD\n" + rows("{n},{d},{p}"),
    "row names from R": '"Open","Close"\n' + rows('"{d}",1.5,{p}'),
    "dates last": "Close,Date\n" + rows("{p},{d}"),
    "two date columns": '"DATE","TIME PERIOD","USD"\n' + rows('"{d}","{n} Jan 2020","{p}"'),
    "a download date first": "realtime_start,date,value\n" + rows("2024-05-01,{d},{p}"),
    "a constant unit": "nominal,data,kurs_usd,cdx\n" + rows("1,{d},{p},Dollar"),
    "close and adjusted close": "Date,Adj Close,Close,Volume\n" + rows("{d},0.5,{p},0"),
    "close within a longer header": "Date,Close/Last,Volume,Open,High,Low\n" + rows("{d},${p},N/A,$1,$2,$1"),
    "price, volume and change": '"Date","Price","Vol.","Change %"\n' + rows('"Jan {n}, 2020","{p}","6.1M","-0.7%"'),
    "a footer": "Date,Rate\n" + rows("{d},{p}") + "\nSource: the bank, 5 May 2024\nAverage,1.18\n",
    "remarks and a repeated header": "Date,Rate\n2020-01-13,1.1\n# May\nDate,Rate\n\n2020-01-14,1.25\n2020-01-15,1.2",
    "a title on every page": "Rates, page 1\nDate,Rate\n2020-01-13,1.1\nSource: bank\nRates, page 2\nDate,Rate\n"
    "2020-01-14,1.25\n2020-01-15,1.2\nSource: bank\n",
    "prices in crowns": "Datum;Kurz\n" + rows("{n}.01.2020;{c} Kč"),
    "tabs": "<DATE>\t<OPEN>\t<CLOSE>\n" + rows("2020.01.{n}\t1\t{p}"),
    "pipes": "Datum|1 USD\n" + rows("{n}.01.2020|{c}"),
    "markdown": "| Date | Rate |\n|---|---|\n" + rows("| {d} | {p} |"),
    "aligned by spaces": "  Date          Rate\n" + rows(" {n} Jan 2020    {p}"),
    "single spaces": rows("{d} {p}"),
    "spaces before quotes": '"Date", "Rate"\n' + rows('"Jan {n}, 2020", "{p}"'),
    "each line saved as one cell": '"Date,Open,Close"\n' + rows('"{d},1,{p}"'),
    "commas with semicolons left by Excel": "Date,Rate,;;\n" + rows("{d},{p},;;"),
    "year, month and day": "Year,Month,Day,Rate\n" + rows("2020,1,{n},{p}"),
    "day, month name and year": "Día;Mes;Año;Dólar\n" + rows("{n};Ene;2020;{c}"),
    "Russian": '"Дата","Цена","Откр.","Изм. %"\n' + rows('"{n}.01.2020","{c}","1,0","1,97%"'),
    "Japanese": "日付,始値,終値\n" + rows("2020年1月{n}日,1,{p}"),
    "French": "Date;Taux de change;Volume\n" + rows("lun. {n} janv. 2020;{c} €;17"),
    "midnight in its own column": rows("2020.01.{n},00:00,{p}"),
    "packed dates": "<DTYYYYMMDD>,<CLOSE>\n" + rows("202001{n},{p}"),
    "spreadsheet serials": "Date,Rate\n43843,1.1\n43844,1.25\n43845,1.2\n",
    "two-digit years": "Date,Rate\n" + rows("{n}-Jan-20,{p}"),
    "time across the page": "Country,2020-01-12,2020-01-13,2020-01-14,2020-01-15\nEuro area,..,1.1,1.25 p,1.2\n",
    "a quote above an unknown header": "2024-05-01,1.07\n\nHandelstag,Fix\n" + rows("{d},{p}"),
    "a header as a comment": "# date close volume\n" + rows("{d} {p} 7{n}0"),
    "spaces within dates and between cells": "datetime close\n" + rows("{d} 00:00 {p}"),
    "spaces within dates only": "Date,Rate\n" + rows("{d} 00:00:00 +0000 UTC,{p}"),
    "subtotals": "Date,Rate\n2020-01-13,1.1\nAverage,7\n2020-01-14,1.25\nJan 2020,7\n2020-01-15,1.2\n2020,7",
    "a count below": "Date,Rate\n" + rows("{d},{p}") + "3 rows,3.55\n",
    "sums beside the table": "Date,X,,\n2020-01-13,1.1,Mean,1.18\n2020-01-14,1.25,,\n2020-01-15,1.2,,\n,,,\n,,,\n",
    "a return by a longer name": "Date,EURUSD,Daily Return\n" + rows("{d},{p},-0.{n}"),
    "a value date first": "Value Date,Trade Date,Rate\n" + rows("2020-02-{n},{d},{p}"),
    "a time of saving first": "created_at,day_of_rate,rate\n" + rows("2024-05-01 10:00:{n},{d},{p}"),
    "a second date among the numbers": "Date,Volume,Fixed,Close\n" + rows("{d},7{n}0,2020-02-{n},{p}"),
    "year and month beside whole dates": "Year,Month,Date,Rate\n" + rows("2020,1,202001{n},{p}"),
    "a day headed date": "Year,Month,Date,Rate\n" + rows("2020,1,{n},{p}"),
    "spaces and decimal commas": "Datum Kurs\n" + rows("{n}.01.2020 {c}"),
    "a last trade and a close": "Date,Open,High,Low,Last,Close\n" + rows("{d},1.5,2,1,1.7,{p}"),
    "only an adjusted close": "Date,Open,High,Low,Adj Close\n" + rows("{d},1.5,2,1,{p}"),
    "amounts dealt": "Date,Amount,Rate\n2020-01-13,100,1.1\n2020-01-14,1000,1.25\n2020-01-15,100,1.2\n",
    "a symbol retyped": "date,symbol,close\n2020-01-13,EUR/USD,1.1\n2020-01-14,eurusd,1.25\n2020-01-15,EURUSD,1.2",
    "initials": "v,o,c,h,l,t\n" + rows("{n}7,1.5,{p},2,1,{d}"),
    "single quotation marks": "'Date','Rate'\n" + rows("'{d}','{p}'"),
    "bars without a header": "2020.01.13,1.05,1.12,1.04,1.1,9\n2020.01.14,1.1,1.26,1.09,1.25,7\n"
    "2020.01.15,1.25,1.27,1.19,1.2,8\n",
    "bars in an unknown language, close first": "Pv,Aa,Bb,Cc,Ee\n15.01.2020,1.2,1.25,1.27,1.19\n"
    "14.01.2020,1.25,1.1,1.26,1.09\n13.01.2020,1.1,1.05,1.12,1.04\n",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_give_the_same_series(file, layout):
    assert read(file(LAYOUTS[layout])) == (DAYS, PRICES)


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("utf-8-sig", "Date;Ouverture;Clôture"),
        ("utf-16", "Date;Ouverture;Clôture"),
        ("utf-16-le", "Date;Open;Close"),
        ("cp1252", "Date;Ouverture;Clôture"),
        ("cp1251", "Дата;Открытие;Закрытие"),
        ("cp932", "日付;始値;終値"),
        ("cp949", "날짜;시가;종가"),
        ("gb18030", "日期;开盘;收盘"),
        ("big5", "日期;開盤;收盤"),
    ],
)
def test_encodings(file, encoding, header):
    assert read(file(f"{header}\r\n{rows('{d};1;{c}')}".encode(encoding))) == (DAYS, PRICES)


WIDE = 'Date,"Yen into US$ [a] XUDLJYD","US$ into Sterling [a] XUDLUSS",USD,USD_FLAGS\n' + rows("{d},9.5,{p},{p},x")
STACKED = "KEY,CURRENCY,DENOM,TIME_PERIOD,OBS_VALUE,DECIMALS\n" + "".join(
    rows(f"EXR.{code},{code},EUR,{{d}},{price},4") for code, price in (("CAD", "1.5"), ("USD", "{p}"))
)
TICKERS = "Price,Close,Close,Open,Open\nTicker,^A,^B,^A,^B\nDate,,,,\n" + rows("{d},5,{p},6,7")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Datum|1 RUB|1 USD\n13.01.2020|0,3|1,1\nDatum|1 USD|1 ZAR\n14.01.2020|1,25|9\n15.01.2020|1,2|9\n", "USD"),
        ("Date,GBP,EUR\n2020-01-13,0.8,1.1\nDATE,eur,gbp\n2020-01-14,1.25,0.8\n2020-01-15,1.2,0.8\n", "EUR"),
        (WIDE, "3"),
        (WIDE, "xudluss"),
        (WIDE, "Sterling"),
        (WIDE, "USD"),
        (STACKED, "usd"),
        (STACKED, "EXR.USD"),
        (TICKERS, "^B"),
        (",GBPUSD,,EURUSD,\nDate,Open,Close,Open,Close\n" + rows("{d},5,6,7,{p}"), "EURUSD"),
        ("GBP,,,EUR\nDate,Last,,Date,Last\n" + rows("2019-05-{n},1.5,,{d},{p}"), "EUR"),
        ("London day,GBP,Frankfurt day,EUR\n" + rows("2019-05-{n},1.5,{d},{p}"), "EUR"),
        ("date,pair,close\n2020-01-13,EURUSD,1.1\n2020-01-14,eurusd,1.25\n2020-01-15,EURUSD,1.2", "EURUSD"),
        ("Date,GBP,,Date,EUR\n" + rows("2019-05-{n},1.5,,{d},{p}"), "EUR"),
        ("Date,EUR,Date.1,GBP\n" + rows("{d},{p},2019-05-{n},1.5") + ",,2019-05-16,1.5\n", "EUR"),
        ("date,pair,open,close\n" + rows("{d},EUR/USD,{p},7") + rows("{d},EUR/GBP,8,9"), "EURUSD,open"),
    ],
)
def test_name_picks_a_series(file, text, name):
    assert read(f"{file(text)}#{name}") == (DAYS, PRICES)


def test_bid_and_ask_give_their_midpoint_and_say_so(file):
    series = load(file("Time,Bid,Ask,BidVolume,AskVolume\n2020-01-13,1,1.5,7,9\n2020-01-14,2,3,5,4\n"))
    assert series.values.tolist() == [1.25, 2.5]
    assert "midpoint" in series.notices[0]


def test_ticks_without_a_header_give_their_midpoint(file):
    series = load(file("".join(f"20200113 1700{n}000,1.1{n}0,1.1{n}2,0\n" for n in range(10, 30))))
    assert series.values.tolist() == pytest.approx([float(f"1.1{n}1") for n in range(10, 30)])


def test_ticks_of_two_pairs_are_never_one_series(file):
    path = file("".join(f"EUR/USD,{1583254800 + 9 * n},1.1{n}\nEUR/GBP,{1583254803 + 9 * n},0.85\n" for n in range(9)))
    with pytest.raises(InputError, match="stacks 2 series, told apart by column 1"):
        load(path)
    assert load(path + "#EURGBP").values.tolist() == [0.85] * 9


MONTHS = pd.Series(range(101, 125), pd.date_range("2019", periods=24, freq="MS"))
YEARS = MONTHS.groupby(MONTHS.index.year)


@pytest.mark.parametrize(
    "text",
    [
        f"Year,{','.join(MONTHS.index[:12].strftime('%b'))},Annual\n"
        + "".join(f"{year},{','.join(map(str, values))},7\n" for year, values in YEARS),
        ";;Index\n" + "".join(f"{month:%Y;%B};{value}\n" for month, value in MONTHS.items()),
        "Title,CPI\n2019,7\n2020,7\n2019 Q1,7\n2019 Q2,7\n" + MONTHS.to_csv(header=False, date_format="%Y %b"),
        "Date,CPI\n" + "".join(f"{month.year + month.month / 100:g},{value}\n" for month, value in MONTHS.items()),
    ],
    ids=["a column a month", "unnamed years and months", "years and quarters first", "months as decimals"],
)
def test_statistical_offices_monthly_tables(file, text):
    assert read(file(text)) == (list(MONTHS.index.strftime("%Y-%m-%d")), MONTHS.tolist())


def test_currency_signs_do_not_pass_for_a_code_page(file):
    assert load(file("Date;Rate\n" + "".join(f"{day:%d.%m.%Y};61,5 ₽\n" for day in MONTHS.index))).values[0] == 61.5


def test_a_choice_among_columns_is_announced(file):
    assert "column 3 (Close) is read" in load(file("Date,RSI,Close\n" + rows("{d},1500.5,{p}"))).notices[0]


@pytest.mark.parametrize(
    "line",
    [
        "{day:%Y-%m-%d},{price:.4f}",
        "{day:%Y-%m-%d},{price:.4f},1500",
        "{price:.4f},{day:%Y-%m-%d}",
        "{day:%Y-%m-%d};{price:.4e}",
        '"{day:%d.%m.%Y}","{price:.4f}"',
        "{day:%Y-%m-%d},{price:.0f}",
    ],
)
def test_a_download_cut_anywhere_in_its_last_line_gives_no_wrong_value(file, line):
    prices = pd.Series(1234.5678 + np.arange(10) * 1.0101, pd.bdate_range("2020-01-20", periods=10))
    header = ",".join(["Close", "Date"] if line.startswith("{price") else ["Date", "Close", "Volume"])
    lines = [line.format(day=day, price=price) for day, price in prices.items()]
    text = "\n".join([header.replace(",", ";") if ";" in line else header, *lines])
    whole = load(file(text)).to_pandas()
    assert len(whole) == 10
    for kept in range(len(text) - len(lines[-1]), len(text)):
        try:
            found = (series := load(file(text[:kept]))).to_pandas()
        except InputError as error:
            assert "line 11" in str(error)
        else:
            assert found.equals(whole) or found.equals(whole[:-1]) or "cut off" in series.notices[0]


def test_a_last_price_that_has_only_lost_its_zeros_is_read(file):
    text = "Date,Close\n2020-01-13,1.1012\n2020-01-14,1.1071\n2020-01-15,1.1034\n2020-01-16,1.1"
    assert load(file(text)).values[-1] == 1.1
    for cut in (text[:-1], text[:-2], text.replace("1.10", "1.15"), text.replace("1012", "1010")):
        with pytest.raises(InputError, match="cut off"):
            load(file(cut))


def test_a_cut_volume_is_missing_and_its_price_stands(file):
    series = load(file("Date,Close,Volume\n" + rows("{d},{p},900") + "2020-01-16,1.3,9"))
    assert (series.values[-1], np.isnan(series.reading.bar.volume).tolist()) == (1.3, [False, False, False, True])


def test_a_column_headed_hour_can_be_asked_for(file):
    path = file("time,close,hour\n2020-01-13 09:00,1.1,9\n2020-01-13 10:00,1.2,10\n")
    assert load(path + "#hour=level").values.tolist() == [9, 10]


def test_codes_and_constants_may_stand_beside_an_unheaded_bid_and_ask(file):
    text = "".join(f"{7000 + n * n},D,EUR/USD,2020-01-13 17:00:{n},1.1{n}0,1.1{n}2,0.5,1\n" for n in range(10, 30))
    assert load(file(text)).values.tolist() == pytest.approx([float(f"1.1{n}1") for n in range(10, 30)])


def test_a_change_in_the_units_quoted_is_not_a_move(file):
    series = load(file("nominal,data,curs\n10,2020-01-13,95\n1,2020-01-14,9.6\n"))
    assert series.values.tolist() == [9.5, 9.6]
    assert "divided" in series.notices[0]


def test_skipped_rows_are_reported(file):
    series = load(file("Date,Rate\n2020-01-13,1.1\n2020-01-14,ND\n2020-01-15,1.2\nTotal,2.3\n"))
    assert series.notices[:2] == (
        "prices: skipped 1 row with a total or an undated number, from line 5 on.",
        "prices: skipped 1 row with no value, from line 3 on.",
    )


@pytest.mark.parametrize(
    ("content", "suffix", "message"),
    [
        ("", "", "line 1: the file is empty"),
        ("\n \n", "", "line 1: the file is empty"),
        (bytes(range(256)) * 8, "", "line 1: this is binary"),
        ("\n<!DOCTYPE html><html><body>2020-01-13,1.1</body></html>", "", "this is a web page"),
        ('{"2020-01-13": 1.1}', "", "this is JSON with no table"),
        ("Date,Close\n", "", "line 1: no row holds both a date and a number"),
        ("Close\n1.1\n1.2\n", "", "line 2: no row holds both a date and a number"),
        ("Date,Close\n" + rows("{d},{p}", [1.1, 0, 1.2]), "", "line 3: the value 0 is zero or negative"),
        ("Date,Close\n" + rows("{d},{p}", [1.1, 1.2, -1]), "", "line 4: the value -1 .* =level"),
        ("Date,Close\n" + rows("{d},{p}", [1.1, "inf", 1.2]), "", "line 3: 'inf'"),
        ("Date,Close\n" + rows("{d},{p}", [1.1, "about 1.2", 1.2]), "", "line 3: 'about 1.2' in column 2"),
        ("Date,Close\n" + rows("{d},{p}", [1.1, "oops", 1.2]), "", "line 3: 'oops'"),
        ("Date,Close\n" + rows("{d},{p}", [1.1, '"1,25"', 1.2]), "", "line 3: '1,25'"),
        ("Date,Close\n" + rows("{d},{p}", [1.1, '"1,250"', 1.2]), "", "line 3: '1,250'"),
        ("Date,Close\n" + rows("{d},{c}"), "", "line 2: the row has 3 cells, but the header names 2"),
        ("Date,Close\n" + rows("{d},{p}", [1.1, '"1.25', 1.2]), "", "line 3: a quotation mark is never closed"),
        ("Date,Close\ntoday,1.31\n2020-01-15,1.25\n2020-01-14,1.27\n", "", "line 2: 'today' is not a date"),
        ("Date,Close\n2020-13-45,1.3\n" + rows("{d},{p}"), "", "line 2: '2020-13-45' is not a date"),
        ("Date,Close\n" + rows("{d},{p}") + "2020-02-30,1.3\n", "", "line 5: '2020-02-30' is not a date"),
        ("Date,Close\n2020-01-10,1\n,1.3\n" + rows("{d},{p}"), "", "line 3: '' is not a date"),
        ("Date,USD\n2020-01-10,1\nDate,JPY\n" + rows("{d},{p}"), "", "line 3: a second table"),
        ("Date,Open,Close\n" + rows("{d},{p},"), "", r"no values in column 3 \(Close\)"),
        ("Date,USD,JPY\n" + rows("{d},{p},120.5"), "", r"2 columns .*2 \(USD\), 3 \(JPY\).*#USD"),
        ("Date,Gold,Rate\n" + rows("{d},1500.5,{p}"), "", r"2 columns .*2 \(Gold\), 3 \(Rate\)"),
        ("EUR/USD\nDate,Close\n2020-01-10,1\n\nGBP/USD\nDate,Close\n" + rows("{d},{p}"), "", "line 5: a second table"),
        ("US30\nDate,Close\n2020-01-10,1\nUS500\nDate,Close\n" + rows("{d},{p}"), "", "line 4: a second table"),
        ("EUR/USD\n2020-01-09,1\n2020-01-10,1\nGBP/USD\n" + rows("{d},{p}"), "", "line 4: a second table"),
        ("Date,Open,Close\n2020-01-10,1,2\nDate,Open,Last\n" + rows("{d},1,{p}"), "", "line 3: a second table"),
        ("Date,Swedish krona\n" + rows("{d},{p}"), "#RON", "no series 'RON'"),
        (",Spot,Spot\nDate,EUR,AUD\n" + rows("{d},{p},0.7"), "", r"2 \(EUR\), 3 \(AUD\).*#EUR"),
        ("Date,EURUSD,Rate\n" + rows("{d},{p},4.5"), "", "2 columns"),
        ("Date,Gold,High Yield,SPX Close\n" + rows("{d},{p},4.5,3000.5"), "", "3 columns"),
        ("Date  Open  Close  Volume\n2020-01-10  1.1  900\n" + rows("{d}  1  {p}  900"), "", "line 2: a cell is"),
        ("Date,EURUSD,SPX close\n" + rows("{d},{p},3000.5"), "", "2 columns"),
        ("Date,Open,High,Low\n" + rows("{d},{p},2.5,0.5"), "", "3 columns"),
        (rows("{d},{c}"), "", "2 columns"),
        ('"""', "", "line 1"),
        ("Date,A,B,C,E\n" + rows("{d},1.1{n},1.2{n},1.0{n},1.1{n}"), "", "4 columns"),
        (WIDE, "#CHF", "no series 'CHF'.*USD"),
        (WIDE, "#XUDL", "2 columns"),
        (TICKERS, "", "2 columns"),
        (STACKED, "", r"stacks 2 series, told apart by column 2 \(CURRENCY\): CAD, USD.*#CAD"),
        (STACKED, "#EUR", "stacks 2 series"),
        ("date,symbol,close\n2020-01-13,A,1\n2020-01-14,B,90\n", "", "stacks 2 series"),
    ],
)
def test_refusals_name_the_file_and_the_cause(file, content, suffix, message):
    with pytest.raises(InputError, match=f"prices.csv.*{message}"):
        load(file(content) + suffix)


def test_a_series_may_start_after_years_of_missing_marks(file):
    waiting = "".join(f"{day},ND\n" for day in pd.bdate_range(end="2020-01-10", periods=1500).date)
    assert read(file("Multiplier:,1\nTime Period,X\n" + waiting + rows("{d},{p}"))) == (DAYS, PRICES)


def test_a_file_and_its_reverse_agree(file):
    lines = (rows("{d},{p}") + "2020-01-15,1.3\n").splitlines(keepends=True)
    assert read(file("".join(lines))) == read(file("".join(lines[::-1]))) == (DAYS, [1.1, 1.25, 1.3])


def test_two_prices_for_one_past_date_name_both_lines(file):
    with pytest.raises(InputError, match=r"prices.csv, lines 2 and 4: two values for 2020-01-14, 1.3 and 1.25"):
        load(file("Date,Rate\n2020-01-14,1.3\n" + rows("{d},{p}")))


def test_overlapping_downloads_are_merged_and_say_so(file):
    series = load(file(rows("{d},{p}") * 2))
    assert series.values.tolist() == PRICES
    assert "out of order" in series.notices[0]
    assert "skipped 3 rows repeating" in series.notices[1]


def test_of_ticks_under_one_stamp_the_last_stands(file):
    series = load(file("time,price\n1583254800,1.1\n1583254800,1.2\n1583254803,1.3\n1583254810,1.4\n"))
    assert series.values.tolist() == [1.2, 1.3, 1.4]
    assert "skipped 1 tick" in series.notices[0]
