"""The one loop of ask, score and tell.

It takes its steps as functions. When all are compiled, so is the loop, and a whole search runs without the GIL.
With a step in plain Python, the same source runs in the interpreter.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import types

from evofx.arrays import Floats, Singles
from evofx.compute.compiling import Step, compiled
from evofx.compute.packing import Packed, PackedType
from evofx.compute.workers import plain_interrupts
from evofx.errors import InputError
from evofx.networks import Genome
from evofx.networks.checks import numbers
from evofx.networks.network import Scorer
from evofx.search.draws import feasible
from evofx.search.logbook import Logbook, record
from evofx.search.protocol import MAX_POPULATION, Search


class Batch(NamedTuple):
    """The latest candidates. A budget may end part-way through them, and the next run goes on from there."""

    candidates: Singles
    losses: Floats
    """Of those scored so far."""
    scored: int

    @classmethod
    def empty(cls, genome: Genome) -> "Batch":
        return cls(np.zeros((0, genome.size), np.float32), np.zeros(0), 0)


class Penalty(NamedTuple):
    weights: Floats
    """One a gene, or none for no penalty."""
    origin: Singles


@Step
def penalise(penalty: Penalty, candidates: Singles, losses: Floats) -> None:
    """Add the penalty, and make every loss that is not a finite number the worst."""
    for gene in range(len(penalty.weights)):
        for n in range(len(losses)):
            losses[n] += penalty.weights[gene] * np.float64(candidates[n, gene] - penalty.origin[gene]) ** 2
    for n in range(len(losses)):
        if not math.isfinite(losses[n]):
            losses[n] = np.inf


def _run(
    ask: Callable[[Any, int], Singles],
    score: Callable[[Any, Singles, Floats], None],
    penalise: Callable[[Penalty, Singles, Floats], None],
    tell: Callable[[Any, Singles, Floats], int],
    record: Callable[[Logbook, Singles, Floats, int, int, bool], None],
    state: Any,
    work: Any,
    penalty: Penalty,
    logbook: Logbook,
    candidates: Singles,
    losses: Floats,
    scored: int,
    lookahead: int,
    budget: int,
    target: float,
) -> tuple[Singles, int]:
    while logbook.evaluations[0] < budget and (logbook.losses[0] > target or scored < len(candidates)):
        left = budget - logbook.evaluations[0]
        if scored == len(candidates):
            candidates, scored = ask(state, min(left, lookahead)), 0
        stop = min(scored + left, len(candidates))
        part, its_losses = candidates[scored:stop], losses[scored:stop]
        score(work, part, its_losses)
        penalise(penalty, part, its_losses)
        complete = stop == len(candidates)
        used = tell(state, candidates, losses[:stop]) if complete else stop
        record(logbook, candidates, losses, scored, used, complete)
        scored = stop
    return candidates, scored


_COMPILED_RUN: Any = compiled(_run, returns_array=True)


def runner(
    search: Search, state: Any, genome: Genome, scorer: Scorer, penalty: Penalty, logbook: Logbook
) -> Callable[[Batch, int, float], Batch]:
    """`run(batch, budget, target)`, which searches until the logbook holds so many evaluations or so low a loss."""
    ask, tell, score, work = search.ask, search.tell, scorer.score, scorer.work
    if isinstance(ask, Step) and isinstance(tell, Step):
        state = Packed(state)
    else:
        ask, tell = _guarded(search, genome)
    data = state, Packed(work) if isinstance(score, Step) else work, Packed(penalty), Packed(logbook)
    loop: Any = _run
    steps = ask, score, penalise, tell, record
    if all(isinstance(step, Step) for step in steps):
        loop, steps = _compiled_loop(steps, *(packed._numba_type_ for packed in data))

    def run(batch: Batch, budget: int, target: float) -> Batch:
        losses = np.empty(MAX_POPULATION)
        losses[: batch.scored] = batch.losses
        with plain_interrupts():
            candidates, scored = loop(
                *steps, *data, batch.candidates, losses, batch.scored, scorer.batch, budget, target
            )
        return Batch(candidates.copy(), losses[:scored].copy(), scored)

    return run


@cache
def _compiled_loop(steps: tuple[Step, ...], state: Any, work: Any, penalty: Any, logbook: Any) -> tuple[Any, Any]:
    """The steps and their data are passed by address, so one compiled loop serves every search and network."""
    genes, losses, count, anything = types.float32[:, ::1], types.float64[::1], types.int64, PackedType({})
    scoring = types.void(anything, genes, losses)
    recording = types.void(logbook, genes, losses, count, count, types.boolean)
    signatures = genes(anything, count), scoring, scoring, count(anything, genes, losses), recording
    pointers = tuple(map(Step.pointer, steps, (state, work, penalty, state, logbook), signatures))
    arguments = anything, anything, anything, logbook, genes, losses, count, count, count, types.float64
    return _COMPILED_RUN.compile((*map(types.FunctionType, signatures), *arguments)), pointers


def _guarded(search: Search, genome: Genome) -> tuple[Any, Any]:
    """A plain Python search's steps, checked, since kernels trust what they are given."""
    name = type(search).__name__

    def ask(state: Any, limit: int) -> Singles:
        candidates = numbers(f"The result of {name}.ask", search.ask(state, int(limit)))
        if candidates.ndim != 2 or candidates.shape[1] != genome.size or not 1 <= len(candidates) <= MAX_POPULATION:
            raise InputError(
                f"{name}.ask must return an array of shape (n, {genome.size}), with n from 1 to {MAX_POPULATION:,}, "
                f"not {candidates.shape}."
            )
        if np.isnan(candidates).any():
            raise InputError(f"{name}.ask returned a gene that is NaN.")
        return np.ascontiguousarray(feasible(genome, candidates))

    def tell(state: Any, candidates: Singles, losses: Floats) -> int:
        used = search.tell(state, candidates.copy(), losses.copy())
        if used is not None and not (isinstance(used, int | np.integer) and 1 <= used <= len(losses)):
            raise InputError(f"{name}.tell must return None or a count from 1 to {len(losses)}, not {used!r}.")
        return len(losses) if used is None else int(used)

    return ask, tell
