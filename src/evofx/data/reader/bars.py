"""The columns that go with a price: the rest of its bar, its volume and spread, and which side of the market it is."""

from collections.abc import Callable

import numpy as np

from evofx.arrays import Floats
from evofx.data.reader.headers import BAR_PARTS, bare, fold, roles_within, words
from evofx.data.reader.price_columns import BarColumns
from evofx.data.reader.table import SAMPLE_ROWS, Column
from evofx.data.reading import Bar

Read = Callable[[Column], Floats]
_SIDES = {"bid", "ask", "mid"}
_WIDEST_SPREAD = 0.001  # of the price; a larger figure under that header is in pips, or is another kind of spread


def is_metatrader(columns: list[Column]) -> bool:
    """Its bars hold bids, on the server's clock, and give each bar's least spread in points."""
    return any(bare(column.title) in ("tickvol", "tickvolume") for column in columns)


def find_side(chosen: list[Column], numbers: list[Column], file_name: str) -> str | None:
    if len(chosen) == 2:
        return "mid"
    sides = chosen[0].hints & _SIDES or set(fold(file_name).split()) & {"bid", "ask"}
    return sides.pop() if len(sides) == 1 else "bid" if is_metatrader(numbers) else None


def read_bar(chosen: list[Column], numbers: list[Column], found: BarColumns | None, read: Read) -> Bar:
    """`chosen` is the price's column, or a bid and an ask, whose bars are then averaged like their prices."""
    sides = [_bar_columns(column, numbers, found) for column in chosen]
    parts = {
        part: _positive(np.mean([read(side[part]) for side in sides], axis=0))
        for part in BAR_PARTS
        if all(part in side for side in sides)
    }
    prices = parts.pop("close") if sides[0].get("close") is chosen[0] and "close" in parts else read(chosen[0])
    related = [column for column in numbers if _series_words(column) <= _series_words(chosen[0])]
    quotes = chosen if len(chosen) == 2 else _bid_and_ask(chosen[0], related)
    # Beside an indicator, the volume and the spread are those of another series.
    if not (sides[0] or quotes or chosen[0].role in ("close", "price", *_SIDES)):
        return Bar()
    spread = _not_negative(read(quotes[1]) - read(quotes[0])) if quotes else _stated_spread(related, prices, read)
    return Bar(
        open=parts.get("open"),
        high=parts.get("high"),
        low=parts.get("low"),
        close=parts.get("close"),
        volume=_volume(related, sides[0], read),
        spread=spread,
        least_spread=spread is not None and not quotes and is_metatrader(related),
    )


def _bar_columns(price: Column, numbers: list[Column], found: BarColumns | None) -> dict[str, Column]:
    """The bar that the price is a part of: the one found, or the columns whose headers differ only in the part."""
    if found and price in vars(found).values():
        return vars(found)
    alike = [
        c for c in numbers if _series_words(c) == _series_words(price) and c.hints & _SIDES == price.hints & _SIDES
    ]
    named = {part: [column for column in alike if part in column.hints] for part in BAR_PARTS}
    parts = {part: columns[0] for part, columns in named.items() if len(columns) == 1}
    return parts if price in parts.values() else {}


def _series_words(column: Column) -> set[str]:
    """The words of its headers that name a series, such as EURUSD in `EURUSD Bid Close`."""
    all_words = {word for title in column.titles if not column.role or title != column.title for word in words(title)}
    return {word for word in all_words if not roles_within(word)}


def _bid_and_ask(price: Column, related: list[Column]) -> list[Column]:
    moment = price.hints & set(BAR_PARTS)
    quotes = [c for c in related if "aside" not in c.hints and c.hints & set(BAR_PARTS) <= moment]
    bids, asks = ([column for column in quotes if side in column.hints] for side in ("bid", "ask"))
    # Central banks list rates for buying and selling cash beside a reference rate that nobody deals at.
    return bids + asks if len(bids) == len(asks) == 1 and price.hints & {"close", *_SIDES} else []


def _volume(related: list[Column], bar: dict[str, Column], read: Read) -> Floats | None:
    """Real volume, or failing that the count of ticks. With no headers it follows the bar, in whole numbers."""
    named = sorted((c for c in related if "volume" in c.hints), key=lambda column: "tick" in fold(column.title))
    after = max((column.number for column in bar.values()), default=0) + 1
    for column in named or [c for c in related if bar and not c.titles and c.number == after]:
        volumes = _not_negative(read(column))
        # A real volume that the broker kept for only a few years is of less use than ticks that cover them all.
        if volumes is not None and (column is named[-1] or np.mean(volumes > 0) > 0.9 if named else _whole(volumes)):
            return volumes
    return None


def _stated_spread(related: list[Column], prices: Floats, read: Read) -> Floats | None:
    column = next((column for column in related if fold(column.title) == "spread"), None)
    if column is None or (spreads := _not_negative(read(column))) is None:
        return None
    if _whole(spreads):
        return spreads * _point(prices) if is_metatrader(related) else None
    return spreads if np.nanmedian(spreads) < _WIDEST_SPREAD * np.nanmedian(prices) else None


def _point(prices: Floats) -> float:
    """The last decimal place that the prices use."""
    known = prices[np.isfinite(prices)]
    sample = known[:: max(1, len(known) // SAMPLE_ROWS)]
    # The tolerance lets through prices that were once stored in single precision.
    fitting = (places for places in range(8) if np.allclose(sample, sample.round(places), rtol=1e-7, atol=0))
    return 10.0 ** -next(fitting, 8)


def _whole(values: Floats) -> bool:
    return not (values % 1 > 0).any()


def _positive(values: Floats) -> Floats:
    return np.where(np.isfinite(values) & (values > 0), values, np.nan)


def _not_negative(values: Floats) -> Floats | None:
    """None for a column of zeros, which is how exports say that they do not know."""
    values = np.where(np.isfinite(values) & (values >= 0), values, np.nan)
    return values if (values > 0).any() else None
