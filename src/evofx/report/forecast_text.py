"""A forecast in words and figures, for the terminal and for pages."""

from collections.abc import Sequence

from rich.console import Group, RenderableType

from evofx.report.terminal import figures, heading, paragraph, price, stack
from evofx.stats.ranges import RangeRecord
from evofx.stats.significance import SIGNIFICANT
from evofx.verdict.forecast import Chance, Exposure, Forecast
from evofx.verdict.verdict import Verdict

_MOST_COLUMNS = 4  # that fit in 80 characters


def outlook(title: str, forecasts: Sequence[Forecast]) -> RenderableType:
    """Each forecast with its verdict, then all their quantiles."""
    blocks = [block for each in forecasts for block in (forecast_block(each), verdict_block(each.verdict))]
    parts = [forecasts[first : first + _MOST_COLUMNS] for first in range(0, len(forecasts), _MOST_COLUMNS)]
    tables = stack(*(figures(*quantile_table(each)) for each in parts))
    return stack(heading(title), *blocks, Group(heading("The chance of ending below each rate"), tables))


def verdict_block(verdict: Verdict) -> RenderableType:
    return Group(heading("Verdict"), paragraph(verdict.text))


def forecast_block(ahead: Forecast) -> RenderableType:
    """The figures, with any warnings next to them."""
    answers = [chance_sentence(each, ahead.last) for each in ahead.chances]
    answers += [exposure_sentences(ahead.exposure)] if ahead.exposure else []
    answers += [] if ahead.position is None else [position_sentence(ahead.position, ahead.verdict)]
    return Group(
        heading(forecast_title(ahead)),
        paragraph(forecast_sentences(ahead)),
        *(paragraph(f"Warning: {warning}", "yellow") for warning in ahead.warnings),
        *map(paragraph, answers),
    )


def quantile_table(forecasts: Sequence[Forecast]) -> tuple[list[str], list[list[str]]]:
    """Headers and rows: a column for each forecast, and the highest rates first."""
    rows = [
        [percent(probability), *(price(each.quantiles[probability]) for each in forecasts)]
        for probability in reversed(forecasts[0].quantiles)
    ]
    return ["chance", *(each.due.replace("T", " ") for each in forecasts)], rows


def forecast_title(ahead: Forecast) -> str:
    remarks = [f"{ahead.horizon:,} steps ahead"] * (ahead.horizon > 1)
    remarks += [f"the close of the bar stamped {ahead.time}"] * (ahead.due != ahead.time)
    return f"Forecast for {ahead.due}" + (f" ({', '.join(remarks)})" if remarks else "")


def forecast_sentences(ahead: Forecast) -> str:
    sentences = [
        f"{price(ahead.rate)}, from {price(ahead.last)} on {ahead.observed}.",
        f"The {percent(ahead.level)} range is {price(ahead.low)} to {price(ahead.high)}.",
    ]
    if ahead.low < ahead.high:
        sentences.append(record_sentences(ahead.ranges))
        if ahead.p_up is not None:
            sentences.append(f"The chance of a rise is {_odds(ahead.p_up)}.")
    if ahead.p_up is not None and ahead.verdict.best and ahead.support < 1:
        say = f"a weight of {ahead.support:.0%}" if ahead.support else "no weight"
        sentences.append(f"On their record at this horizon, the models' own forecast gets {say}.")
    if not ahead.support and ahead.rate != ahead.last:
        sentences.append("The centre carries on the rate's drift of past years.")
    if ahead.volatility is not None:
        sentences.append(f"Volatility is forecast at {volatility_words(ahead)}.")
    if ahead.forward and ahead.interest_rates:
        base, quote = ahead.interest_rates
        sentences.append(f"The forward rate is {price(ahead.forward)}, at interest of {base:g}% and {quote:g}% a year.")
    return " ".join(sentences)


def position_sentence(position: float, verdict: Verdict) -> str:
    side = "long" if position > 0 else "short" if position < 0 else "flat"
    if verdict.tradable:
        return f"The model whose profit was judged, {verdict.trader}, is now {side}."
    return f"No model has been shown to pay. The one that came nearest, {verdict.trader}, is now {side}."


def volatility_words(ahead: Forecast) -> str:
    return f"{ahead.volatility:.3%} a step, or {ahead.volatility_per_year:.1%} a year"


def record_words(record: RangeRecord) -> str:
    """A share of a few cases is never quoted, since it would look like evidence."""
    cases = f"{record.cases:,} independent case{'s' * (record.cases != 1)}"
    return (
        f"held {_share(record.coverage, record)} of the time, in {cases}"
        if record.is_evidence
        else f"untested: only {cases}"
    )


def record_sentences(record: RangeRecord) -> str:
    if record.is_evidence:
        below, above = _share(record.below, record), _share(record.above, record)
        text = f"Such ranges {record_words(record)}: {below} ended below and {above} above."
    else:
        text = f"Such ranges are {record_words(record)} so far, too few to show how often they hold."
    tails = {"below": (record.below, record.p_below), "above": (record.above, record.p_above)}
    sides = [side for side, (share, p) in tails.items() if share > (1 - record.level) / 2 and p < SIGNIFICANT]
    return f"{text} More ended {' and '.join(sides)} than chance explains, so allow more room." if sides else text


def chance_sentence(chance: Chance, last: float) -> str:
    ending = f"The chance of ending {chance.side} {price(chance.rate)} is {_odds(chance.ending)}"
    if last >= chance.rate if chance.side == "above" else last <= chance.rate:
        return f"{ending}; the rate is there already."
    return f"{ending}, and of touching it on the way {_odds(chance.touching)}."


def exposure_sentences(risk: Exposure) -> str:
    return (
        f"{'Receiving' if risk.amount > 0 else 'Paying'} {_money(abs(risk.amount))} of the base currency, worth "
        f"{_money(abs(risk.value))} of the quote currency now: the {percent(risk.confidence)} value at risk is "
        f"{_loss(risk.value_at_risk)}, at a rate of {price(risk.rate)}. The worst {percent(1 - risk.confidence)} of "
        f"outcomes average {_loss(risk.expected_shortfall)} (the expected shortfall)."
    )


def percent(probability: float) -> str:
    """With every digit that was given, so that 99.9% is never shown as 100%."""
    return f"{100 * probability:.6g}%"


def _share(share: float, record: RangeRecord) -> str:
    return f"{share:.2%}" if record.level >= 0.99 else f"{share:.1%}"


def _odds(chance: float) -> str:
    if not 0.001 <= chance <= 0.999:
        return "under 0.1%" if chance < 0.5 else "over 99.9%"
    return f"{chance:.0%}" if 0.1 <= chance <= 0.9 else f"{chance:.1%}"


def _money(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 1000 else f"{amount:,.2f}" if amount >= 1 else f"{amount:.3g}"


def _loss(amount: float) -> str:
    return f"a {'gain' if amount < 0 else 'loss'} of {_money(abs(amount))}"
