"""How fast the artificial market runs beside one in Mesa, and how its cost grows. Needs the `peers` extra."""

from functools import partial

import evofx
from benchmarks.peers.mesa_market import Market
from benchmarks.tables import print_table
from benchmarks.timing import alternately
from evofx.market import SHIPPED

TRADERS, STEPS, PEER_STEPS = 1000, 7000, 500
CROWDS = (1000, 10_000, 100_000)


def rule_market(traders: int, steps: int) -> None:
    """A whole call of `simulate`, with its checks and its setting up."""
    scenario = {"steps": steps, "rule_followers": {"count": traders}, "noise_traders": {"count": 0}}
    if blow_up := evofx.simulate(scenario).blow_up:
        raise RuntimeError(f"A run that stops early cannot be timed. {blow_up}")


def beside_mesa() -> None:
    """Mesa's setting up is not timed, and the fastest of three such markets counts."""
    peers = [partial(Market(TRADERS).run, PEER_STEPS) for _ in range(3)]
    ours = [partial(rule_market, TRADERS, steps) for steps in (PEER_STEPS, STEPS)]
    *peer, short, long = alternately(*peers, *ours, repeats=5)
    runs = ("Mesa", PEER_STEPS, min(peer)), ("evofx", PEER_STEPS, short), ("evofx", STEPS, long)
    rates = [(name, steps, TRADERS * steps / seconds) for name, steps, seconds in runs]
    print_table(
        [f"{TRADERS:,} rule followers", "Steps", "Million trader-steps a second", "Times Mesa"],
        ([name, f"{steps:,}", f"{rate / 1e6:,.1f}", f"{rate / rates[0][2]:.0f}"] for name, steps, rate in rates),
    )


def growth() -> None:
    timings = alternately(*(partial(rule_market, traders, STEPS) for traders in CROWDS), repeats=3)
    print_table(
        ["Rule followers", f"Seconds for {STEPS:,} steps", "Nanoseconds a trader-step"],
        (
            [f"{traders:,}", f"{seconds:.3f}", f"{1e9 * seconds / traders / STEPS:.2f}"]
            for traders, seconds in zip(CROWDS, timings, strict=True)
        ),
    )


def shipped() -> None:
    timings = alternately(*(partial(evofx.simulate, name, jobs=1) for name in SHIPPED), repeats=2)
    print_table(["Scenario", "Seconds"], zip(SHIPPED, timings.round(2), strict=True))


if __name__ == "__main__":
    beside_mesa()
    growth()
    shipped()
