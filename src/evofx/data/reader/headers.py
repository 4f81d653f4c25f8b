"""What headers mean, in the languages that price files come in."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache

from evofx.data.spec import parse_when
from evofx.errors import InputError

# Whole headers, separated by commas. A header that is not here is simply a name.
_HEADERS = {
    "date": "date,dates,datetime,date time,timestamp,time stamp,period,time period,observation date,ref date,unix,"
    "unixtime,unix time,unix timestamp,epoch,ts,t,dt,ds,open time,close time,datum,zeitraum,fecha,periodo,periode,"
    "data,dato,tarih,tanggal,dátum,päivä,ngày,дата,период,日期,日付,年月日,날짜,일자",
    "time": "time,zeit,uhrzeit,heure,hora,ora,czas,tijd,saat,время,时间,時間,時刻",
    "hour": "hour,hr,stunde",
    "minute": "minute,minuto",
    "year": "year,yr,yyyy,jahr,année,año,anno,rok,jaar,år,yil,vuosi,год,рік,年,년",
    "month": "month,mon,mm,monat,mois,mes,mese,miesiąc,měsíc,maand,månad,måned,ay,месяц,月,월",
    "quarter": "quarter,qtr,quartal,trimestre,kwartał,квартал",
    "week": "week,wk,woche,kw,semaine,semana,неделя",
    "day": "day,dd,tag,jour,día,giorno,dzień,den,dag,gün,день,日,일",
    "close": "close,closing,last,settle,settlement,schluss,schlusskurs,zuletzt,letzter,clôture,dernier,cierre,"
    "último,fechamento,chiusura,zamknięcie,ostatnio,slot,slotkoers,laatste,stängning,senaste,kapaniş,şimdi,"
    "close price,closing price,terakhir,закрытие,закр,收盘,收盘价,收盤,收市,終値,종가",
    "open": "open,opening,eröffnung,eröffnungskurs,erster,ouverture,ouv,apertura,abertura,otwarcie,açiliş,"
    "открытие,откр,开盘,开盘价,開盤,始値,시가",
    "high": "high,max,maximum,hoch,haut,máximo,máxima,massimo,najwyższy,hoog,yüksek,макс,最高,最高价,高値,고가",
    "low": "low,min,minimum,tief,bas,mínimo,mínima,najniższy,laag,düşük,мин,最低,最低价,安値,저가",
    "mid": "mid,middle,midpoint,mid rate,middle rate,mid price,central rate,mittelkurs,kurs średni,"
    "střed,中间价,仲値,ttm",
    "price": "price,rate,value,obs value,observation value,exchange rate,fx rate,spot,spot rate,fixing,kurs,kurz,"
    "curs,wert,preis,wechselkurs,cours,taux,taux de change,valeur,precio,valor,tipo de cambio,cotação,cotización,"
    "preço,prezzo,valore,cambio,koers,cena,fiyat,цена,курс,значение,价格,汇率",
    "bid": "bid,buy,buying,geld,geldkurs,ankauf,achat,compra,acquisto,kupno,kupna,nákup,beli,aliş,покупка,ttb",
    "ask": "ask,offer,sell,selling,brief,briefkurs,verkauf,vente,venta,venda,vendita,sprzedaż,sprzedaży,"
    "prodej,jual,satiş,продажа,tts",
    "units": "nominal,unit,units,quantity,amount,množství,номинал,единиц,кількість одиниць",
    "key": "symbol,sym,ticker,pair,currency pair,currency,ccy,currency code,instrument,series,series id,"
    "währung,devise,moneda,валюта",
    "volume": "volume,vol,tickvol,tick volume,real volume,volumen,wolumen,umsatz,объём,成交量,出来高",
    "aside": "spread,openint,open interest,change,chg,pct change,var,variation,изм,return,returns,dividends,"
    "stock splits,capital gains,id,no,nr,row,per,code,decimals,unit mult,multiplier,scalar id,weekday,jul day,size,"
    "veränderung,variación,variação,rendite",
}
_SUMMARIES = "average avg mean total subtotal sum mittelwert durchschnitt summe moyenne promedio media среднее итого"
_MAJORS = "usd|eur|gbp|jpy|chf"
BAR_PARTS = ("open", "high", "low", "close")
_NOT_THE_CLOSE = {"adj", "adjusted", "prev", "previous", "change", "updated", "time", "date"}


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Lower-case words without accents or punctuation, so that `<CLOSE>` and `Clôture:` can be looked up."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(re.findall(r"[^\W_]+", bare.casefold().replace("\N{LATIN SMALL LETTER DOTLESS I}", "i")))


_ROLES = {fold(header): role for role, headers in _HEADERS.items() for header in headers.split(",")}


def role_of(header: str) -> str | None:
    """The meaning of the whole header, leaving aside a unit in brackets."""
    return _ROLES.get(fold(header)) or _ROLES.get(fold(re.sub(r"[(\[].*", "", header)))


def bare(text: str) -> str:
    """Folded, and without spaces, so that EUR/USD is eurusd."""
    return fold(text).replace(" ", "")


def names_summary(text: str) -> bool:
    return not set(fold(text).split()).isdisjoint(fold(_SUMMARIES).split())


def names_pair(header: str) -> bool:
    return bool(re.fullmatch(rf"({_MAJORS}) ?[a-z]{{3}}|[a-z]{{3}} ?({_MAJORS})", fold(header)))


def words(header: str) -> list[str]:
    return fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)).split()


def roles_within(header: str) -> set[str]:
    """The meanings of its single words, such as bid and close in `BidClose`."""
    found = words(header)
    roles = {_ROLES[word] for word in found if word in _ROLES and len(word) > 2}
    # An initial, as in `bid_c`, is only a hint: C alone may well be a name.
    roles.update(part for part in BAR_PARTS if found[-1:] == [part[0]])
    return roles.difference(BAR_PARTS) if _NOT_THE_CLOSE.intersection(found) else roles


def zone_named(header: str) -> str | None:
    """The zone in a header such as `Gmt time`. EST, CET and the like are used both with and without summer time."""
    found = re.findall(r"(?i)(?<![a-z])((?:utc|gmt)(?: ?[+-] ?[\d:]+)?|[a-z]+/[a-z_]+)(?![a-z])", header)
    for text in found:
        with suppress(InputError):
            zone = parse_when(text.replace(" ", "")).zone
            return "UTC" if zone == "GMT" else zone
    return None
