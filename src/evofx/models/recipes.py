"""How each kind of network is used to forecast: its size, inputs and search, as published and in a committee."""

from collections.abc import Callable
from dataclasses import dataclass

from evofx.networks import RBF, BinaryElman, Elman, Network
from evofx.search import Annealing, Diploid, Genetic, Greedy, Search


@dataclass(frozen=True)
class Training:
    hidden: int
    search: Search
    evaluations: int


@dataclass(frozen=True)
class Recipe:
    """`widest_view` is how many inputs the network can combine; an RBF network only adds up one curve for each."""

    build: Callable[[int], Network]
    published: Training
    member: Training
    widest_view: int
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
        member=Training(4, Genetic(population=64), 6_400),
        widest_view=3,
        remembers=True,
        sees_mean=True,
    ),
    "rbf": Recipe(
        RBF,
        published=Training(5, Diploid(), 20_000),
        member=Training(3, Diploid(), 4_000),
        widest_view=1,
    ),
}


def kind_of(network: Network) -> str:
    return next(kind for kind, recipe in RECIPES.items() if recipe.build is type(network))
