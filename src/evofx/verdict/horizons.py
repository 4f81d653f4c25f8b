"""Verdicts on several horizons at once, and on a horizon that no model was tested at."""

from dataclasses import replace

import numpy as np

from evofx.data.reading import counted
from evofx.stats.significance import holm
from evofx.targets import Target
from evofx.verdict.verdict import Verdict, p_text


def corrected_together(verdicts: list[Verdict]) -> list[Verdict]:
    """Each horizon is one more try, so every p-value allows for all that were tested."""
    alone = np.array([np.nan if each.p_value is None else each.p_value for each in verdicts])
    if (tried := int(np.isfinite(alone).sum())) < 2:
        return verdicts
    return [_among(each, float(p_value), tried) for each, p_value in zip(verdicts, holm(alone), strict=True)]


def not_judged(target: Target, horizon: int, reason: str) -> Verdict:
    text = (
        f"Direction was not judged at {counted(horizon, 'step')} ahead, so no model has a say in this range. {reason}"
    )
    return Verdict(False, False if target.directional else None, None, None, text, horizon=horizon)


def _among(verdict: Verdict, p_value: float, tried: int) -> Verdict:
    if verdict.p_value is None:
        return verdict
    among = verdict.among(p_value, horizons := f"the {tried} horizons")
    also = f" Allowing also for {horizons} asked, {p_text(p_value)}." if among.skill == verdict.skill else ""
    return replace(among, p_value=p_value, text=among.text + also)
