"""The parts of a contest's page that hold no chart."""

import platform
from collections.abc import Sequence
from importlib.metadata import version
from typing import TYPE_CHECKING

from evofx.report.contest_text import period_table, score_table, title
from evofx.report.forecast_text import percent, record_words, volatility_words
from evofx.report.page import NOTEBOOK_HINT, Block, Code, Note, Page, Section, Table, Tile
from evofx.report.terminal import number, price
from evofx.stats.significance import SIGNIFICANT
from evofx.verdict.forecast import Forecast
from evofx.verdict.verdict import Verdict
from evofx.version import __version__

if TYPE_CHECKING:
    from evofx.verdict.evaluation import Evaluation

_LIBRARIES = ("numpy", "numba", "pandas", "scipy", "statsmodels", "arch")


def summary(found: "Evaluation") -> Page:
    table = Section("Contest", [*scores(found), NOTEBOOK_HINT])
    return page(found, [Section("Verdict", verdict(found.verdict, found.forecast)), table, *notices(found.notices)])


def page(found: "Evaluation", sections: Sequence[Section]) -> Page:
    heading, _, period = title(found).rpartition(": ")
    return Page(heading, sections, period)


def verdict(finding: Verdict, ahead: Forecast | None) -> list[Block]:
    best = "nothing to test" if finding.p_value is None else f"corrected p: {number(finding.p_value, 'p')}"
    tiles = [Tile("Skill", _skill(finding), best, marked=True)]
    if finding.tradable is not None:
        tiles.append(Tile("Tradable", "On paper" if finding.tradable else "Not shown", "after costs", marked=True))
    if ahead is None:
        return [*tiles, finding.text]
    odds = "" if ahead.p_up is None or ahead.low == ahead.high else f"; {ahead.p_up:.0%} chance of a rise"
    spread = "" if ahead.volatility is None else f"; volatility {volatility_words(ahead)}"
    tiles += [
        Tile(f"Forecast for {ahead.due}", price(ahead.rate), f"from {price(ahead.last)}{odds}{spread}"),
        Tile(f"{percent(ahead.level)} range", f"{price(ahead.low)} to {price(ahead.high)}", record_words(ahead.ranges)),
    ]
    return [*tiles, *(f"Warning: {each}" for each in ahead.warnings), finding.text]


def scores(found: "Evaluation") -> list[Block]:
    headers, rows = score_table(found)
    if found.terms is None:
        key = "QLIKE is the loss, and lower is better. An RMSE ratio under 1 is a smaller error than EWMA's."
    else:
        key = (
            "An RMSE ratio under 1 is a smaller error than assuming no change. "
            f"Sharpe and return are after costs of {found.terms.cost_text}."
        )
    luck = "p is the chance that luck alone does as well; the corrected p allows for all the models, and decides."
    marked = " The marked row has the least." if found.verdict.best else ""
    by_period = [Table(*period_table(found))] if found.verdict.best else []
    return [Table(headers, rows, found.verdict.best), Note(f"{key} {luck}{marked}"), *by_period]


def notices(texts: Sequence[str]) -> list[Section]:
    return [Section("Notices", texts)] if texts else []


def provenance(command: str) -> Section:
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    versions = f"evofx {__version__}, Python {platform.python_version()}, {libraries}, on {platform.machine()}."
    return Section("To repeat it", [Code(command), Note(versions)])


def _skill(finding: Verdict) -> str:
    if finding.doubtful:
        return "In doubt"
    if finding.skill:
        return "Only a drift" if finding.drift else "Evidence found"
    overruled = finding.p_value is not None and finding.p_value < SIGNIFICANT  # by reruns that showed a look-ahead
    return "Not to be trusted" if overruled else "No evidence"
