"""How each kind of network is used to forecast: its size, inputs and search, as published and in a committee."""

from collections.abc import Callable
from dataclasses import dataclass

from evofx.models.committee.priors import Expect, Prior
from evofx.models.committee.state_table import StateTable
from evofx.networks import RBF, BinaryElman, Elman, Network
from evofx.search import Annealing, Diploid, Genetic, Greedy, MirroredES, Search


@dataclass(frozen=True)
class Training:
    hidden: int
    search: Search
    evaluations: int


@dataclass(frozen=True)
class Recipe:
    """`widest_view` is how many inputs the network can combine; an RBF network only adds up one curve for each.

    `memory_prior` overrides `prior` where a member is shown only the latest move, and has to remember the rest.
    With `as_tables`, a committee evolves the tables of automata in place of the network's weights.
    With `reads_waves`, a member is shown a cycle as its sines and cosines.
    """

    build: Callable[[int], Network]
    published: Training
    member: Training
    widest_view: int
    prior: Prior = ()
    memory_prior: Prior = ()
    remembers: bool = False
    signs_only: bool = False
    sees_mean: bool = False
    as_tables: bool = False
    reads_waves: bool = False


TABLE_EVALUATIONS = 38_400  # with half as many, whether a hard automaton is found depends on the seed
RECIPES = {
    "binary-elman": Recipe(
        BinaryElman,
        published=Training(4, Greedy(), 100_000),
        member=Training(4, Annealing(), 19_200),
        widest_view=3,
        remembers=True,
        signs_only=True,
        as_tables=True,
    ),
    "elman": Recipe(
        Elman,
        published=Training(10, Genetic(population=256), 25_600),
        member=Training(4, MirroredES(), 640),
        widest_view=5,
        # Memory is all but forbidden unless it is what is being tried: it is the quickest way to fit noise.
        prior=(
            *(Expect("input", 0.6, 1.5), Expect("bias", 0.7, 1), Expect("recurrent", 0.003, 500)),
            *(Expect("output", 0.15, 8), Expect("output_bias", 0.05, 1)),
        ),
        memory_prior=(Expect("bias", 0.5, 1), Expect("recurrent", 0.35, 2.5)),
        remembers=True,
        sees_mean=True,
        reads_waves=True,
    ),
    "rbf": Recipe(
        RBF,
        published=Training(5, Diploid(), 20_000),
        member=Training(8, MirroredES(), 1_600),
        widest_view=1,
        prior=(Expect("width", 0.15, 15, centre=0.4), Expect("centre", 1, 0.05), Expect("output", 0.2, 8)),
    ),
}
KINDS: dict[str, Callable[[int], Network | StateTable]] = {name: recipe.build for name, recipe in RECIPES.items()}
KINDS["state-table"] = StateTable


def kind_of(network: Network | StateTable) -> str:
    return next(kind for kind, build in KINDS.items() if build is type(network))
