"""What a contest comes to."""

from dataclasses import dataclass, replace
from typing import Self

from evofx.stats.significance import SIGNIFICANT


@dataclass(frozen=True)
class Verdict:
    """`best` is the model with the least corrected p-value, and `p_value` is that value. `horizon` is in steps.

    `drift` says that the skill is no more than the past mean's, `doubtful` that it is more likely a fault in the data
    than real, and `stretch` gives the first and last dates of the only period that showed it.
    `detectable_r_squared` is the smallest edge in direction that the contest would have found four times in five.
    `caveats` are the sentences of `text` that hold whether or not there is skill.
    `trader` is the model whose profit was judged, and whose position a live forecast gives.
    """

    skill: bool
    tradable: bool | None
    best: str | None
    p_value: float | None
    text: str
    drift: bool = False
    horizon: int = 1
    detectable_r_squared: float | None = None
    doubtful: bool = False
    stretch: tuple[str, str] | None = None
    caveats: tuple[str, ...] = ()
    trader: str | None = None

    @property
    def headline(self) -> str:
        """The first sentence: on skill, or on the doubt that comes before it."""
        return self.text.split(". ")[0].removesuffix(".") + "."

    def among(self, p_adjusted: float, others: str) -> Self:
        """This verdict once `others`, such as "the 4 series", are allowed for. `p_value` stays this contest's own."""
        if not self.skill or self.p_value is None or p_adjusted < SIGNIFICANT:
            return self
        text = (
            f"No evidence of skill after allowing for {others} tried ({p_text(p_adjusted)}). Taken alone, "
            f"{self.best} would have passed ({p_text(self.p_value)}), but among so many that can be luck."
        )
        return replace(
            self,
            skill=False,
            tradable=self.tradable and False,
            text=" ".join([text, *self.caveats]),
            drift=False,
            doubtful=False,
            stretch=None,
        )

    def __str__(self) -> str:
        return self.text


def p_text(p_value: float) -> str:
    digits = 4 if round(p_value, 3) == SIGNIFICANT else 3 if p_value < 0.1 else 2
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.{digits}f}"
