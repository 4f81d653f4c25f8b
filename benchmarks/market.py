"""How fast the artificial market runs beside one in Mesa, and how its cost grows. Needs the `peers` extra."""

from functools import partial

import evofx
from benchmarks.peers.mesa_market import Market
from benchmarks.speed_tools import fastest
from benchmarks.tables import print_table
from evofx.market import SHIPPED

TRADERS, STEPS, PEER_STEPS = 1000, 7000, 500


def rule_market_seconds(traders: int, steps: int, repeats: int = 5) -> float:
    """A whole call of `simulate`, with its checks and its setting up."""
    scenario = {"steps": steps, "rule_followers": {"count": traders}, "noise_traders": {"count": 0}}
    if blow_up := evofx.simulate(scenario).blow_up:
        raise RuntimeError(f"A run that stops early cannot be timed. {blow_up}")
    return fastest(partial(evofx.simulate, scenario), repeats)


def beside_mesa() -> None:
    """Mesa's setting up is not timed. The fastest of three such markets counts."""
    peer = TRADERS * PEER_STEPS / min(fastest(partial(Market(TRADERS).run, PEER_STEPS)) for _ in range(3))
    rates = {("Mesa", PEER_STEPS): peer}
    rates |= {("evofx", steps): TRADERS * steps / rule_market_seconds(TRADERS, steps) for steps in (PEER_STEPS, STEPS)}
    print_table(
        [f"{TRADERS:,} rule followers", "Steps", "Million trader-steps a second", "Times Mesa"],
        ([name, f"{steps:,}", f"{rate / 1e6:,.1f}", f"{rate / peer:.0f}"] for (name, steps), rate in rates.items()),
    )


def growth() -> None:
    timings = ((traders, rule_market_seconds(traders, STEPS, 3)) for traders in (1000, 10_000, 100_000))
    print_table(
        ["Rule followers", f"Seconds for {STEPS:,} steps", "Nanoseconds a trader-step"],
        ([f"{traders:,}", f"{seconds:.3f}", f"{1e9 * seconds / traders / STEPS:.2f}"] for traders, seconds in timings),
    )


def shipped() -> None:
    print_table(
        ["Scenario", "Seconds"], ([name, f"{fastest(partial(evofx.simulate, name), 2):.1f}"] for name in SHIPPED)
    )


if __name__ == "__main__":
    beside_mesa()
    growth()
    shipped()
