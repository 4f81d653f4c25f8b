"""The log return over the horizon."""

from typing import ClassVar

import numpy as np

from evofx.arrays import Floats
from evofx.features.direction import direction_features
from evofx.features.feature import Columns, Sources
from evofx.features.moves import LARGEST_MOVE, in_units
from evofx.stats.direction import hit_rate, pesaran_timmermann
from evofx.stats.losses import r_squared
from evofx.stats.significance import clark_west_gains
from evofx.targets.objective import Objective
from evofx.targets.rows import Window
from evofx.targets.target import Target, Words, sums_ahead


class Return(Target):
    name: ClassVar[str] = "return"
    words = Words(
        outcome="next return",
        units="log returns, as fractions",
        benchmark="no change",
        benchmarks="assuming no change",
        calls=("a fall", "a rise"),
        swing="the forecast by {} of a usual move",
        fit=("share of variance explained (R²)", "~%"),
        saved=("share of squared error saved", "~%"),
        scores={"RMSE ratio": ("rmse_ratio", ".4f"), "signs right": ("hit_rate", ".1%")},
        subject="the return over {}",
        forecast="a move of {}",
        amount=lambda part: f"{1e4 * part:+z,.{1 if abs(part) >= 1e-3 else 2 if abs(part) >= 1e-5 else 3}f} bp",
        part=("bp", 1e4),
        signal="usual moves",
        luck="The band sinks because a blind guess adds error.",
        strength=("size of forecast, in usual moves", "signs right", "With skill, they rise clear of the dotted 50%."),
        alike="got {outcome:.1%} of signs right (95% interval: {low:.1%} to {high:.1%})",
    )
    directional = True
    benchmarks = trusted = ("no-change",)
    temper = 0.35
    objective = Objective
    power = 1
    largest = LARGEST_MOVE

    def features(self, sources: Sources) -> Columns:
        return direction_features(sources, self.horizon)

    def actual(self, step_returns: Floats) -> Floats:
        return sums_ahead(step_returns, self.horizon)

    def loss(self, actual: Floats, expected: Floats) -> Floats:
        return (actual - expected) ** 2

    def gains(self, actual: Floats, benchmark: Floats, expected: Floats) -> Floats:
        return clark_west_gains(actual, expected)

    def scores(self, actual: Floats, expected: Floats, overlap: int) -> dict[str, float]:
        hits = hit_rate(actual, expected, overlap)
        return {
            "r_squared": r_squared(actual, expected),
            "hit_rate": hits.rate,
            "hit_low": hits.low,
            "hit_high": hits.high,
            "direction_p_value": pesaran_timmermann(actual, expected, overlap).p_value,
        }

    def goodness(self, actual: Floats, expected: Floats, training: Floats) -> float:
        return r_squared(actual, expected)

    def ensemble_losses(self, rows: Window, forecasts: list[Floats]) -> Floats:
        losses, actual = np.empty((len(forecasts), len(rows))), in_units(rows.actual, rows.scale)
        for loss, each in zip(losses, forecasts, strict=True):
            loss[:] = self.loss(actual, in_units(rows.unknown_part(each), rows.scale))
        return losses

    def strength(self, rows: Window, forecasts: Floats) -> Floats:
        """In usual moves."""
        return np.abs(in_units(rows.unknown_part(forecasts), rows.scale, np.inf))

    def benchmark_forecasts(self, table: Window) -> dict[str, Floats]:
        return {"no-change": table.known}

    def bounds(self, rows: Window, low: Floats, high: Floats, level: float) -> tuple[Floats, Floats]:
        return rows.expecting(low), rows.expecting(high)
