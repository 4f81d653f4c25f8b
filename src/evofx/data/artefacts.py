"""Signs that nobody could have dealt at a series' prices, so that what they predict cannot be traded."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.data.fillers import often_interpolated
from evofx.data.findings import Effect, Finding
from evofx.data.reading import Reading

# The lag-1 autocorrelation and its t-value that count as a sign. Averaging a random walk gives +0.25.
# The latest stretches are tried as well, since scores may rest on them alone, and so must show more.
_AVERAGED, _BOUNCE = (0.15, 2.0), (-0.05, -3.0)
_AVERAGED_LATELY, _BOUNCE_LATELY = (0.17, 3.5), (-0.12, -3.5)
_SHORTEST_STRETCH = 250
_FAST_FALL, _STEADY_FALL = 0.05, 3.0  # a year; standard errors
# Bounce is as strong on calm days as on wild ones. The real rebounds of a share index come mostly in its crises.
_STEADY_BOUNCE, _NEARBY_ROWS = -0.06, 41


def check_dealable(reading: Reading, returns: Floats) -> Iterator[Finding]:
    """`returns` are NaN where they are not to be judged."""
    if (text := _not_a_quote(reading)) or (text := _autocorrelation(returns)):
        kind = "bounce" if "bounce" in text else "averaged"
        advice = "; use each period's last price" if kind == "averaged" else ""
        yield Finding(
            reading.name, kind, Effect.ARTEFACT, f"{text}: nobody could deal at those, so no result is tradable{advice}"
        )


def check_rates(name: str, returns: Floats, rates: Floats, steps_per_year: float) -> Iterator[Finding]:
    """A currency that falls fast and steadily pays high interest. If its rate never reaches 1, that is a fraction."""
    moves = returns[~np.isnan(returns)]
    if len(moves) < 30 or abs(moves.mean()) < _STEADY_FALL * moves.std() / np.sqrt(len(moves)):
        return
    fall, falling = abs(moves.mean()) * steps_per_year, rates[:, int(moves.mean() > 0)]
    if fall > _FAST_FALL and 0 < (highest := np.nanmax(falling, initial=0)) < 1:
        text = (
            f"one currency falls by {fall:.0%} a year, yet its interest never exceeds {highest:.3g}%, so no result is "
            f"tradable; if {100 * highest:.3g}% was meant, give the interest rates in percent"
        )
        yield Finding(name, "rate_units", Effect.ARTEFACT, text)


def _not_a_quote(reading: Reading) -> str | None:
    bar, prices = reading.bar, reading.values
    if bar.high is not None and bar.low is not None and (wide := bar.high > bar.low).sum() >= 30:
        place = (prices - bar.low)[wide] / (bar.high - bar.low)[wide]
        for where, words in ((0, "lows"), (1, "highs")):
            if np.mean(np.abs(place - where) < 0.02) > 0.95:
                return f"its prices are the {words} of their bars"
    if not reading.ecb and often_interpolated(prices):
        return "many of its prices lie on the line between their neighbours, as where gaps were filled by interpolation"
    return None


def _autocorrelation(returns: Floats) -> str | None:
    length, averaged, bounce = len(returns), _AVERAGED, _BOUNCE
    while length == len(returns) or length >= _SHORTEST_STRETCH:
        stretch = returns[-length:]
        known = ~np.isnan(stretch)
        if known.sum() < 30 or np.ptp(stretch[known]) < 1e-12:
            break
        centred = np.where(known, stretch - stretch[known].mean(), 0)
        products, correlation = centred[1:] * centred[:-1], _lag_one(centred)
        statistic = products.sum() / max(np.sqrt(products @ products), 1e-300)  # allows for changing volatility
        whose = "its" if length == len(returns) else f"its last {length:,}"
        opening = f"{whose} moves have a lag-1 autocorrelation of {correlation:+.2f}, which suggests"
        if correlation > averaged[0] and statistic > averaged[1]:
            return f"{opening} averaged prices"
        if correlation < bounce[0] and statistic < bounce[1] and _lag_one(_evened(centred)) < _STEADY_BOUNCE:
            return f"{opening} bid-ask bounce, rounding or bad prints"
        length, averaged, bounce = length // 2, _AVERAGED_LATELY, _BOUNCE_LATELY
    return None


def _lag_one(centred: Floats) -> float:
    return float(centred[1:] @ centred[:-1] / (centred @ centred))


def _evened(moves: Floats) -> Floats:
    """Each move in units of those around it."""
    variance = pd.Series(moves**2).rolling(_NEARBY_ROWS, min_periods=1, center=True).mean().to_numpy()
    return np.asarray(moves / np.sqrt(np.maximum(variance, 1e-24)))
