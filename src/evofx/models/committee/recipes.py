"""How each kind of network is used to forecast: its size, inputs and search, as published and in a committee."""

from collections.abc import Callable
from dataclasses import dataclass

from evofx.models.committee.priors import Expect, Prior
from evofx.networks import RBF, BinaryElman, Elman, Network
from evofx.search import Annealing, Diploid, Genetic, Greedy, Search


@dataclass(frozen=True)
class Training:
    hidden: int
    search: Search
    evaluations: int


@dataclass(frozen=True)
class Recipe:
    """`widest_view` is how many inputs the network can combine; an RBF network only adds up one curve for each.

    `memory_prior` overrides `prior` where a member is shown only the latest move, and has to remember the rest.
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


RECIPES = {
    "binary-elman": Recipe(
        BinaryElman,
        published=Training(4, Greedy(), 100_000),
        member=Training(4, Annealing(), 8_000),
        widest_view=2,
        remembers=True,
        signs_only=True,
    ),
    "elman": Recipe(
        Elman,
        published=Training(10, Genetic(population=256), 25_600),
        member=Training(4, Genetic(population=32), 2_400),
        widest_view=3,
        # Cheap biases let units work on their bends, where products of inputs come from.
        prior=(
            *(Expect("input", 0.5, 1.1), Expect("bias", 0.35, 0.2), Expect("recurrent", 0.003, 8)),
            *(Expect("output", 0.35, 2), Expect("output_bias", 0.05, 1)),
        ),
        memory_prior=(Expect("input", 1, 0.25), Expect("recurrent", 0.5, 0.25)),
        remembers=True,
        sees_mean=True,
    ),
    "rbf": Recipe(
        RBF,
        published=Training(5, Diploid(), 20_000),
        member=Training(4, Diploid(), 3_200),
        widest_view=1,
        prior=(Expect("width", 0.4, 2), Expect("centre", 1, 0.05), Expect("output", 0.28, 1.8)),
    ),
}


def kind_of(network: Network) -> str:
    return next(kind for kind, recipe in RECIPES.items() if recipe.build is type(network))
