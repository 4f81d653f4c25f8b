"""The contest's table: every model's accuracy, direction, significance and profit."""

from dataclasses import asdict

import pandas as pd

from evofx.arrays import Floats
from evofx.backtest.trading import TradingTerms
from evofx.stats.backtest import Ledger, performance
from evofx.stats.losses import mae, ratio, rmse
from evofx.stats.significance import mean_test
from evofx.verdict.contest import Contest, corrected

COLUMNS = (
    *("rmse_ratio", "mae_ratio", "r_squared", "qlike", "hit_rate", "hit_low", "hit_high", "direction_p_value"),
    *("statistic", "p_value", "p_adjusted", "accuracy_p_value", "sharpe", "sharpe_low", "sharpe_high", "total_return"),
    *("annual_return", "max_drawdown", "turnover", "break_even_bp", "profit_p_adjusted"),
)


def score(contest: Contest, terms: TradingTerms | None) -> pd.DataFrame:
    """One row a model. `terms` is None where nothing is traded."""
    actual, benchmark = contest.actual, contest.benchmark
    figures: dict[str, dict[str, float]] = {}
    for name, expected in contest.expected.items():
        figures[name] = {
            "rmse_ratio": ratio(rmse(actual, expected), rmse(actual, benchmark)),
            "mae_ratio": ratio(mae(actual, expected), mae(actual, benchmark)),
            **contest.target.scores(actual, expected),
        }
    scores = pd.DataFrame.from_dict(figures, orient="index").join(contest.skill())
    scores["accuracy_p_value"] = contest.more_accurate(contest.contenders, benchmark).p_value
    if terms is not None:
        ledgers = {name: terms.follow(expected) for name, expected in contest.expected.items()}
        earned = {name: asdict(performance(ledger, terms.steps_per_year)) for name, ledger in ledgers.items()}
        scores = scores.join(pd.DataFrame.from_dict(earned, orient="index"))
        scores["profit_p_adjusted"] = _profit_p_values({name: ledgers[name] for name in contest.contenders}, terms)
    return scores.reindex(columns=COLUMNS).astype(float).rename_axis("model")


def _profit_p_values(ledgers: dict[str, Ledger], terms: TradingTerms) -> "pd.Series[float]":
    """Without interest rates a steady position's gain may be pure carry, so only what timing adds is believed."""
    p_values = _positive({name: ledger.net for name, ledger in ledgers.items()}).p_adjusted
    if terms.has_carry:
        return p_values
    timing = {name: ledger.net - ledger.position.mean() * terms.returns for name, ledger in ledgers.items()}
    return p_values.clip(lower=_positive(timing).p_adjusted)


def _positive(gains: dict[str, Floats]) -> pd.DataFrame:
    return corrected(gains, {name: mean_test(each) for name, each in gains.items()})
