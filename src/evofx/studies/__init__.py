"""The published experiments, run as described and set beside a fair benchmark."""

from collections.abc import Callable, Iterator
from typing import Unpack

from evofx.errors import InputError, require_choice
from evofx.options import Options, flag
from evofx.studies.binary_elman import binary_elman
from evofx.studies.diploid_rbf import diploid_rbf
from evofx.studies.moving_average import moving_average
from evofx.studies.study import Finding, Study

STUDIES: dict[str, Callable[[Options], Iterator[Finding]]] = {
    "binary-elman": binary_elman,
    "moving-average": moving_average,
    "diploid-rbf": diploid_rbf,
}
_FREE_OPTIONS = ("start", "end", "evaluations", "seed", "jobs", "progress")

__all__ = ["Study", "reproduce"]


def reproduce(study: str, **options: Unpack[Options]) -> Study:
    """Run "binary-elman", "moving-average" or "diploid-rbf" on the ECB's EUR/USD.

    The recipe is fixed, except for `start`, `end`, `evaluations` and `seed`. diploid-rbf takes indices as `inputs`.
    """
    require_choice("study", study, STUDIES)
    free = (*_FREE_OPTIONS, "inputs") if study == "diploid-rbf" else _FREE_OPTIONS
    if fixed := [key for key, value in options.items() if value is not None and key not in free]:
        raise InputError(f"The recipe of {study} is fixed, so it takes no {flag(fixed[0])}. Try `evofx evaluate`.")
    return Study(study, tuple(STUDIES[study](options)))
