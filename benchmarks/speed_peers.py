"""Whole searches beside the peers: how many candidates a second, and how soon a good one."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from types import SimpleNamespace

import numpy as np

import evofx
from benchmarks.peers import jax_binary
from benchmarks.peers.evosax_search import METHODS, STEP, ElmanProblem, Evosax, RBFProblem, key
from benchmarks.speed_tools import STEPS, alternately, euro, timed
from benchmarks.tables import print_table
from evofx.networks import RBF, BinaryElman, Elman, Genome
from evofx.search import Diploid, Genetic, Greedy, Search, SeparableCMA

_SEEDS = range(3)
_PEER_SECONDS = (0.25, 1.0)
_MOST_EVALUATIONS = 400_000

Peer = tuple[str, Callable[[], object], int]


def throughput() -> None:
    print_table(["Work", "Peer", "evofx, million steps/s", "Peer's", "Ratio"], _races())


def _races() -> Iterator[list[str]]:
    elman, rbf = ElmanProblem(10, *euro("elman")), RBFProblem(*euro("rbf"))
    yield _race("Elman 2-10-1, `Genetic(256)`", Elman(10), Genetic(256), "elman", _plain_ga(elman, 256, 100))
    yield _race("RBF 3-5-1, `Genetic(256)`", RBF(5), Genetic(256), "rbf", _plain_ga(rbf, 256, 100))
    yield _race("RBF 3-5-1, `Diploid(20)`", RBF(5), Diploid(20), "rbf", _plain_ga(rbf, 20, 1000))
    peer = "JAX", jax_binary.random_search(*euro("binary")), jax_binary.EVALUATIONS
    yield _race("binary Elman, 4 units, `Greedy()`", BinaryElman(4), Greedy(), "binary", peer)
    large = ElmanProblem(100, *euro("elman"))
    yield _race("Elman 2-100-1, `Genetic(256)`", Elman(100), Genetic(256), "elman", _plain_ga(large, 256, 8))


def _plain_ga(problem: ElmanProblem | RBFProblem, population: int, generations: int) -> Peer:
    peer = Evosax(problem, "SimpleGA", population, generations)
    return f"evosax `SimpleGA({population})`", partial(peer.advance, peer.start(0), key(0)), peer.evaluations


def _race(title: str, network: Elman | RBF | BinaryElman, search: Search, data: str, peer: Peer) -> list[str]:
    name, theirs, evaluations = peer
    ours = partial(evofx.evolve, network, search, *euro(data), evaluations=evaluations)
    repeats = 2 if network.hidden > 10 else 5
    # Our first turn is not counted: on the one core, the peer's threads are still spinning down.
    seconds = alternately(ours, ours, theirs, repeats=repeats)[1:]
    rates = np.array([ours().evaluations, evaluations]) * STEPS / seconds / 1e6
    return [title, name, *(f"{rate:,.{int(rate < 100)}f}" for rate in rates), f"{rates[0] / rates[1]:.1f}x"]


def loss() -> None:
    searches = {"`Genetic(256)`": Genetic(256), "`SeparableCMA()`": SeparableCMA()}
    problems = {"Elman 2-10-1": ElmanProblem(10, *euro("elman")), "RBF 3-5-1": RBFProblem(*euro("rbf"))}
    rows = (row for title, problem in problems.items() for row in _times_to_loss(title, problem, [*searches.values()]))
    print_table(["Work", "Loss", "evosax's best", "Its time", *searches], rows)


def _times_to_loss(title: str, problem: ElmanProblem | RBFProblem, searches: list[Search]) -> Iterator[list[str]]:
    """The least median loss that any of evosax's methods has reached by each time, and evofx's median time to it."""
    reached = {f"`{method}({size})`": _losses(problem, method, size) for method, size in METHODS}
    for column in range(len(_PEER_SECONDS)):
        best = min(reached, key=lambda name: reached[name][column, 1])
        seconds, goal = reached[best][column]
        times = [np.median([_time_to(goal, problem, search, seed) for seed in _SEEDS]) for search in searches]
        cells = [f"{time:.3f} s, {seconds / time:.1f}x" if time < np.inf else "not reached" for time in times]
        yield [title, f"{goal:.4f}", best, f"{seconds:.2f} s", *cells]


def _losses(problem: ElmanProblem | RBFProblem, method: str, population: int) -> np.ndarray:
    """For each time limit: when the loss then held was reached, and that loss."""
    peer, runs = Evosax(problem, method, population, 2048 // population), []
    for seed in _SEEDS:
        state, clock, records = peer.start(seed), 0.0, [(0.0, np.inf)]
        for turn in count():
            seconds, state = timed(partial(peer.advance, state, key(1000 * turn + seed)))
            if (clock := clock + seconds) > _PEER_SECONDS[-1]:
                break
            if state.best_fitness < records[-1][1]:
                records.append((clock, float(state.best_fitness)))
        runs.append([max(record for record in records if record[0] <= limit) for limit in _PEER_SECONDS])
    return np.median(runs, axis=0)


def _time_to(goal: float, problem: ElmanProblem | RBFProblem, search: Search, seed: int) -> float:
    # The peer's search space. From evofx's own, RBF widths never get narrow enough to fit single outliers, as these do.
    genome = Genome.of(problem.size, low=-1e3, high=1e3, scale=2 * STEP)
    network = SimpleNamespace(genome=lambda _: genome, predict=problem.network.predict, scorer=problem.network.scorer)
    run = partial(evofx.evolve, network, search, problem.x, problem.y, seed=seed, target=goal)
    run(evaluations=1)
    seconds, fit = timed(partial(run, evaluations=_MOST_EVALUATIONS))
    return seconds if fit.loss <= goal else np.inf
