"""What the pages share: the verdict and the forecast at the top, and the small print at the end."""

import platform
from collections.abc import Sequence
from importlib.metadata import version

from evofx.report.forecast_text import percent, position_sentence, record_words
from evofx.report.page import Alert, Block, Code, Note, Section, Tile
from evofx.report.terminal import price
from evofx.stats.significance import SIGNIFICANT
from evofx.targets import Target
from evofx.verdict.forecast import Forecast
from evofx.verdict.verdict import Verdict, p_text
from evofx.version import __version__

_LIBRARIES = ("numpy", "numba", "pandas", "scipy", "statsmodels", "arch")


def title(series: str, target: Target, step: str) -> str:
    period = f"the next {step}" if target.horizon == 1 else f"the next {target.horizon:,} {step}s"
    return f"{series}: {target.words.subject.format(period)}"


def verdict(finding: Verdict, ahead: Forecast | None = None, step: str = "step") -> list[Block]:
    """The headline figures, then whatever undermines them, and then the verdict in words."""
    tiles = [*verdict_tiles(finding), *(forecast_tiles(ahead, step) if ahead else ())]
    position = [position_sentence(ahead.position, finding)] if ahead and ahead.position is not None else []
    return [*tiles, *alerts([finding], ahead.warnings if ahead else ()), without_doubts(finding), *position]


def verdict_tiles(finding: Verdict) -> list[Tile]:
    evidence = "" if finding.p_value is None else f"{p_text(finding.p_value)}, allowing for all tried"
    tiles = [Tile("Skill", skill(finding), evidence, marked=True)]
    if finding.tradable is not None:
        tiles.append(Tile("Tradable after costs", *_tradable(finding), marked=True))
    return tiles


def forecast_tiles(ahead: Forecast, step: str) -> list[Tile]:
    span = f"{price(ahead.low)} to {price(ahead.high)}"
    ranges = Tile(f"{percent(ahead.level)} range of the rate", span, record_words(ahead.ranges))
    if ahead.volatility is not None:
        return [
            Tile(f"Volatility per {step}", f"{ahead.volatility:.3%}", f"forecast up to {ahead.due}"),
            Tile("Volatility per year", f"{ahead.volatility_per_year:.1%}", "the same, annualised"),
            ranges,
        ]
    odds = "" if ahead.p_up is None or ahead.low == ahead.high else f"; {ahead.p_up:.0%} chance of a rise"
    return [Tile(f"Forecast for {ahead.due}", price(ahead.rate), f"from {price(ahead.last)}{odds}"), ranges]


def alerts(findings: Sequence[Verdict], warnings: Sequence[str]) -> list[Alert]:
    return [Alert(text) for text in dict.fromkeys([*warnings, *(text for each in findings for text in _doubts(each))])]


def without_doubts(finding: Verdict) -> str:
    """The verdict's text, less what the alerts say."""
    text = finding.text
    for doubt in _doubts(finding):
        text = text.replace(doubt, "")
    return text.strip()


def skill(finding: Verdict) -> str:
    if finding.p_value is None:
        return "Not tested"
    if finding.doubtful:
        return "In doubt"
    if finding.skill:
        return "Only a drift" if finding.drift else "Evidence found"
    return "Not to be trusted" if finding.p_value < SIGNIFICANT else "No evidence"  # as when reruns show a look-ahead


def notices(texts: Sequence[str], *more: Block) -> list[Section]:
    return [Section("Data and assumptions", [*texts, *more])] if texts or more else []


def provenance(command: str) -> Section:
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    versions = f"evofx {__version__}, Python {platform.python_version()}, {libraries}, on {platform.machine()}."
    return Section("To repeat it", [Code(command), Note(versions)])


def _tradable(finding: Verdict) -> tuple[str, str]:
    return ("Yes, on paper", "in a backtest") if finding.tradable else ("No evidence", "of a profit to rely on")


def _doubts(finding: Verdict) -> list[str]:
    """A doubtful verdict leads with its doubt, unless that is one of its caveats."""
    leads = finding.doubtful and not finding.text.startswith(finding.caveats)
    return [*[finding.headline] * leads, *finding.caveats]
