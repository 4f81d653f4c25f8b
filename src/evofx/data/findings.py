"""What the checks found. A finding's kind says what was done about it, and what must follow from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from evofx.errors import InputError
from evofx.phrasing import phrased


class Effect(StrEnum):
    NOTE = "note"
    """Nothing is changed."""
    NO_OBSERVATION = "no_observation"
    """Rows are left out."""
    NO_STEP = "no_step"
    """Moves are neither learnt from nor scored."""
    ARTEFACT = "artefact"
    """Nobody could have dealt at these prices, so no result on them is tradable."""
    WARNING = "warning"
    """It bears on the next forecast, and belongs beside it."""
    REFUSAL = "refusal"
    """It cannot be settled, so no forecast is made from a period that holds it."""


@dataclass(frozen=True)
class Finding:
    """`kind` is a stable word for what was found, such as "hole" or "bad_print". `text` is a clause about `series`."""

    series: str
    kind: str
    effect: Effect
    text: str

    def __str__(self) -> str:
        return f"{self.series}: {phrased(self.text)}."


def refuse(findings: Iterable[Finding]) -> None:
    for finding in findings:
        if finding.effect is Effect.REFUSAL:
            raise InputError(str(finding))
