"""What a contest comes to."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Verdict:
    """`best` is the model with the least corrected p-value, and `p_value` is that value.

    `drift` says that the skill is no more than the past mean's.
    """

    skill: bool
    tradable: bool | None
    best: str | None
    p_value: float | None
    text: str
    drift: bool = False

    @property
    def headline(self) -> str:
        """The first sentence, on skill."""
        return self.text.split(". ")[0].removesuffix(".") + "."

    def __str__(self) -> str:
        return self.text
