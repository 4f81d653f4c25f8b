"""`evolve`: check the arguments, begin or resume a search, and run it."""

from dataclasses import is_dataclass

import numpy as np
from numpy.typing import ArrayLike

from evofx.errors import InputError, require_count, require_number
from evofx.networks import Genome, Network
from evofx.networks.network import Scorer
from evofx.networks.task import Task
from evofx.search.fit import Fit, Run
from evofx.search.ledger import Ledger
from evofx.search.loop import Batch, Penalty, penalise, runner
from evofx.search.protocol import LOOKAHEAD, Search
from evofx.search.saving import State, digest, restored, unsealed
from evofx.search.scoring import Loss, scorer_for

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
    loss: str | Loss | None = None,
    weights: ArrayLike | None = None,
    resets: ArrayLike | None = None,
    penalty: float = 0.0,
    target: float | None = None,
    start: State | None = None,
) -> Fit:
    """Search for the genes with which `network` best forecasts y (steps,) from x (steps, inputs).

    Args:
        evaluations: how many candidates to score in this call.
        loss: "squared", "misses", "qlike", or a function of one candidate's forecasts and y. By default misses for
            the binary network and squared for others. It is averaged over the steps.
        weights: each step's weight in that average. 0 leaves a step out, though the state still runs through it.
        resets: True where the network's state restarts, before that step.
        penalty: adds `penalty * sum(genome.penalty * (genes - genome.origin) ** 2)` to the loss.
        target: stop after the generation that reaches this loss.
        start: an earlier `fit.state`, which overrides the seed. On the same data the search resumes exactly. On
            other data its survivors are rescored and live on, with a new count, history and champion.
    """
    _require_parts("network", network, "genome", "predict")
    _require_parts("search", search, "begin", "ask", "tell")
    require_count("evaluations", evaluations, 1, MAX_EVALUATIONS)
    require_number("penalty", penalty, 0, 1e15)
    if target is not None:
        require_number("target", target, -np.inf, 1e300)
    own_loss = loss if callable(loss) else None
    name = getattr(network, "default_loss", "squared") if loss is None or callable(loss) else loss
    task = Task.of(x, y, name, weights, resets)._replace(batch=int(getattr(search, "population", LOOKAHEAD)))
    genome = _genome_of(network, task.x.shape[1])
    scorer = scorer_for(network, task, own_loss, y)
    pull = Penalty(penalty * genome.penalty.astype(np.float64) if penalty else np.zeros(0), genome.origin)

    setup = f"{_describe(search)} on {_describe(network)} with {task.x.shape[1]} input(s) and {genome.size} genes"
    data = digest(*task, pull.weights, own_loss is None)
    run = Run(setup, data, search.begin(genome, _generator(seed)), Ledger.of(genome), Batch.empty(genome))
    if start is not None:
        run = _continued(run, unsealed(start), search, scorer, pull)

    ledger, batch, advance = run.ledger, run.batch, runner(search, run.search, genome, scorer, pull, run.ledger)
    budget, goal = int(ledger.evaluations[0]) + int(evaluations), -np.inf if target is None else float(target)
    stride = scorer.batch * max(_WORK_BETWEEN_INTERRUPTS // (scorer.batch * genome.size * len(task.x)), 1)
    while ledger.evaluations[0] < budget and (ledger.losses[0] > goal or batch.scored < len(batch.candidates)):
        batch = advance(batch, min(int(ledger.evaluations[0]) + stride, budget), goal)
    if ledger.losses[0] == np.inf:
        raise InputError("No candidate had a finite loss. Check the loss, and scale x and y to about 1.")
    genes, best = ledger.champions[0].astype(np.float64), float(ledger.losses[0])
    return Fit(network, genes, best, search, int(ledger.evaluations[0]), run._replace(batch=batch))


def _genome_of(network: Network, inputs: int) -> Genome:
    genome = network.genome(inputs)
    if not isinstance(genome, Genome):
        raise InputError(f"{type(network).__name__}.genome must return a Genome; build one with Genome.of.")
    # `_replace` checks nothing, and compiled searches trust the arrays' lengths.
    regular = all(isinstance(part, np.ndarray) and part.shape == (genome.size,) for part in genome)
    if regular and all(part.flags.c_contiguous for part in genome):
        return genome
    return Genome.of(genome.size, **genome._asdict())


def _continued(fresh: Run, state: State, search: Search, scorer: Scorer, pull: Penalty) -> Run:
    if str(state["setup"]) != fresh.setup:
        raise InputError(f"start comes from {state['setup']}, so it cannot continue as {fresh.setup}.")
    if str(state["data"]) == fresh.data:
        # A user's loss has no fingerprint, so see whether it still gives the champion the same score.
        champion, loss = state["ledger.champions"][:1].copy(), np.zeros(1)
        scorer.score(scorer.work, champion, loss)
        penalise(pull, champion, loss)
        if np.isclose(loss[0], state["ledger.losses"][0], rtol=1e-5, atol=0):
            return Run(*(restored(name, part, state) for name, part in fresh._asdict().items()))
    _require_parts("search that meets new data", search, "forget")
    survivors = restored("search", fresh.search, state)
    search.forget(survivors)
    return fresh._replace(search=survivors)


def _require_parts(what: str, value: object, *methods: str) -> None:
    if isinstance(value, type):
        raise InputError(f"The {what} must be an instance: write {value.__name__}(), not {value.__name__}.")
    if not all(callable(getattr(value, method, None)) for method in methods):
        raise InputError(f"{value!r} is not a {what}, which has the methods {', '.join(methods)}.")


def _describe(settings: object) -> str:
    name = type(settings).__name__
    if not is_dataclass(settings):
        return name
    plain = {key: value for key, value in getattr(settings, "__dict__", {}).items() if np.isscalar(value)}
    return f"{name}({', '.join(f'{key}={value!s}' for key, value in plain.items())})"


def _generator(seed: int | np.random.Generator) -> np.random.Generator:
    """A generator of the run's own, so that later draws from the caller's cannot change its saved state."""
    if isinstance(seed, np.random.Generator):
        return np.random.default_rng(seed.integers(2**63, size=2))
    require_count("seed", seed, 0, 2**128)
    return np.random.default_rng(seed)
