"""Searches beside the peers: how many candidates a second, and how soon a good one."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from types import SimpleNamespace

import numba
import numpy as np

import evofx
from benchmarks.peers import jax_binary, jax_tables
from benchmarks.peers.evosax_search import METHODS, STEP, ElmanProblem, Evosax, RBFProblem, key
from benchmarks.speed_series import STEPS, euro
from benchmarks.tables import print_table
from benchmarks.timing import alternately, timed
from evofx.arrays import Singles
from evofx.compute.packing import Packed
from evofx.compute.vectors import LANES, aligned, fma, load, store
from evofx.models.committee.recipes import TABLE_EVALUATIONS
from evofx.models.committee.state_table import symbols_of
from evofx.models.committee.table_search import LINEAGES, TableSearch
from evofx.networks import RBF, BinaryElman, Elman, Genome
from evofx.networks.problem import Problem
from evofx.search import Annealing, Diploid, Genetic, Greedy, MirroredES, Search
from evofx.search.draws import scattered

_PEER_SEEDS, _SEEDS = range(3), range(15)
_PEER_SECONDS = (0.25, 1.0)
_MOST_EVALUATIONS = 200_000
_WIDTH, _ROUNDS = 12 * LANES, 1_000_000

Network = Elman | RBF | BinaryElman
Peer = tuple[str, Callable[[], object], int]
"""Its name, a compiled search, and how many candidates that scores."""


def throughput() -> None:
    print_table(["Work", "Peer", "Kernel alone", "Whole search", "Peer's", "Ratio", "Share of peak"], _races())
    print_table(["Tables", "Whole search", "JAX's", "Ratio", "JAX's with 4,096 lineages", "Ratio"], _table_races())


def _races() -> Iterator[list[str]]:
    elman, rbf, large = ElmanProblem(10, *euro("elman")), RBFProblem(*euro("rbf")), ElmanProblem(100, *euro("elman"))
    for title, problem, search, generations in (
        ("Elman 2-10-1, `Genetic(256)`", elman, Genetic(256), 40),
        ("Elman 2-100-1, `Genetic(256)`", large, Genetic(256), 6),
        ("RBF 3-5-1, `Genetic(256)`", rbf, Genetic(256), 40),
        ("RBF 3-5-1, `Diploid(20)`", rbf, Diploid(20), 500),
    ):
        ga = Evosax(problem, "SimpleGA", search.population, generations)
        peer = f"evosax `SimpleGA({search.population})`", partial(ga.advance, ga.start(0), key(0)), ga.evaluations
        yield [title, *_race(problem.network, search, problem.x, problem.y, None, peer)]
    x, y = euro("rbf")
    for title, search, inputs, weights in (
        ("binary 1-4-1, `Greedy()`", Greedy(), 1, None),
        ("binary 1-4-1, weighted, `Annealing()`", Annealing(), 1, np.abs(y)),
        ("binary 2-4-1, weighted, `Annealing()`", Annealing(), 2, np.abs(y)),
    ):
        peer = "JAX", jax_binary.random_search(x[:, -inputs:], y, weights), jax_binary.EVALUATIONS
        yield [title, *_race(BinaryElman(4), search, x[:, -inputs:], y, weights, peer)]


def _race(network: Network, search: Search, x: Singles, y: Singles, weights: Singles | None, peer: Peer) -> list[str]:
    name, theirs, evaluations = peer
    ours = partial(evofx.evolve, network, search, x, y, weights=weights, evaluations=evaluations)
    loss, genome = getattr(network, "default_loss", "squared"), network.genome(x.shape[1])
    score, work, _ = network.scorer(Problem.of(x, y, loss, weights, None, getattr(search, "population", evaluations)))
    kernel = partial(
        score, Packed(work), scattered(genome, evaluations, np.random.default_rng(0)), np.empty(evaluations)
    )
    peak, *seconds = alternately(_peak, kernel, ours, theirs, repeats=2 if network.hidden > 10 else 5)
    rates = evaluations * STEPS / np.array(seconds)
    share = rates[0] * _multiplications(network, x.shape[1]) / (_WIDTH * _ROUNDS / peak)
    millions = (f"{rate / 1e6:,.{int(rate < 1e8)}f}" for rate in rates)
    return [name, *millions, f"{rates[1] / rates[2]:.1f}x", f"{share:.0%}" if share else ""]


def _table_races() -> Iterator[list[str]]:
    """The default binary model's search, on its usual budget."""
    x, y = euro("rbf")
    generations = TABLE_EVALUATIONS // LINEAGES
    resets, counted, sizes = np.zeros(STEPS, bool), np.ones(STEPS, bool), [(LINEAGES, generations), (4096, 10)]

    def ours(symbols: np.ndarray, alphabet: int) -> None:
        rng = np.random.default_rng(0)
        TableSearch.begin(symbols, alphabet, resets, y.astype(float), counted, jax_tables.PRIOR_ROWS, rng).run(
            generations
        )

    for inputs in 1, 2:
        symbols = symbols_of(x[:, -inputs:])
        peers = (jax_tables.annealing(symbols, y, *size) for size in sizes)
        _, *seconds = alternately(_peak, partial(ours, symbols, 2**inputs), *peers, repeats=20)
        own, *others = np.prod([sizes[0], *sizes], axis=1) * STEPS / np.array(seconds) / 1e6
        beside = (cell for each in others for cell in (f"{each:,.0f}", f"{own / each:.1f}x"))
        yield [f"{inputs} input{'s' * (inputs > 1)}", f"{own:,.0f}", *beside]


def _peak() -> None:
    """It takes the turn after a peer's, whose threads go on spinning for a while on the one core."""
    _multiply_add(aligned(_WIDTH))


@numba.njit
def _multiply_add(values: Singles) -> None:
    sums, factor = load(values, 0, _WIDTH), values[0]
    for _ in range(_ROUNDS):
        sums = fma(sums, factor, factor)
    store(values, 0, sums)


def _multiplications(network: Network, inputs: int) -> int:
    """In one step. A tanh takes seven multiplications or divisions, and a weighted Gaussian eight, or five by table."""
    if isinstance(network, Elman):
        return network.hidden * (inputs + network.hidden + 1 + 7)
    return network.hidden * inputs * (5 if LANES == 8 else 8) if isinstance(network, RBF) else 0


def loss() -> None:
    searches = {"`MirroredES()`": MirroredES()}
    problems = {"Elman 2-10-1": ElmanProblem(10, *euro("elman")), "RBF 3-5-1": RBFProblem(*euro("rbf"))}
    rows = (row for title, problem in problems.items() for row in _times_to_loss(title, problem, [*searches.values()]))
    print_table(["Work", "Loss", "evosax's best", "Its time", *searches], rows)


def _times_to_loss(title: str, problem: ElmanProblem | RBFProblem, searches: list[Search]) -> Iterator[list[str]]:
    """The least median loss that any of evosax's methods has reached by each time, and evofx's median time to it."""
    reached = {f"`{method}({size})`": _losses(problem, method, size) for method, size in METHODS}
    for column in range(len(_PEER_SECONDS)):
        best = min(reached, key=lambda name: reached[name][column, 1])
        seconds, goal = reached[best][column]
        times = [_median_time(goal, problem, search) for search in searches]
        cells = [f"{time:.3f} s, {seconds / time:.1f}x" if time < np.inf else "not reached" for time in times]
        yield [title, f"{goal:.4f}", best, f"{seconds:.2f} s", *cells]


def _losses(problem: ElmanProblem | RBFProblem, method: str, population: int) -> np.ndarray:
    """For each time limit: when the loss then held was reached, and that loss."""
    peer, runs = Evosax(problem, method, population, 1024 // population), []
    for seed in _PEER_SEEDS:
        state, clock, records = peer.start(seed), 0.0, [(0.0, np.inf)]
        for turn in count():
            timing = timed(partial(peer.advance, state, key(1000 * turn + seed)))
            state, clock = timing.result, clock + timing.seconds
            if clock > _PEER_SECONDS[-1]:
                break
            if state.best_fitness < records[-1][1]:
                records.append((clock, float(state.best_fitness)))
        runs.append([max(record for record in records if record[0] <= limit) for limit in _PEER_SECONDS])
    return np.median(runs, axis=0)


def _median_time(goal: float, problem: ElmanProblem | RBFProblem, search: Search) -> float:
    # The peer's search space. From evofx's own, RBF widths never get narrow enough to fit single outliers, as these do.
    genome = Genome.of(problem.size, low=-1e3, high=1e3, scale=2 * STEP)
    network = SimpleNamespace(genome=lambda _: genome, predict=problem.network.predict, scorer=problem.network.scorer)
    run, times = partial(evofx.evolve, network, search, problem.x, problem.y, target=goal), []
    run(evaluations=1)
    for seed in _SEEDS:
        timing = timed(partial(run, seed=seed, evaluations=_MOST_EVALUATIONS))
        times.append(timing.seconds if timing.result.loss <= goal else np.inf)
        if times.count(np.inf) > len(_SEEDS) / 2:
            return np.inf
    return float(np.median(times))
