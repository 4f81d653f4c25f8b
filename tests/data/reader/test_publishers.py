"""One made-up history, written the way that each platform, bank and spreadsheet writes its files."""

# ruff: noqa: E501

import csv
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from evofx.data import load


class Style(NamedTuple):
    """In `row`: t is the stamp, s its Unix seconds, n the row's number, o h l c the bar, v a volume, x another rate.

    Capitals are the same prices with a decimal comma.
    """

    header: str
    row: str
    step: str = "B"
    pick: str = ""
    newest_first: bool = False
    footer: str = ""
    encoding: str = "utf-8"


def lines(text):
    return text.replace(" // ", "\n")


BAR, COMMA_BAR = "{o},{h},{l},{c}", "{O};{H};{L};{C}"
STYLES = {
    "MetaTrader 4": Style("", "{t:%Y.%m.%d,%H:%M}," + BAR + ",{v}", "h"),
    "MetaTrader 4 daily": Style("", "{t:%Y.%m.%d},00:00," + BAR + ",{v}"),
    "MetaTrader 5": Style(
        "<DATE>\t<TIME>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\t<VOL>\t<SPREAD>",
        "{t:%Y.%m.%d\t%H:%M:%S}\t{o}\t{h}\t{l}\t{c}\t{v}\t0\t2",
        "15min",
    ),
    "MetaTrader 5 chart": Style("", "{t:%Y.%m.%d %H:%M}," + BAR + ",{v},0", "4h", encoding="utf-16"),
    "MetaTrader 5 Python": Style(",time,open,high,low,close,tick_volume,spread,real_volume", "{n},{s}," + BAR + ",{v},1,0", "h"),
    "MetaTrader 5 ticks": Style("<DATE>\t<TIME>\t<BID>\t<ASK>\t<LAST>\t<VOLUME>\t<FLAGS>", "{t:%Y.%m.%d\t%H:%M:%S}.000\t{c}\t{c}\t\t\t6", "s"),
    "Dukascopy": Style("Gmt time,Open,High,Low,Close,Volume", "{t:%d.%m.%Y %H:%M:%S}.000," + BAR + ",{v}.25", "h"),
    "Dukascopy ticks": Style("Gmt time,Ask,Bid,AskVolume,BidVolume", "{t:%d.%m.%Y %H:%M:%S}.000,{c},{c},1.5,0.75", "s"),
    "Dukascopy JForex": Style("Time (EET);Open;High;Low;Close;Volume ", "{t:%Y.%m.%d %H:%M:%S};" + COMMA_BAR + ";{v},5", "min"),
    "dukascopy-node": Style("timestamp,open,high,low,close", "{s}000," + BAR, "h"),
    "HistData": Style("", "{t:%Y%m%d %H%M%S};{o};{h};{l};{c};0", "min"),
    "HistData MetaStock": Style("", "EURUSD,{t:%Y%m%d%H%M}," + BAR + ",0", "min"),
    "HistData ticks": Style("", "{t:%Y%m%d %H%M%S}000,{c},{x},0", "s", "#2"),
    "TrueFX": Style("", "EUR/USD,{t:%Y%m%d %H:%M:%S}.000,{c},{x}", "s", "#3"),
    "Forexite": Style("<TICKER>,<DTYYYYMMDD>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>", "EURUSD,{t:%Y%m%d,%H%M%S}," + BAR + ",4", "min"),
    "Finam": Style("<TICKER>;<PER>;<DATE>;<TIME>;<OPEN>;<HIGH>;<LOW>;<CLOSE>;<VOL>", "EURUSD;60;{t:%d/%m/%y;%H%M%S};{o};{h};{l};{c};{v}", "B@10:00"),
    "NinjaTrader": Style("", "{t:%Y%m%d};{o};{h};{l};{c};{v}"),
    "TradeStation": Style('"Date","Time","Open","High","Low","Close","Up","Down"', "{t:%m/%d/%Y,%H:%M}," + BAR + ",{v},7", "h"),
    "Sierra Chart": Style("Date, Time, Open, High, Low, Last, Volume, NumberOfTrades", "{t:%Y/%m/%d, %H:%M:%S}.0, {o}, {h}, {l}, {c}, {v}, 9", "h"),
    "Interactive Brokers": Style(",date,open,high,low,close,volume,average,barCount", "{n},{t:%Y%m%d  %H:%M:%S}," + BAR + ",-1.0,-1.0,-1", "h"),
    "Interactive Brokers with a zone": Style("date,open,high,low,close", "{t:%Y%m%d %H:%M:%S} US/Eastern," + BAR, "h"),
    "FXCM": Style("DateTime,BidOpen,BidHigh,BidLow,BidClose,AskOpen,AskHigh,AskLow,AskClose", "{t:%m/%d/%Y %H:%M:%S}.000," + BAR + "," + BAR, "h"),
    "FXCM Marketscope": Style("Date,Time,Open (Ask),High (Ask),Low (Ask),Close (Ask),Open (Bid),High (Bid),Low (Bid),Close (Bid),Total Ticks", "{t:%m/%d/%Y,%H:%M:%S}," + BAR + "," + BAR + ",{v}", "h"),
    "OANDA candles": Style("complete,volume,time,mid.o,mid.h,mid.l,mid.c", "True,{v},{t:%Y-%m-%dT%H:%M:%S}.000000000Z," + BAR, "h"),
    "OANDA three sides": Style("time,volume,mid_o,mid_h,mid_l,mid_c,bid_o,bid_h,bid_l,bid_c,ask_o,ask_h,ask_l,ask_c", "{t}+00:00,{v}," + BAR + ",{x}" * 8, "h"),
    "OANDA bid and ask": Style("time,bid_o,bid_h,bid_l,bid_c,ask_o,ask_h,ask_l,ask_c", "{t}+00:00," + BAR + "," + BAR, "h"),
    "OANDA converter": Style(lines('"Daily BID rates @ +/- 0%" // "www.oanda.com" //  // "End Date","EUR/USD"'), '"{t:%Y-%m-%d}","{c}"', newest_first=True, footer=lines('"Period Average","1.1" // "Period High","1.2"')),
    "TradingView": Style("time,open,high,low,close,MA,Volume,Volume MA", "{t:%Y-%m-%dT%H:%M:%S}+01:00," + BAR + ",NaN,{v},{x}", "h"),
    "Investing.com German": Style('"Datum","Zuletzt","Eröffn.","Hoch","Tief","Vol.","+/- %"', '"{t:%d.%m.%Y}","{C}","{O}","{H}","{L}","","-0,25%"', newest_first=True, encoding="utf-8-sig"),
    "Investing.com Chinese": Style('"日期","收盘","开盘","高","低","交易量","涨跌幅"', '"{t.year}-{t.month}-{t.day}","{c}","{o}","{h}","{l}","81.2K","0.1%"', newest_first=True),
    "Investing.com Korean": Style('"날짜","종가","시가","고가","저가","거래량","변동 %"', '"{t:%Y- %m- %d}","{c}","{o}","{h}","{l}","","0.1%"', newest_first=True),
    "Investing.com Arabic": Style('"التاريخ","اخر سعر","الافتتاح","عالي","منخفض","الحجم","التغير %"', '"{t:%d/%m/%Y}","{c}","{o}","{h}","{l}","","0.1%"', newest_first=True),
    "Investing.com with a summary": Style('"Date","Price","Open","High","Low","Change %"', '"{t:%b %d, %Y}","{c}","{o}","{h}","{l}","0.1%"', newest_first=True, footer=lines('"","" // "Highest:1.2","Lowest:1.0","Difference:0.2","Average:1.1","Change %:2"')),
    "Stooq Polish": Style("Data,Otwarcie,Najwyzszy,Najnizszy,Zamkniecie", "{t:%Y-%m-%d}," + BAR),
    "Stooq database": Style("<TICKER>,<PER>,<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>,<OPENINT>", "EURUSD,D,{t:%Y%m%d},000000," + BAR + ",0,0"),
    "Yahoo page": Style("Date\tOpen\tHigh\tLow\tClose Close price adjusted for splits.\tAdj Close Adjusted close price\tVolume", "{t:%b} {t.day}, {t.year}\t{o}\t{h}\t{l}\t{c}\t{x}\t-", newest_first=True),
    "Wall Street Journal": Style("Date, Open, High, Low, Close", "{t:%m/%d/%y}, {o}, {h}, {l}, {c}", newest_first=True),
    "Barchart": Style("Time,Open,High,Low,Last,Change,%Chg,Volume", "{t:%m/%d/%Y}," + BAR + ",-0.001,+0.1%,{v}", newest_first=True, footer='"Downloaded from Barchart.com as of 05-01-2024 03:15pm CDT"'),
    "Macrotrends": Style(lines("Macrotrends Data Download //  // Euro Dollar // \"DISCLAIMER: as is, for information\" //  // date, value"), "{t:%Y-%m-%d},{c}"),
    "Alpha Vantage": Style("date,1. open,2. high,3. low,4. close", "{t:%Y-%m-%d}," + BAR, newest_first=True),
    "Bloomberg": Style(lines("Security,EURUSD Curncy, // Start Date,1/2/2020 0:00, // End Date,5/1/2024 0:00, // Period,D, // ,, // Date,PX_LAST,PX_VOLUME"), "{t.month}/{t.day}/{t.year},{c},#N/A N/A", newest_first=True),
    "Google Sheets": Style("Date,Close", "{t.month}/{t.day}/{t.year} 23:58:00,{c}", "B@23:58"),
    "Polygon": Style("ticker,volume,open,close,high,low,window_start,transactions", "C:EUR-USD,{v},{o},{c},{h},{l},{s}000000000,{v}", "min"),
    "Databento": Style("ts_event,rtype,publisher_id,instrument_id,open,high,low,close,volume,symbol", "{s}000000000,33,1,5482," + BAR + ",{v},6EH4", "min"),
    "Binance": Style("", "{s}000," + BAR + ",{v}.5,{e}999,{v}1.5,{v},12.5,13.5,0", "h"),
    "Binance in microseconds": Style("", "{s}000000," + BAR + ",{v}.5,{e}999999,{v}1.5,{v},12.5,13.5,0", "h"),
    "Binance futures": Style("open_time,open,high,low,close,volume,close_time,quote_volume,count", "{s}000," + BAR + ",{v},{e}999,{v}1.5,7", "h"),
    "Kraken": Style("", "{s}," + BAR + ",{v}.125,12", "h"),
    "Kraken trades": Style("", "{s},{c},{v}.125", "s", "#2"),
    "Coinbase": Style("", "{s},{l},{h},{o},{c},{v}.5", "h", newest_first=True),
    "CryptoDataDownload": Style(lines("https://www.CryptoDataDownload.com // unix,date,symbol,open,high,low,close,Volume EUR,Volume USD"), "{s},{t},EUR/USD," + BAR + ",{v},{v}.5", "h", newest_first=True),
    "CoinMarketCap": Style("timeOpen;timeClose;timeHigh;name;open;high;low;close;volume", '"{t:%Y-%m-%d}T00:00:00.000Z";"{t:%Y-%m-%d}T23:59:59.999Z";"{t:%Y-%m-%d}T03:10:00.000Z";"2781";{o};{h};{l};{c};{v}', newest_first=True),
    "CoinGecko": Style("snapped_at,price,market_cap,total_volume", "{t} UTC,{c},{v}000.5,{v}.5"),
    "Bank of Canada": Style(lines('"TERMS AND CONDITIONS" // "https://www.bankofcanada.ca/terms/" //  // "SERIES" // "id","label","description" // "FXUSDCAD","USD/CAD","US dollar" // "FXEURCAD","EUR/CAD","Euro" //  // "OBSERVATIONS" // "date","FXUSDCAD","FXEURCAD"'), '"{t:%Y-%m-%d}","{x}","{c}"', pick="#EURCAD", footer=lines(' // "ERRORS"')),
    "Reserve Bank of Australia": Style(lines("F11.1 EXCHANGE RATES // Title,A$1=USD,Trade-weighted Index May 1970 = 100 // Frequency,Daily,Daily // Units,USD,Index //  // Publication date,01-May-2024,01-May-2024 // Series ID,FXRUSD,FXRTWI"), "{t:%d-%b-%Y},{c},{x}", pick="#USD", encoding="cp1252"),
    "Swiss National Bank": Style(lines('"CubeId";"devkud" // "PublishingDate";"2024-05-01 14:30" //  // "Date";"D0";"Value"'), lines('"{t:%Y-%m-%d}";"EUR1";"{c}" // "{t:%Y-%m-%d}";"USD1";"{x}"'), pick="#EUR"),
    "Norges Bank": Style("FREQ;Frequency;BASE_CUR;Base Currency;QUOTE_CUR;DECIMALS;UNIT_MULT;TIME_PERIOD;OBS_VALUE", "B;Business;EUR;Euro;NOK;4;0;{t:%Y-%m-%d};{C}"),
    "Riksbank": Style("Datum;Grupp;Serie;Värde", "{t:%Y-%m-%d};Valutor mot svenska kronor;1 EUR;{C}", encoding="cp1252"),
    "Czech National Bank": Style("Datum|1 AUD|1 EUR|100 JPY", "{t:%d.%m.%Y}|{X}|{C}|{X}", pick="#EUR"),
    "National Bank of Poland": Style(lines("data;1USD;1EUR;nr tabeli;pełny numer tabeli; // ;dolar amerykański;euro;;;"), "{t:%Y%m%d};{X};{C};{n};{n}/A/NBP/2024;", pick="#EUR", footer=lines(" // kod ISO;USD;EUR; // liczba jednostek;1;1;"), encoding="cp1250"),
    "Banco Central do Brasil": Style("", "{t:%d%m%Y};220;A;USD;{X};{C};1,0000;1,0000", pick="#6"),
    "Banco Central do Brasil PTAX": Style("cotacaoCompra,cotacaoVenda,dataHoraCotacao", '"{C}","{C}",{t:%Y-%m-%d} 13:05:00.000', "B@13:05"),
    "Banco de México": Style(lines('"Banco de México" // "Fecha de consulta: 01/05/2024 10:00:00" // "Título","Tipo de cambio" // "Periodo disponible","12/11/1991 - 01/05/2024" // "Fecha","SF43718"'), "{t:%d/%m/%Y},{c}", encoding="cp1252"),
    "Banque de France": Style(lines("Titre :;Dollar (USD);Yen (JPY) // Code série :;EXR.D.USD.EUR;EXR.D.JPY.EUR // Magnitude :;Unités (0);Unités (0)"), "{t:%d/%m/%Y};{C};{X}", pick="#USD", newest_first=True),
    "Central Bank of Türkiye": Style("Tarih,TP DK USD A YTL,UNIXTIME", "{t:%d-%m-%Y},{c},{s}"),
    "National Bank of Ukraine": Style("Дата,Час,Код цифровий,Код літерний,Кількість одиниць,Назва валюти,Офіційний курс гривні", "{t:%d.%m.%Y},00.00,840,USD,1,Долар США,{c}"),
    "Bank of Japan": Style(lines("Series code,FM08'FXERD04 // Name of time-series,US.Dollar/Yen Spot Rate at 17:00 in JST // Start of the time-series,1998/01/05 // Last update,2024/05/01"), "{t:%Y/%m/%d},{c}"),
    "Mizuho": Style(lines(",公示仲値, // ,米ドル,ユーロ // ,USD,EUR"), "{t.year}/{t.month}/{t.day},{x},{c}", pick="#EUR", encoding="cp932"),
    "Reserve Bank of India": Style("Date,USD (INR / 1 USD),GBP (INR / 1 GBP)", "{t:%d/%m/%Y},{c},{x}", pick="#USD", newest_first=True),
    "BIS": Style("FREQ:Frequency,REF_AREA:Reference area,CURRENCY:Currency,TIME_PERIOD:Time period or range,OBS_VALUE:Observation Value,DECIMALS:Decimals", "D: Daily,XM: Euro area,EUR: Euro,{t:%Y-%m-%d},{c},6"),
    "Eurostat": Style("DATAFLOW,LAST UPDATE,freq,currency,TIME_PERIOD,OBS_VALUE,OBS_FLAG", "ESTAT:ERT_BIL_EUR_D(1.0),01/05/24 23:00:00,D,USD,{t:%Y-%m-%d},{c},"),
    "Pacific Exchange Rate Service": Style(lines('"PACIFIC Exchange Rate Service" // "Jul.Day","YYYY/MM/DD","Wdy","USD/EUR"'), '{j},"{t:%Y/%m/%d}","{t:%a}",{c}', footer='"(C) 2024"'),
    "Excel in German": Style("sep=;\nDatum;Kurs;;", "{t:%d.%m.%y};{C} €;;", footer=";;;\n;;;", encoding="cp1252"),
    "Excel in French": Style("Date;Cours de clôture", "{t:%d/%m/%Y %H:%M};{C}", "12h", encoding="cp1252"),
    "Excel in Dutch": Style("Datum;Koers", "{t.day}-{t.month}-{t.year};€ {C}"),
    "Excel in Hungarian": Style("Dátum;Árfolyam", "{t:%Y. %m. %d.};{C}", encoding="cp1250"),
    "Excel in Czech": Style("Datum;Kurz", "{t.day}. {t.month}. {t.year};{C} Kč", encoding="cp1250"),
    "Excel in Finnish": Style("Aika;Kurssi", "{t.day}.{t.month}.{t.year} {t.hour}.{t:%M};{C}", "h"),
    "Excel in Korean": Style("일자,환율", "{t:%Y-%m-%d} {half} {t:%I:%M:%S},{c}", "h", encoding="cp949"),
    "Excel in America": Style("Date,Rate", '{t.month}/{t.day}/{t:%y %I:%M %p}," ${c} "', "12h"),
    "Excel long dates": Style("Date\tRate", '"{t:%A, %B %d, %Y}"\t{c}', encoding="utf-16"),
    "JavaScript": Style("date,rate", "{t:%a %b %d %Y %H:%M:%S} GMT+0100 (Central European Standard Time),{c}", "h"),
    "Stata": Style("date,eurusd", "{t:%d%b%Y},{c}"),
    "R": Style('"","Index","EURUSD.Open","EURUSD.High","EURUSD.Low","EURUSD.Close","EURUSD.Volume","EURUSD.Adjusted"', '"{n}",{t:%Y-%m-%d},' + BAR + ",0,{x}"),
}  # fmt: skip


def history(step, count):
    step, _, clock = step.partition("@")
    times = pd.date_range(f"2024-01-15 {clock}", periods=count, freq=step)
    rng = np.random.default_rng(count)
    path = 1.1 + np.cumsum(rng.normal(0, 0.004, count + 1))
    bars = pd.DataFrame({"o": path[:-1], "c": path[1:]}, times)
    bars["h"] = bars[["o", "c"]].max(axis=1) + rng.uniform(0, 0.003, count)
    bars["l"] = bars[["o", "c"]].min(axis=1) - rng.uniform(0, 0.003, count)
    return bars.assign(x=1.5 * bars["c"]).round(5)


def written(style, bars):
    rows = []
    for n, (t, bar) in enumerate(bars.iterrows(), 1):
        prices = {key: f"{value:.5f}" for key, value in bar.items()}
        prices |= {key.upper(): text.replace(".", ",") for key, text in prices.items()}
        s, half = int(t.timestamp()), "오후" if t.hour >= 12 else "오전"
        others = {"t": t, "n": n, "s": s, "e": s + 3599, "j": int(t.to_julian_date()), "v": 997 * n % 811, "half": half}
        rows.append(style.row.format(**prices, **others))
    parts = [style.header, *rows[:: -1 if style.newest_first else 1], style.footer]
    return "\n".join(filter(None, parts)).encode(style.encoding)


@pytest.mark.parametrize("count", [12, 90])
@pytest.mark.parametrize("publisher", STYLES)
def test_styles(file, publisher, count):
    style = STYLES[publisher]
    bars = history(style.step, count)
    series = load(file(written(style, bars)) + style.pick)
    assert series.times.tz_localize(None).tolist() == bars.index.tolist()
    assert series.values.tolist() == bars["c"].tolist()


def test_publishers_files_read_as_expected(shared):
    with (shared / "exports" / "expected.csv").open(encoding="utf-8") as listing:
        expected = list(csv.DictReader(listing))
    assert len(expected) == 24
    for row in expected:
        series = load(shared / "exports" / row["file"], name=row["select"] or None)
        assert len(series.values) == int(row["valid_observations"]), row["file"]
        for end, index in (("first", 0), ("last", -1)):
            assert series.label(series.times[index]) == row[f"{end}_timestamp"], row["file"]
            assert series.values[index] == float(row[f"{end}_value"]), row["file"]


def test_publishers_histories_read_in_full(shared):
    for row in pd.read_csv(shared / "data" / "SOURCES.csv").itertuples():
        series = load(shared / "data" / row.file, kind="level")
        expected = (row.rows, pd.Timestamp(row.first), pd.Timestamp(row.last))
        assert (len(series.values), series.times[0], series.times[-1]) == expected, row.file
