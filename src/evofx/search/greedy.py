"""The published greedy search, and its variant that is kicked out of each optimum.

Both are sequential, but their draws do not depend on the kept network. So a batch of trials is scored at once, the
first that would have been kept is kept, and the next batch starts from the epoch after it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evofx.arrays import Floats, Integers, Singles
from evofx.compute.compiling import Step, array_step, inlined
from evofx.compute.vectors import aligned, convert, fma, load, maximum, minimum, store
from evofx.errors import require_count
from evofx.networks import Genome
from evofx.search import glibc
from evofx.search.draws import Stream, peek, skip, stream_from
from evofx.search.protocol import LOOKAHEAD

_TRACE_LENGTH = 2048
_CACHED_GENES = 16_384
_SPAN = 16  # genes drawn at once
_RUNGS = 6
_LADDER = 2.0 ** -np.arange(1, _RUNGS + 1)  # real genes move by these shares of their scale, epoch by epoch
_STEP, _LOW, _HIGH, _BASE = range(4)
_GOLDEN = np.arange(1, _SPAN + 1, dtype=np.uint32) * np.uint32(0x9E3779B9)


class GreedyState(NamedTuple):
    genome: Genome
    period: int
    stream: Stream
    rand: Integers
    """The state of glibc's generator, or empty."""
    rand_ahead: Integers
    kept: Singles
    kept_loss: Floats
    epoch: Integers
    trace: Floats
    """Rows of epoch and loss."""
    traced: Integers
    rules: Singles
    """(rung of the ladder, step | low | high | base, padded genes): a trial is base + step * u within the bounds."""
    trials: Singles


@inlined
def _draw_with_rand(state: GreedyState, first: int, count: int) -> None:
    ahead, rules, size = state.rand_ahead, state.rules, len(state.kept)
    for word in range(len(ahead)):
        ahead[word] = state.rand[word]
    for n in range(first, count):
        rung = (state.epoch[0] + n) % _RUNGS
        for gene in range(size):
            value = rules[rung, _BASE, gene] + rules[rung, _STEP, gene] * (1 - glibc.rand(ahead) % 3)
            state.trials[n, gene] = min(max(value, rules[rung, _LOW, gene]), rules[rung, _HIGH, gene])


@inlined
def _draw_with_stream(state: GreedyState, first: int, count: int) -> None:
    rules, size, padded = state.rules, len(state.kept), state.rules.shape[2]
    rung = (state.epoch[0] + first) % _RUNGS
    for n in range(first, count):
        key = peek(state.stream, n - first)
        counters = load(_GOLDEN, 0, _SPAN) + key
        rule, rung = rung * 4 * padded, rung + 1 if rung + 1 < _RUNGS else 0
        for gene in range(0, size, _SPAN):
            # Wellons's lowbias32 hash, salted with the other half of the trial's key.
            z = (counters ^ counters >> 16) * 0x7FEB352D ^ key >> np.uint64(32)
            z = (z ^ z >> 15) * 0x846CA68B
            u = convert((z >> 8) * 3 >> 24, np.float32) - 1
            at = rule + gene
            value = fma(u, load(rules, at + _STEP * padded, _SPAN), load(rules, at + _BASE * padded, _SPAN))
            value = maximum(value, load(rules, at + _LOW * padded, _SPAN))
            store(state.trials, n * size + gene, minimum(value, load(rules, at + _HIGH * padded, _SPAN)))
            counters = counters + _GOLDEN[-1]


@array_step
def _ask(state: GreedyState, limit: int) -> Singles:
    size, count = len(state.kept), min(limit, len(state.trials) - _SPAN)
    first = int(state.epoch[0] == 0)  # epoch 0 scores the kept network itself
    for gene in range(size):
        state.trials[0, gene] = state.kept[gene]
        for rung in range(_RUNGS):
            state.rules[rung, _BASE, gene] = (state.kept if state.genome.accumulates[gene] else state.genome.origin)[
                gene
            ]
    if len(state.rand):
        _draw_with_rand(state, first, count)
    else:
        _draw_with_stream(state, first, count)
    return state.trials[:count]


@Step
def _tell(state: GreedyState, candidates: Singles, losses: Floats) -> int:
    start, used = state.epoch[0], len(losses)
    kick = -start % state.period
    for n in range(used):
        if losses[n] < state.kept_loss[0] or n == kick:
            for gene in range(len(state.kept)):
                state.kept[gene] = candidates[n, gene]
            state.kept_loss[0] = losses[n]
            row = min(state.traced[0], _TRACE_LENGTH - 1)
            state.trace[row, 0], state.trace[row, 1], state.traced[0] = start + n, losses[n], row + 1
            used = n + 1
            break
    drawn = used - (start == 0)
    skip(state.stream, drawn)
    if len(state.rand):
        for _ in range(drawn * len(state.kept)):
            glibc.rand(state.rand)
    state.epoch[0] += used
    return used


@dataclass(frozen=True)
class Greedy:
    """From the origin, each epoch draws -1, 0 or 1 for every gene, and keeps the trial if it is strictly better.

    The draw is added to a gene that accumulates, and replaces any other. With `glibc_seed`, draws come from glibc's
    rand() and not from `evolve`'s seed; the published runs used 1.
    """

    glibc_seed: int | None = None

    ask = staticmethod(_ask)
    tell = staticmethod(_tell)

    def __post_init__(self) -> None:
        if self.glibc_seed is not None:
            require_count("glibc_seed", self.glibc_seed, 1, 2**31 - 2)

    def begin(self, genome: Genome, rng: np.random.Generator) -> GreedyState:
        rules = aligned(_RUNGS, 4, genome.size + -genome.size % _SPAN)
        real_steps = np.where(genome.accumulates, _LADDER[:, None], 1) * genome.scale
        rules[:, _STEP, : genome.size] = np.where(genome.integer, 1, real_steps)
        rules[:, _LOW, : genome.size], rules[:, _HIGH, : genome.size] = genome.low, genome.high
        rand = np.zeros(0, np.int64) if self.glibc_seed is None else glibc.seeded(int(self.glibc_seed))
        most_trials = min(max(_CACHED_GENES // genome.size, 128), LOOKAHEAD)
        return GreedyState(
            genome=genome,
            period=2**62,
            stream=stream_from(rng),
            rand=rand,
            rand_ahead=rand.copy(),
            kept=genome.origin.copy(),
            kept_loss=np.full(1, np.inf),
            epoch=np.zeros(1, np.int64),
            trace=np.zeros((_TRACE_LENGTH, 2)),
            traced=np.zeros(1, np.int64),
            rules=rules,
            trials=np.zeros((most_trials + _SPAN, genome.size), np.float32),  # the last vector runs past the last trial
        )

    def forget(self, state: GreedyState) -> None:
        state.kept_loss[0], state.epoch[0], state.traced[0] = np.inf, 0, 0

    def trace(self, state: GreedyState) -> tuple[tuple[int, float], ...]:
        return tuple((int(epoch), loss) for epoch, loss in state.trace[: state.traced[0]].tolist())


@dataclass(frozen=True)
class Kicked(Greedy):
    """The published "annealing": greedy, but every `period` epochs the trial is kept however bad it is."""

    period: int = 5000

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("period", self.period, 1, 10**12)

    def begin(self, genome: Genome, rng: np.random.Generator) -> GreedyState:
        return super().begin(genome, rng)._replace(period=int(self.period))
