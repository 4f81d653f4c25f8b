"""The article's binary Elman network: its traces, its two searches, and its contest with the majority."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evofx.api.contests import evaluate
from evofx.api.results import Result
from evofx.models.committee.recipes import RECIPES
from evofx.models.signals import directions
from evofx.options import Options
from evofx.search import Annealing, Greedy, Kicked, evolve
from evofx.stats.significance import SIGNIFICANT, mean_test
from evofx.studies.study import PAIR, Finding
from evofx.studies.traces import NETWORK, published_traces
from evofx.verdict.verdict import p_text

_LENGTHS, _STRETCHES = (40, 200, 1000), 20


def binary_elman(options: Options) -> Iterator[Finding]:
    contest = evaluate(PAIR, **options | {"models": ["binary-elman", "majority"], "plain": True})
    yield published_traces()
    yield _searches(contest)
    yield _against_majority(contest)


def _searches(contest: Result) -> Finding:
    moves, settings = directions(contest.panel.returns[1:]), contest.settings
    epochs, runs = settings["evaluations"] or RECIPES["binary-elman"].published.evaluations, []
    for length in (each for each in _LENGTHS if each < len(moves)):
        for start in np.linspace(0, len(moves) - length - 1, _STRETCHES).astype(int):
            x, y = moves[start : start + length, None], moves[start + 1 : start + length + 1]
            greedy, kicked, annealed = (
                evolve(NETWORK, search, x, y, evaluations=epochs, seed=np.random.default_rng([settings["seed"], start]))
                for search in (Greedy(), Kicked(), Annealing())
            )
            runs.append((length, greedy.loss, kicked.trace[-1][1], kicked.loss, annealed.loss))
    columns = {
        "greedy": "greedy",
        "variant_last": "variant, last kept",
        "variant_best": "variant, best seen",
        "annealing": "true annealing",
    }
    losses = pd.DataFrame(runs, columns=["steps", *columns]).set_index("steps")
    longest = losses[losses.index == losses.index.max()]

    def against_greedy(search: str) -> str:
        gain = mean_test((longest.greedy - longest[search]).to_numpy())
        if min(gain.p_value, 1 - gain.p_value) > SIGNIFICANT / 2 or longest.greedy.equals(longest[search]):
            return "about as well"
        return "better" if gain.statistic > 0 else "worse"

    return Finding(
        "Annealing against greedy",
        "The article finds that its annealing variant trains better than greedy on long series. Below are the shares "
        f"of misses in training, averaged over {_STRETCHES} stretches of EUR/USD, after {epochs:,} epochs.",
        losses.groupby("steps").mean().rename(index="{:,} steps".format),
        f"Against greedy on the longest, the variant as published does {against_greedy('variant_last')}, its "
        f"best-seen network {against_greedy('variant_best')}, and true annealing {against_greedy('annealing')}.",
        {key: (header, ".1%") for key, header in columns.items()},
    )


def _against_majority(contest: Result) -> Finding:
    names, table = ["binary-elman", "majority"], contest.forecasts
    network, majority = ((table[name] * table.actual > 0).to_numpy(float) for name in names)
    lead = mean_test(majority - network)
    p_value = min(2 * min(lead.p_value, 1 - lead.p_value), 1) if lead.statistic else 1.0
    winner = "The majority wins" if lead.statistic > 0 else "The network wins"
    return Finding(
        "The network against the majority",
        "The article finds that the average of past directions forecasts better than its network. "
        f"Below are {contest.test_steps:,} out-of-sample days, with 95% intervals.",
        contest.scores.loc[names, ["hit_rate", "hit_low", "hit_high", "direction_p_value"]],
        f"{winner if p_value < SIGNIFICANT else 'Neither is reliably the better'} ({p_text(p_value)}). "
        + contest.verdict.headline,
        {
            "hit_rate": ("signs right", ".1%"),
            "hit_low": ("from", ".1%"),
            "hit_high": ("to", ".1%"),
            "direction_p_value": ("p against chance", "p"),
        },
    )
