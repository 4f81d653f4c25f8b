"""Things that pass for skill or for the lack of it, and how to name them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evofx.data import Panel
from evofx.models import MODELS
from evofx.models.lineup import ENSEMBLE
from evofx.stats.significance import mean_test
from evofx.targets import Target
from evofx.verdict.contest import Contest

_PLAUSIBLE_FOR_A_DAY, _PLAUSIBLE_AT_MOST, _DAYS_A_YEAR = 0.02, 0.5, 260
_CLEAR = 3  # standard errors
_ABSURD_ERROR = 2


def untradable_prices(panel: Panel) -> list[str]:
    return [f"Beware of the prices of {each}" for each in panel.artefacts]


def impossible_moves(panel: Panel) -> str:
    if not (count := panel.impossible_moves):
        return ""
    moves = "1 impossible move in the prices was" if count == 1 else f"{count:,} impossible moves in the prices were"
    return f"{moves} left out, as the notices explain."


def rollover_notice(contest: Contest) -> str:
    if not (count := int(np.sum(~contest.counted))):
        return ""
    return (
        f"{count:,} forecasts start or end around the 17:00 rollover in New York, when a wider spread moves the quote "
        "though the market has not moved. They are left out of the scores of skill and accuracy."
    )


def rollover_dip(contest: Contest) -> str:
    """Names a quote that moves one way as the spread widens, and back as it narrows."""
    panel = contest.panel
    if contest.counted.all():
        return ""
    turns = np.diff(panel.rollover.astype(float), prepend=np.nan)
    depths = (-turns * panel.returns)[turns != 0]
    depths = depths[~np.isnan(depths)]
    if len(depths) < 2 or abs(mean_test(depths).statistic) < _CLEAR:
        return ""
    moves, side = ("dips", "a bid") if depths.mean() > 0 else ("jumps", "an ask")
    return (
        f"The price {moves} by about {abs(depths.mean()) * 1e4:.2g} bp at the 17:00 rollover in New York and comes "
        f"back, as {side} does when the spread widens, so those moves count as no skill."
    )


def most_plausible_r_squared(contest: Contest) -> float:
    """More can be known of a year's move than of an hour's: 0.6% for an hour, 2% for a day, 7% for a month."""
    days = contest.target.horizon * _DAYS_A_YEAR / contest.panel.steps_per_year
    return float(min(_PLAUSIBLE_FOR_A_DAY * days**0.4, _PLAUSIBLE_AT_MOST))


def wrong_units(scores: pd.DataFrame, target: Target) -> Iterator[str]:
    """A notice for each outside model whose errors are too large for a poor forecast."""
    units = target.words.units
    for name, times in scores.rmse_ratio.items():
        if name not in (*MODELS, ENSEMBLE) and times > _ABSURD_ERROR:
            yield f"The errors of {name} are {times:,.1f} times the benchmark's. Are its forecasts in {units}?"


def likely_leak(contest: Contest) -> str:
    """The likeliest way for the future to have got in."""
    if contest.made_elsewhere:
        return "that no forecast used later prices, and that `origin` and `time` are not swapped"
    outside, surprises = [], contest.rows.next_returns - np.median(contest.rows.next_returns)
    for each in contest.panel.inputs:  # by signs, since one crash can swamp a test on the values themselves
        known = pd.Series(each.values[contest.origins])
        agreement = np.sign((known - known.median()).fillna(0).to_numpy() * surprises)
        outside.append((abs(mean_test(agreement).statistic), each.name))
    if outside and max(outside)[0] > _CLEAR:
        return f"that {max(outside)[1]} was really known as early as you said"
    if outside:
        return "that each input was really known as early as assumed, and has not been revised since"
    return "that the prices are neither averaged nor smoothed, and could really be dealt at"
