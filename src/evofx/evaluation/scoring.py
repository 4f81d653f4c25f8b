"""The contest's table: every model's accuracy, direction, significance and profit."""

from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from evofx.arrays import Floats
from evofx.evaluation.trading import Terms
from evofx.models import Window, benchmarks
from evofx.stats.backtest import Ledger, performance
from evofx.stats.direction import hit_rate, pesaran_timmermann
from evofx.stats.losses import mae, qlike, r_squared, ratio, rmse
from evofx.stats.significance import clark_west_gains, diebold_mariano, max_adjusted, mean_test

COLUMNS = (
    *("rmse_ratio", "mae_ratio", "r_squared", "qlike", "hit_rate", "hit_low", "hit_high", "direction_p_value"),
    *("statistic", "p_value", "p_adjusted", "accuracy_p_value", "sharpe", "sharpe_low", "sharpe_high", "total_return"),
    *("annual_return", "max_drawdown", "turnover", "break_even_bp", "profit_p_adjusted"),
)
_ROUNDING = 1e-14  # a forecast this near to no change is no change, written to a file and read back


@dataclass(frozen=True, eq=False)
class Contest:
    """Forecasts, in the target's units, of rows whose outcomes are known."""

    rows: Window
    forecasts: dict[str, Floats]
    made_elsewhere: bool = False

    @property
    def of_variance(self) -> bool:
        return self.rows.target == "volatility"

    @property
    def contenders(self) -> list[str]:
        return [name for name in self.forecasts if name not in benchmarks(self.rows.target)]

    @property
    def actual(self) -> Floats:
        """The part of each outcome that was not known: the next return, or its square."""
        return self.rows.outcomes if self.of_variance else self.rows.next_returns

    @cached_property
    def expected(self) -> dict[str, Floats]:
        """Each model's forecasts of `actual`."""
        if self.of_variance:
            return self.forecasts
        unknown = {name: self.rows.unknown_part(each) for name, each in self.forecasts.items()}
        return {name: np.where(np.abs(each) < _ROUNDING, 0, each) for name, each in unknown.items()}

    def loss(self, expected: Floats) -> Floats:
        return qlike(self.actual, expected) if self.of_variance else (self.actual - expected) ** 2

    def more_accurate(self, names: list[str], rival: Floats) -> pd.DataFrame:
        """Diebold-Mariano tests of the named models against the rival's forecasts, corrected across them."""
        rival_loss, losses = self.loss(rival), {name: self.loss(self.expected[name]) for name in names}
        tests = {name: asdict(diebold_mariano(rival_loss, loss)) for name, loss in losses.items()}
        return _corrected({name: rival_loss - loss for name, loss in losses.items()}, tests)

    def skill(self) -> pd.DataFrame:
        """Each contender's `statistic`, `p_value` and `p_adjusted`. A variance has two benchmarks: the worse counts."""
        if not self.of_variance:
            return _positive({name: clark_west_gains(self.actual, self.expected[name]) for name in self.contenders})
        one, other = (self.more_accurate(self.contenders, self.expected[name]) for name in benchmarks("volatility"))
        return one.clip(lower=other).assign(statistic=np.minimum(one.statistic, other.statistic))


def score(contest: Contest, terms: Terms | None) -> pd.DataFrame:
    """One row a model. `terms` is None where nothing is traded."""
    actual, benchmark = contest.actual, contest.expected[benchmarks(contest.rows.target)[-1]]
    figures: dict[str, dict[str, float]] = {}
    for name, expected in contest.expected.items():
        figures[name] = {
            "rmse_ratio": ratio(rmse(actual, expected), rmse(actual, benchmark)),
            "mae_ratio": ratio(mae(actual, expected), mae(actual, benchmark)),
            **(
                {"qlike": float(contest.loss(expected).mean())}
                if contest.of_variance
                else _of_returns(actual, expected)
            ),
        }
    scores = pd.DataFrame.from_dict(figures, orient="index").join(contest.skill())
    scores["accuracy_p_value"] = contest.more_accurate(contest.contenders, benchmark).p_value
    if terms is not None:
        ledgers = {name: terms.follow(expected) for name, expected in contest.expected.items()}
        earned = {name: asdict(performance(ledger, terms.steps_per_year)) for name, ledger in ledgers.items()}
        scores = scores.join(pd.DataFrame.from_dict(earned, orient="index"))
        scores["profit_p_adjusted"] = _profit_p_values({name: ledgers[name] for name in contest.contenders}, terms)
    return scores.reindex(columns=COLUMNS).astype(float).rename_axis("model")


def _of_returns(actual: Floats, expected: Floats) -> dict[str, float]:
    hits = hit_rate(actual, expected)
    return {
        "r_squared": r_squared(actual, expected),
        "hit_rate": hits.rate,
        "hit_low": hits.low,
        "hit_high": hits.high,
        "direction_p_value": pesaran_timmermann(actual, expected).p_value,
    }


def _profit_p_values(ledgers: dict[str, Ledger], terms: Terms) -> "pd.Series[float]":
    """Without interest rates a steady position's gain may be pure carry, so only what timing adds is believed."""
    p_values = _positive({name: ledger.net for name, ledger in ledgers.items()}).p_adjusted
    if terms.has_carry:
        return p_values
    timing = {name: ledger.net - ledger.position.mean() * terms.returns for name, ledger in ledgers.items()}
    return p_values.clip(lower=_positive(timing).p_adjusted)


def _positive(gains: dict[str, Floats]) -> pd.DataFrame:
    return _corrected(gains, {name: asdict(mean_test(each)) for name, each in gains.items()})


def _corrected(gains: dict[str, Floats], tests: dict[str, dict[str, float]]) -> pd.DataFrame:
    table = pd.DataFrame.from_dict(tests, orient="index")
    return table.assign(p_adjusted=max_adjusted(np.column_stack(list(gains.values())), table.p_value.to_numpy()))
