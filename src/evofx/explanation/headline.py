"""One ranking of the inputs, and one sentence, for the forecast that the user is given."""

from dataclasses import dataclass
from math import log

import numpy as np
import pandas as pd

from evofx.arrays import Floats, Integers
from evofx.backtest.walk_forward import WalkForward
from evofx.explanation.probe import Probe
from evofx.features.calendar import HOUR
from evofx.models import ENSEMBLE
from evofx.targets import Target
from evofx.verdict.forecast import Forecast

_DRIFT, _REST = "the average past move", "all other inputs"
_WITHOUT_STOPPED = "the models' usual forecast without the stopped input"
_TRIALS, _CANDIDATES = 48, 5
_MOST_INPUTS, _LEAST_INFLUENCE = 8, 0.001
_WORTH_NAMING = 0.2  # of the largest part
_LEAST_PART, _ROUNDING = 1e-7, 1e-12


@dataclass(frozen=True, eq=False)
class Headline:
    """`inputs` has a row an input, by `influence`: its share of what moves the ensemble's forecasts in general.

    `part` is what the input adds to this forecast. The parts add up to `total`, which is the log return to the forecast
    rate, or the log of the volatility over its usual level. `lag` is the one past step, if any, that has most of an
    input's influence. `stopped` inputs are left out.
    """

    inputs: pd.DataFrame
    total: float
    stopped: tuple[str, ...]
    text: str


def headline_of(walk: WalkForward, forecast: Forecast, models: pd.DataFrame) -> Headline:
    """`models` has each one's `weight` and `forecast`."""
    probe, target = Probe(walk, models.weight), walk.target
    inputs = _ranking(probe, walk.rows[-1:].unknown_part(walk.forecasts[ENSEMBLE][-1:]))
    supplied = (models.weight * walk.rows[-1:].unknown_part(models.forecast.to_numpy())).abs()
    if target.directional:
        inputs["part"] *= forecast.support
        supplied *= forecast.support
        remainder = log(forecast.rate / forecast.last) - inputs.part.sum()
        inputs.loc[_WITHOUT_STOPPED if probe.stopped else _DRIFT, "part"] = remainder
    inputs = inputs[(inputs.influence > 0) | (inputs.part.abs() > _ROUNDING)].astype({"lag": "Int64"})
    return Headline(inputs, float(inputs.part.sum()), tuple(probe.stopped), _sentence(inputs.part, supplied, target))


def _ranking(probe: Probe, forecast: Floats) -> pd.DataFrame:
    """The leading inputs and then the rest, with their parts in the ensemble's live `forecast`."""
    rng, hour = np.random.default_rng(0), HOUR.source
    candidates = np.arange(len(probe.live)) + rng.integers(probe.live[0] + 1, size=(_CANDIDATES * _TRIALS, 1))
    usual = start = _spread(probe, candidates)
    squares, lags = _influence(probe, usual, candidates[:_TRIALS])
    if not probe.table.target.directional and squares.get(hour, 0) > 0:
        # The size of recent moves follows the clock, which would lose its credit to them unless hours are kept alike.
        alike = probe.at_same_hour(usual, rng)
        squares, lags = _influence(probe, usual, alike)
        squares[hour] = _in_common(probe, usual, alike)
        start = _spread(probe, probe.at_same_hour(np.broadcast_to(probe.live, candidates.shape), rng))
    ranked = (squares / (squares.sum() or 1)).sort_values(ascending=False, kind="stable")
    named = ranked[ranked >= _LEAST_INFLUENCE][:_MOST_INPUTS]
    groups = {name: [name] for name in named.index} | {_REST: list(ranked.index[len(named) :])}
    parts = _parts(probe, start, groups, forecast)
    parts[hour if hour in groups else _REST] += _last(probe, start).mean() - _last(probe, usual).mean()
    influence = pd.Series({group: ranked[names].sum() for group, names in groups.items()})
    return pd.DataFrame({"influence": influence, "part": parts, "lag": lags}, parts.index.rename("input"))


def _last(probe: Probe, stretches: Integers) -> Floats:
    """The signal at the end of each, as it stands."""
    batches = np.split(stretches, len(stretches) // _TRIALS)
    return np.concatenate([probe.ask(each, each, ())[:, -1] for each in batches])


def _spread(probe: Probe, candidates: Integers) -> Integers:
    """A few that run evenly from low forecasts to high ones, so that their mean is near that of them all."""
    return candidates[np.argsort(_last(probe, candidates), kind="stable")[_CANDIDATES // 2 :: _CANDIDATES]]


def _in_common(probe: Probe, *pairs: Integers) -> float:
    """The variance that two sets of stretches share, on the scale of a swap's squared change."""
    signals = [probe.ask(each, each, ())[:, len(probe.live) // 2 :].ravel() for each in pairs]
    return max(2 * float(np.cov(signals)[0, 1]), 0)


def _influence(probe: Probe, rows: Integers, donors: Integers) -> tuple["pd.Series[float]", "pd.Series[float]"]:
    """The mean squared change in the signal when each input is swapped, and the lags that have most of that."""
    untouched, warm = probe.ask(rows, donors, ()), len(probe.live) // 2
    counted = probe.table.counted[rows] & probe.table.counted[donors]

    def response(name: str, step: int | None = None) -> Floats:
        squares: Floats = np.mean(counted * (probe.ask(rows, donors, [name], step) - untouched) ** 2, axis=0)[warm:]
        return np.where(squares > _ROUNDING**2, squares, 0)

    whole = pd.Series({name: response(name).mean() for name in probe.inputs})
    by_lag = {name: response(name, warm) for name in whole[whole > 0].nlargest(_MOST_INPUTS).index}
    lags = {name: each.argmax() + 1 for name, each in by_lag.items() if each.max() > max(whole[name], each.sum()) / 2}
    return whole, pd.Series(lags, dtype=float)


def _parts(probe: Probe, usual: Integers, groups: dict[str, list[str]], forecast: Floats) -> "pd.Series[float]":
    """Gives the inputs their live values one after another, and averages each one's effect over two opposite orders.

    What a stretch is too short to show lies further back in the rate's own moves.
    """
    live, parts = np.broadcast_to(probe.live, usual.shape), pd.Series(0.0, list(groups))
    for order in list(groups), list(reversed(groups)):
        known = [[name for group in order[:count] for name in groups[group]] for count in range(len(order) + 1)]
        signals = [probe.ask(usual, live, names)[:, -1].mean() for names in known]
        parts[order] += np.diff(signals) / 2
    parts[probe.own if probe.own in groups else _REST] += probe.signal(forecast)[0] - signals[-1]
    return parts


def _sentence(parts: "pd.Series[float]", supplied: "pd.Series[float]", target: Target) -> str:
    """`supplied` is the size of each model's contribution."""
    words = target.words
    if not (parts.abs() >= _LEAST_PART).any():
        return "No input has any noticeable effect on this forecast."
    first, *others = parts.abs().nlargest(2).index
    text = f"The forecast, {words.forecast.format(words.amount(parts.sum()))}, "
    text += f"comes chiefly from {first} ({words.amount(parts[first])})"
    for second in (name for name in others if abs(parts[name]) >= _WORTH_NAMING * abs(parts[first])):
        link = " and" if parts[first] * parts[second] > 0 else ", offset by"
        text += f"{link} {second} ({words.amount(parts[second])})"
    if not supplied.any():
        return f"{text}."
    share = "most" if supplied.max() > supplied.sum() / 2 else "the largest share"
    return f"{text}, and the {supplied.idxmax()} model supplies {share} of it."
