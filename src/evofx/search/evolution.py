"""`evolve`: check the arguments, begin or resume a search, and run it."""

import numpy as np
from numpy.typing import ArrayLike

from evofx.errors import InputError, require_count, require_number
from evofx.networks import Genome, Loss, Network
from evofx.networks.network import Scorer
from evofx.networks.problem import Problem
from evofx.search.fit import SAVED_AS, Conditions, Fit, Snapshot
from evofx.search.logbook import Logbook
from evofx.search.loop import Batch, Penalty, penalise, runner
from evofx.search.protocol import LOOKAHEAD, Search
from evofx.search.saving import SavedState, restored, unsealed
from evofx.search.scoring import scorer_for

MAX_EVALUATIONS = 10**10
_WORK_BETWEEN_INTERRUPTS = 4 * 10**9  # genes times steps: a second or less


def evolve(
    network: Network,
    search: Search,
    x: ArrayLike,
    y: ArrayLike,
    *,
    evaluations: int,
    seed: int | np.random.Generator = 0,
    loss: Loss | None = None,
    weights: ArrayLike | None = None,
    resets: ArrayLike | None = None,
    penalty: float = 0.0,
    target: float | None = None,
    start: SavedState | None = None,
) -> Fit:
    """Search for the genes with which `network` best forecasts y (steps,) from x (steps, inputs).

    Args:
        evaluations: how many candidates to score in this call.
        loss: "squared", "misses", "qlike", "profit", `Profit(cost)`, or a function of one candidate's forecasts and y.
            By default misses for the binary network and squared for others. It is averaged over the steps.
        weights: each step's weight in that average. 0 leaves a step out, though the state still runs through it.
        resets: True where the network's state restarts, before that step.
        penalty: adds `penalty * sum(genome.penalty * (genes - genome.origin) ** 2)` to the loss.
        target: stop after the generation that reaches this loss.
        start: an earlier `fit.state`, which overrides the seed. On the same data the search resumes exactly. On
            other data its survivors are rescored and live on, with a new count, history and champion.
    """
    _require_parts("network", network, "genome", "predict")
    _require_parts("search", search, "begin", "ask", "tell")
    _require_parts("loss", loss)
    require_count("evaluations", evaluations, 1, MAX_EVALUATIONS)
    require_number("penalty", penalty, 0, 1e15)
    if target is not None:
        require_number("target", target, -np.inf, 1e300)
    own_loss = loss if callable(loss) else None
    built_in = getattr(network, "default_loss", "squared") if loss is None or callable(loss) else loss
    problem = Problem.of(x, y, built_in, weights, resets, int(getattr(search, "population", LOOKAHEAD)))
    genome = _genome_of(network, problem.x.shape[1])
    scorer = scorer_for(network, problem, own_loss, y)
    pull = Penalty(penalty * genome.penalty.astype(np.float64) if penalty else np.zeros(0), genome.origin)
    conditions = Conditions(network, search, problem, pull, own_loss is None)

    snapshot = Snapshot(search.begin(genome, _generator(seed)), Logbook.of(genome), Batch.empty(genome))
    state, logbook, batch = snapshot if start is None else _continued(snapshot, unsealed(start), conditions, scorer)
    advance = runner(search, state, genome, scorer, pull, logbook)
    budget, goal = int(logbook.evaluations[0]) + int(evaluations), -np.inf if target is None else float(target)
    stride = scorer.batch * max(_WORK_BETWEEN_INTERRUPTS // (scorer.batch * genome.size * len(problem.x)), 1)
    while logbook.evaluations[0] < budget and (logbook.losses[0] > goal or batch.scored < len(batch.candidates)):
        batch = advance(batch, min(int(logbook.evaluations[0]) + stride, budget), goal)
    if logbook.losses[0] == np.inf:
        raise InputError("No candidate had a finite loss. Check the loss, and scale x and y to about 1.")
    genes, best = logbook.champions[0].astype(np.float64), float(logbook.losses[0])
    return Fit(network, genes, best, search, int(logbook.evaluations[0]), conditions, Snapshot(state, logbook, batch))


def _genome_of(network: Network, inputs: int) -> Genome:
    genome = network.genome(inputs)
    if not isinstance(genome, Genome):
        raise InputError(f"{type(network).__name__}.genome must return a Genome; build one with Genome.of.")
    # `_replace` checks nothing, and compiled searches trust the arrays' lengths.
    shape = (genome.size,)
    if all(isinstance(part, np.ndarray) and part.shape == shape and part.flags.c_contiguous for part in genome):
        return genome
    return Genome.of(genome.size, **genome._asdict())


def _continued(fresh: Snapshot, saved: SavedState, conditions: Conditions, scorer: Scorer) -> Snapshot:
    if str(saved["setup"]) != conditions.description:
        raise InputError(f"start comes from {saved['setup']}, so it cannot continue as {conditions.description}.")
    earlier = Snapshot(*(restored(name, part, saved) for name, part in zip(SAVED_AS, fresh, strict=True)))
    if str(saved["data"]) == conditions.fingerprint:
        # A user's loss has no fingerprint, so see whether it still gives the champion the same score.
        champion, loss = earlier.logbook.champions[:1].copy(), np.zeros(1)
        scorer.score(scorer.work, champion, loss)
        penalise(conditions.penalty, champion, loss)
        if np.isclose(loss[0], earlier.logbook.losses[0], rtol=1e-5, atol=0):
            return earlier
    _require_parts("search that meets new data", conditions.search, "forget")
    conditions.search.forget(earlier.state)
    return fresh._replace(state=earlier.state)


def _require_parts(what: str, value: object, *methods: str) -> None:
    if isinstance(value, type):
        raise InputError(f"The {what} must be an instance: write {value.__name__}(), not {value.__name__}.")
    for method in methods:
        if not callable(getattr(value, method, None)):
            raise InputError(f"{value!r} is not a {what}, which has the methods {', '.join(methods)}.")


def _generator(seed: int | np.random.Generator) -> np.random.Generator:
    """A generator of the run's own, so that later draws from the caller's cannot change its saved state."""
    if isinstance(seed, np.random.Generator):
        return np.random.default_rng(seed.integers(2**63, size=2))
    require_count("seed", seed, 0, 2**128)
    return np.random.default_rng(seed)
