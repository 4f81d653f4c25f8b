"""The one loop of ask, score and tell.

It takes its steps as functions. When all are compiled, so is the loop, and a whole search runs without the GIL.
With a step in plain Python, the same source runs in the interpreter.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import typeof, types

from evofx.arrays import Floats, Singles
from evofx.errors import InputError
from evofx.networks import Genome
from evofx.networks.compiling import compiled, is_compiled
from evofx.networks.network import Scorer
from evofx.search.ledger import Ledger, record
from evofx.search.protocol import Search


class Batch(NamedTuple):
    """The latest candidates. A budget may end part-way through them, and the next run goes on from there."""

    candidates: Singles
    losses: Floats
    scored: int

    @classmethod
    def empty(cls, genome: Genome) -> "Batch":
        return cls(np.zeros((0, genome.size), np.float32), np.zeros(0), 0)


class Penalty(NamedTuple):
    weights: Floats
    """One a gene, or none for no penalty."""
    origin: Singles


@compiled
def penalise(penalty: Penalty, candidates: Singles, losses: Floats) -> None:
    """Add the penalty, and make every loss that is not a finite number the worst."""
    for gene in range(len(penalty.weights)):
        for n in range(len(losses)):
            losses[n] += penalty.weights[gene] * np.float64(candidates[n, gene] - penalty.origin[gene]) ** 2
    for n in range(len(losses)):
        if not math.isfinite(losses[n]):
            losses[n] = np.inf


@compiled
def _run(
    ask: Callable[[Any, int], Singles],
    score: Callable[[Any, Singles, Floats], None],
    penalise: Callable[[Penalty, Singles, Floats], None],
    tell: Callable[[Any, Singles, Floats], int],
    record: Callable[[Ledger, Singles, Floats, int, int, bool], None],
    state: Any,
    work: Any,
    penalty: Penalty,
    ledger: Ledger,
    batch: Batch,
    lookahead: int,
    budget: int,
    target: float,
) -> tuple[Singles, Floats, int]:
    candidates, losses, scored = batch
    while ledger.evaluations[0] < budget and (ledger.losses[0] > target or scored < len(candidates)):
        left = budget - ledger.evaluations[0]
        if scored == len(candidates):
            candidates, scored = ask(state, min(left, lookahead)), 0
            if len(losses) != len(candidates):
                losses = np.zeros(len(candidates))
        stop = min(scored + left, len(candidates))
        score(work, candidates[scored:stop], losses[scored:stop])
        penalise(penalty, candidates[scored:stop], losses[scored:stop])
        complete = stop == len(candidates)
        record(ledger, candidates, losses, scored, tell(state, candidates, losses) if complete else stop, complete)
        scored = stop
    return candidates, losses, scored


def runner(search: Search, state: Any, scorer: Scorer, penalty: Penalty, ledger: Ledger) -> Callable[..., Batch]:
    """`run(batch, budget, target)`, which searches until the ledger holds so many evaluations or so low a loss."""
    ask, tell = search.ask, search.tell
    if not (is_compiled(ask) and is_compiled(tell)):
        ask, tell = _guarded(search, ledger.champions.shape[1])
    data = state, scorer.work, penalty, ledger
    all_compiled = is_compiled(ask) and is_compiled(scorer.score)
    loop = _compiled_loop(*map(typeof, data)) if all_compiled else _run.py_func  # type: ignore[attr-defined]
    steps = ask, scorer.score, penalise, tell, record
    return lambda batch, budget, target: Batch(*loop(*steps, *data, batch, scorer.batch, budget, target))


@cache
def _compiled_loop(state: Any, work: Any, penalty: Any, ledger: Any) -> Any:
    """The steps are passed by address, so each is compiled once however it is combined with the others."""
    genes, losses, count = types.float32[:, ::1], types.float64[::1], types.int64
    steps = (
        genes(state, count),
        types.void(work, genes, losses),
        types.void(penalty, genes, losses),
        count(state, genes, losses),
        types.void(ledger, genes, losses, count, count, types.boolean),
    )
    batch = types.NamedTuple([genes, losses, count], Batch)
    arguments = *map(types.FunctionType, steps), state, work, penalty, ledger, batch, count, count, types.float64
    return _run.compile(arguments)  # type: ignore[attr-defined]


def _guarded(search: Search, size: int) -> tuple[Any, Any]:
    """A plain Python search's steps, checked, since kernels trust what they are given."""
    name = type(search).__name__

    def ask(state: Any, limit: int) -> Singles:
        candidates = np.array(search.ask(state, int(limit)), np.float32, order="C")
        if candidates.ndim != 2 or candidates.shape[1] != size or len(candidates) == 0:
            raise InputError(f"{name}.ask must return an array of shape (n, {size}), not {candidates.shape}.")
        return candidates

    def tell(state: Any, candidates: Singles, losses: Floats) -> int:
        used = search.tell(state, candidates.copy(), losses.copy())
        if used is not None and not (isinstance(used, int | np.integer) and 1 <= used <= len(losses)):
            raise InputError(f"{name}.tell must return None or a count from 1 to {len(losses)}, not {used!r}.")
        return len(losses) if used is None else int(used)

    return ask, tell
