"""The live forecast as rates: its quantiles, and the answers to a treasurer's questions."""

from dataclasses import dataclass, field
from math import isfinite, log, sqrt
from numbers import Real

import numpy as np
import pandas as pd

from evofx.backtest.trading import TradingTerms
from evofx.backtest.walk_forward import WalkForward
from evofx.distribution import Distribution
from evofx.errors import InputError
from evofx.models import ENSEMBLE
from evofx.stats.backtest import DAY_COUNT
from evofx.stats.ranges import RangeRecord
from evofx.targets.table import origins
from evofx.verdict.verdict import Verdict

_PROBABILITIES = (0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99)
_MOST_DEVIATION = 2.5  # mean absolute returns, of which a normal deviation is 1.25


@dataclass(frozen=True)
class Questions:
    """Rates whose chances are wanted, and a signed amount of the base currency whose risk is."""

    above: tuple[float, ...] = ()
    below: tuple[float, ...] = ()
    exposure: float | None = None

    def __post_init__(self) -> None:
        for flag, rates in ("--above", self.above), ("--below", self.below):
            for rate in rates:
                if not _is_number(rate) or rate <= 0:
                    raise InputError(f"{flag} must be a rate above zero, such as 1.25, not {rate!r}.")
        if self.exposure is not None and not (_is_number(self.exposure) and self.exposure):
            raise InputError(
                "--exposure must be an amount of the base currency, positive if you will receive it and negative if "
                f"you must pay it, not {self.exposure!r}."
            )


@dataclass(frozen=True)
class Chance:
    """That the rate is on that `side` of `rate`, "above" or "below": when the horizon ends, and at any time by then."""

    side: str
    rate: float
    ending: float
    touching: float


@dataclass(frozen=True)
class Exposure:
    """Losses on `amount` of the base currency, in the quote currency, against its `value` at the last rate.

    `value_at_risk` is the loss at `rate`, the range's adverse end, and with probability `confidence` the loss is
    smaller. `expected_shortfall` is the mean of the losses beyond it. A negative loss is a gain.
    """

    amount: float
    value: float
    confidence: float
    rate: float
    value_at_risk: float
    expected_shortfall: float


@dataclass(frozen=True)
class Forecast:
    """The rate at the row stamped `time`, `horizon` steps after the one stamped `origin`.

    `observed` and `due` say when those two prices are for, which is later where a stamp marks the start of its bar.
    `rate` is the median, which takes the share `support` of the move that the ensemble expects. `quantiles` map
    probabilities to rates. `ranges` is the record of past ranges of this horizon and level, whose `coverage` and
    independent `cases` are repeated here. `volatility` is the deviation of one step's return, on average over the
    horizon, and is given for that target only. `warnings` belong beside the figures wherever they are shown.
    `models` has each model's own `rate`, and the `position` that it holds from now, as the backtest would record them.
    `position` is that of the verdict's `trader`. Only the horizon that the models learnt has these.
    """

    origin: str
    time: str
    observed: str
    due: str
    last: float
    rate: float
    low: float
    high: float
    level: float
    p_up: float | None
    support: float
    horizon: int
    coverage: float | None
    cases: int
    ranges: RangeRecord = field(compare=False)
    quantiles: dict[float, float]
    volatility: float | None
    volatility_per_year: float | None
    forward: float | None
    interest_rates: tuple[float, float] | None
    chances: tuple[Chance, ...]
    exposure: Exposure | None
    warnings: tuple[str, ...]
    position: float | None = field(compare=False)
    models: dict[str, dict[str, float]]
    verdict: Verdict = field(compare=False)


def live_forecast(
    walk: WalkForward, verdict: Verdict, horizon: int | None = None, asked: Questions | None = None
) -> Forecast:
    """By default, at the walk's own horizon."""
    prediction, panel, asked = walk.prediction(horizon), walk.panel, asked or Questions()
    live, record, level = prediction.distribution[-1:], prediction.record, prediction.level
    last, end = float(panel.prices[-1]), panel.time_after(live.horizon)
    quantiles = {each: last * float(np.exp(live.quantile(each)[0])) for each in probabilities(level)}
    low, high = (quantiles[each] for each in _ends(level))
    volatility = None if walk.target.directional else _volatility(walk, live.horizon)
    base, quote = (np.nan, np.nan) if panel.rates is None else panel.rates[-1].tolist()
    has_rates = isfinite(base + quote)
    sides = [("above", rate) for rate in asked.above] + [("below", rate) for rate in asked.below]
    models = _models(walk) if walk.target.directional and live.horizon == walk.target.horizon else {}
    return Forecast(
        origin=panel.label(panel.times[-1]),
        time=panel.label(end),
        observed=panel.price_label(panel.times[-1]),
        due=panel.price_label(end),
        last=last,
        rate=quantiles[0.5],
        low=low,
        high=high,
        level=level,
        p_up=float(live.chance_above(0.0)[0]) if walk.target.directional else None,
        support=prediction.support,
        horizon=live.horizon,
        coverage=record.coverage if record.cases else None,
        cases=record.cases,
        ranges=record,
        quantiles=quantiles,
        volatility=volatility,
        volatility_per_year=None if volatility is None else volatility * sqrt(panel.steps_per_year),
        forward=_forward(last, base, quote, end - panel.times[-1]) if has_rates else None,
        interest_rates=(base, quote) if has_rates else None,
        chances=tuple(_chance(live, last, side, float(rate)) for side, rate in sides),
        exposure=None if asked.exposure is None else _exposure(live, last, level, float(asked.exposure)),
        warnings=(*panel.warnings, *walk.staleness),
        position=models[verdict.trader]["position"] if verdict.trader in models else None,
        models=models,
        verdict=verdict,
    )


def probabilities(level: float) -> list[float]:
    """Those of a forecast's quantiles: the usual ones, and the ends of its range."""
    return sorted({*_PROBABILITIES, *_ends(level)})


def _ends(level: float) -> tuple[float, float]:
    return round((1 - level) / 2, 12), round((1 + level) / 2, 12)


def _models(walk: WalkForward) -> dict[str, dict[str, float]]:
    starts, last = np.flatnonzero(origins(walk.panel.returns))[-len(walk.rows) :], float(walk.panel.prices[-1])
    terms = TradingTerms.of(walk.panel, starts, walk.settings, walk.target.horizon)
    expected = {name: walk.rows.unknown_part(each) for name, each in walk.forecasts.items()}
    return {
        name: {"rate": last * float(np.exp(each[-1])), "position": float(terms.positions(name, each).held[-1])}
        for name, each in expected.items()
    }


def _volatility(walk: WalkForward, horizon: int) -> float:
    """The ensemble's variance, stretched to any other horizon as the ranges are.

    Squares let one wild price rule for weeks, so it is held to twice what the range's width implies.
    """
    own, wanted = (float(walk.scale.over(each)[-1]) for each in (walk.target.horizon, horizon))
    deviation = sqrt(walk.forecasts[ENSEMBLE][-1])
    return (wanted * min(deviation / own, _MOST_DEVIATION) if own else deviation) / sqrt(horizon)


def _forward(last: float, base_percent: float, quote_percent: float, term: pd.Timedelta) -> float:
    """By covered interest parity, with simple interest as money markets quote it."""
    years = term / pd.Timedelta(days=DAY_COUNT)
    return last * (100 + quote_percent * years) / (100 + base_percent * years)


def _chance(live: Distribution, last: float, side: str, rate: float) -> Chance:
    move = log(rate / last)
    above = float(live.chance_above(move)[0])
    already = move <= 0 if side == "above" else move >= 0
    touching = 1.0 if already else float(live.chance_of_touching(move)[0])
    return Chance(side, rate, above if side == "above" else 1 - above, touching)


def _exposure(live: Distribution, last: float, level: float, amount: float) -> Exposure:
    (tail, confidence), value = _ends(level), amount * last
    adverse = float(live.quantile(tail if amount > 0 else confidence)[0])
    shortfall = -value * float(live.tail_mean(tail, upper=amount < 0)[0])
    return Exposure(
        amount, value, confidence, last * float(np.exp(adverse)), -value * float(np.expm1(adverse)), shortfall
    )


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and isfinite(value)
