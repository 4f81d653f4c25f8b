"""Scores in parts of the test period, since an average can hide skill that came and went."""

from itertools import combinations, pairwise
from typing import Any

import numpy as np
import pandas as pd

from evofx.verdict.contest import Contest
from evofx.verdict.scores import accuracy

_MOST_PERIODS, _FEWEST_ROWS, _MOST_MODELS = 6, 20, 15
_SCORES = ["rmse_ratio", "r_squared", "hit_rate", "qlike"]
_BLOCKS, _LONGEST_STRETCH = 12, 8
_UNEVEN = 3.1  # standard errors; steady skill has such a stretch about one time in twenty
_NO_SIGN_OF_SKILL = 1.0


def scores_by_period(contest: Contest) -> pd.DataFrame:
    """`start`, `end`, `steps`, `model` and the scores, for the benchmarks and the leading models."""
    rows, shown = len(contest.times), {*contest.target.benchmarks, *contest.ranked[:_MOST_MODELS]}
    names = [name for name in contest.forecasts if name in shown]
    count = int(np.clip(rows // max(_FEWEST_ROWS, contest.overlap), 1, _MOST_PERIODS))
    parts = []
    for first, stop in pairwise(np.linspace(0, rows, count + 1, dtype=int)):
        start, end = (contest.panel.label(contest.times[row]) for row in (first, stop - 1))
        scores = accuracy(contest, names, slice(first, stop)).reindex(columns=_SCORES).reset_index(drop=True)
        parts.append(pd.DataFrame({"start": start, "end": end, "steps": stop - first, "model": names}).join(scores))
    return pd.concat(parts, ignore_index=True)


def period_records(periods: pd.DataFrame) -> list[dict[str, Any]]:
    """The same, nested as the JSON has it."""
    return [
        {"start": start, "end": end, "steps": steps, "models": part.set_index("model")[_SCORES].to_dict("index")}
        for (start, end, steps), part in periods.groupby(["start", "end", "steps"], sort=False)
    ]


def only_stretch(contest: Contest, name: str) -> tuple[str, str] | None:
    """The first and last dates of a stretch in which the model did far better, if the rest shows no sign of skill."""
    gains, rows, overlap = contest.gains(name)
    if len(gains) < _BLOCKS or not (error := gains.std() * np.sqrt(overlap)):
        return None
    edges = np.linspace(0, len(gains), _BLOCKS + 1, dtype=int)
    spans = [(first, stop) for first, stop in combinations(range(_BLOCKS + 1), 2) if stop - first <= _LONGEST_STRETCH]
    firsts, stops = edges[np.array(spans).T]
    totals = np.append(0, np.cumsum(gains)) / error
    inside, within = totals[stops] - totals[firsts], stops - firsts
    outside, without = totals[-1] - inside, len(gains) - within
    contrasts = (inside / within - outside / without) / np.sqrt(1 / within + 1 / without)
    best = contrasts.argmax()
    if contrasts[best] < _UNEVEN or outside[best] / np.sqrt(without[best]) > _NO_SIGN_OF_SKILL:
        return None
    start, end = (contest.panel.label(contest.panel.times[rows[each]]) for each in (firsts[best], stops[best] - 1))
    return start, end
