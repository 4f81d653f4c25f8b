"""The contest's table: every model's accuracy, direction, significance and profit."""

import pandas as pd

from evofx.arrays import Floats
from evofx.backtest.trading import TradingTerms
from evofx.stats.losses import mae, ratio, rmse
from evofx.stats.significance import clark_west, diebold_mariano
from evofx.verdict.contest import Contest
from evofx.verdict.profit import PROFIT_COLUMNS, profit_scores

COLUMNS = (
    *("rmse_ratio", "mae_ratio", "r_squared", "qlike", "hit_rate", "hit_low", "hit_high", "direction_p_value"),
    *("statistic", "p_value", "p_adjusted", "accuracy_p_value", "clark_west_p_value", "diebold_mariano_p_value"),
    *PROFIT_COLUMNS,
)


def score(contest: Contest, terms: TradingTerms | None) -> pd.DataFrame:
    """One row a model. Without `terms`, the columns of profit are left empty."""
    skill, names = contest.skill, contest.contenders
    tests = {
        "statistic": skill.statistic,
        "p_value": skill.p_value,
        "p_adjusted": skill.p_adjusted,
        "accuracy_p_value": contest.more_accurate(names, contest.benchmark).p_value,
    }
    parts = accuracy(contest, list(contest.forecasts)), pd.DataFrame(tests | _textbook_tests(contest), names)
    scores = pd.concat([*parts, *([profit_scores(contest, terms)] if terms else [])], axis="columns")
    return scores.reindex(columns=COLUMNS).astype(float).rename_axis("model")


def accuracy(contest: Contest, names: list[str], rows: slice = slice(None)) -> pd.DataFrame:
    """The named models' errors and hits on those rows."""
    actual, benchmark = contest.actual[rows], contest.benchmark[rows]
    root_mean_square, mean_absolute = rmse(actual, benchmark), mae(actual, benchmark)

    def of(forecast: Floats) -> dict[str, float]:
        return {
            "rmse_ratio": ratio(rmse(actual, forecast), root_mean_square),
            "mae_ratio": ratio(mae(actual, forecast), mean_absolute),
            **contest.target.scores(actual, forecast, contest.overlap),
        }

    return pd.DataFrame([of(contest.scored[name][rows]) for name in names], names)


def _textbook_tests(contest: Contest) -> dict[str, list[float]]:
    """The one-step tests as papers report them, to compare with those. They decide nothing."""
    if contest.overlap > 1:
        return {}
    forecasts, benchmark = [contest.scored[name] for name in contest.contenders], contest.loss(contest.benchmark)
    tests = {"diebold_mariano_p_value": [diebold_mariano(benchmark, contest.loss(each)).p_value for each in forecasts]}
    if contest.target.directional:
        tests["clark_west_p_value"] = [clark_west(contest.actual, each).p_value for each in forecasts]
    return tests
