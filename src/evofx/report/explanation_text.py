"""An explanation in sentences and tables, for the terminal and the page alike."""

from math import floor, log10, sqrt

import numpy as np
import pandas as pd
from rich.console import RenderableType

from evofx.data.reading import counted
from evofx.explanation.contributions import CONSTANT, USUAL
from evofx.explanation.curves import Curve
from evofx.explanation.explanation import Explanation
from evofx.explanation.machine import Machine
from evofx.explanation.networks import NetworkExplanation
from evofx.explanation.trust import TrackRecord
from evofx.report import verdict_blocks
from evofx.report.forecast_text import forecast_block, verdict_block
from evofx.report.page import Block, Note, Section, Table, with_definitions
from evofx.report.terminal import heading, number, stack
from evofx.targets import Target

_BASIS_POINTS = 1e4
_MOST_PARTS, _MOST_READINGS = 6, 20
_LEAST_NAMED_SHARE, _LEAST_SHOWN = 0.05, 0.005
_LEAST_PART = 0.0005 / _BASIS_POINTS
_NO_SKILL = "The verdict shows no skill, so these patterns may be nothing but noise."


def sections(found: Explanation) -> list[Section]:
    """All that needs no chart."""
    target = found.subject
    parts = [Section("What made this forecast", headline(found))]
    for name, network in found.networks.items():
        blocks = [on_network(network, target), parts_table(network, target)]
        if network.machine:
            blocks += [on_machine(network.machine), states_table(network.machine, target)]
        parts.append(Section(f"Inside {name}", [*blocks, on_trust(network, target), on_evolution(network)]))
    return parts


def terminal(found: Explanation) -> RenderableType:
    parts = with_definitions(sections(found), charts=False)
    return stack(heading(title(found)), forecast_block(found.forecast), verdict_block(found.verdict), *parts)


def title(found: Explanation) -> str:
    return f"{verdict_blocks.title(found.series, found.subject, found.step)}, explained"


def headline(found: Explanation) -> list[Block | None]:
    """The one answer, for the forecast as it is given: a sentence, the ranking of the inputs, and the models."""
    ahead, stopped = found.forecast, found.headline.stopped
    answer = _sentences(
        found.headline.text,
        f"On their record at this horizon, the models' own forecast gets a weight of {ahead.support:.0%}."
        if found.subject.directional and ahead.support < 1
        else "",
        f"Left out, because no recent value is known: {', '.join(stopped)}." if stopped else "",
        "" if found.verdict.skill or found.headline.inputs.empty else _NO_SKILL,
    )
    models = _sentences(
        f"The ensemble weights the models, last fitted on {found.refit}, by how each has done so far.",
        "Each model's forecast includes the known part of the mean." if found.subject.steps_averaged > 1 else "",
        _on_record(found.record, found.subject),
    )
    return [answer, *_ranking(found), models, ensemble_table(found)]


def _ranking(found: Explanation) -> list[Block]:
    inputs, amount = found.headline.inputs, found.subject.words.amount
    least = max(_LEAST_SHOWN * inputs.part.abs().max(), _LEAST_PART)
    rows = [
        (
            str(name) + ("" if pd.isna(row["lag"]) else f", mainly lag {row['lag']}"),
            number(row["influence"], ".0%"),
            amount(row["part"]),
        )
        for name, row in inputs.to_dict("index").items()
        if row["influence"] >= _LEAST_SHOWN or abs(row["part"]) >= least
    ]
    if not rows:
        return []
    key = (
        "Influence is an input's share of what moves the forecasts in general. The last column is what its latest "
        "values add to this forecast, against its usual values."
    )
    total = ("total", "", amount(found.headline.total))
    return [Table(("input", "influence", "in this forecast"), [*rows, total], "total"), Note(key)]


def on_network(network: NetworkExplanation, target: Target) -> str:
    if not network.members:
        return "No network earned any weight in the last window, so this forecast takes no notice of the inputs."
    who = f"A committee of {network.members} networks" if network.members > 1 else "One network"
    swing = target.words.swing.format(_small(network.swing, 3))
    named = [f"{each.name} ({each.share:.0%})" for each in network.drivers[:3] if each.share >= _LEAST_NAMED_SHARE]
    drivers = f"It responds most to {'; '.join(named)}." if named else "No one input or lag stands out."
    return _sentences(
        f"{who}, which typically shifts {swing}.",
        "That is next to nothing." if network.faint else "",
        f"It learnt from {network.steps:,} steps, and makes {network.share:.0%} of this forecast; a fit on other steps "
        "makes the rest."
        if network.share < 1
        else "",
        drivers if network.drivers else "Its inputs make no difference to it.",
        _on_memory(network),
        _on_curve(network.curves[0]) if network.curves else "",
    )


def on_machine(machine: Machine) -> str:
    if machine.automaton is None:
        size = "Its leader has too many inputs or states to extract as an automaton."
    else:
        count, visited = len(machine.automaton.calls), len(machine.states)
        size = f"Its leader is an automaton of {counted(count, 'state')}"
        size += "." if visited == count else f", of which these prices reach {visited:,}."
    if machine.rule is None:
        return f"{size} No simple rule describes it."
    how_often = "every step" if machine.rule.match == 1 else f"{floor(100 * machine.rule.match)}% of steps"
    return f"{size} On {how_often} it forecasts {machine.rule.text}."


def on_trust(network: NetworkExplanation, target: Target) -> str:
    outside = [reading.input for reading in network.readings if reading.outside]
    novelty = "Its latest inputs are all within the range of training." if network.readings else ""
    if outside:
        more = f" and {len(outside) - 3} more" if len(outside) > 3 else ""
        novelty = f"Take care: it was never trained on values like the latest of {'; '.join(outside[:3])}{more}."
    return _sentences(_on_agreement(network), _on_record(network.record, target), novelty)


def on_evolution(network: NetworkExplanation) -> str:
    if (search := network.search) is None:
        return ""
    inputs = network.windows.inputs.tolist()
    return _sentences(
        f"The leader's search tried {search.evaluations[-1]:,.0f} networks.",
        f"Its loss went from {search.loss[0]:.4g} to {search.loss[-1]:.4g}, and the population's diversity from "
        f"{search.diversity[0]:.2f} to {search.diversity[-1]:.2f}."
        if len(search.loss) > 1
        else "",
        f"A network on the same inputs led in {inputs[:-1].count(inputs[-1]):,} of the {len(inputs) - 1:,} earlier "
        "windows that had a leader."
        if len(set(inputs)) > 1 and len(inputs) > 2
        else "",
    )


def ensemble_table(found: Explanation) -> Table:
    models = found.ensemble.sort_values("weight", ascending=False, kind="stable")
    columns = {"model": [*map(str, models.index), "ensemble"], "weight": [*map("{:.1%}".format, models.weight), ""]}
    total = models.contribution.sum()
    if found.subject.objective.logarithmic:
        header = "volatility" + " over the horizon" * (found.subject.horizon > 1)
        columns[header] = [f"{sqrt(variance):.3%}" for variance in (*models.forecast, total)]
    else:
        columns["forecast, bp"] = [*_in_basis_points(models.forecast), ""]
        columns["adds, bp"] = _in_basis_points(pd.Series([*models.contribution, total]))
    return Table(list(columns), list(zip(*columns.values(), strict=True)), "ensemble", half=True)


def parts_of(network: NetworkExplanation) -> "pd.Series[float]":
    return network.parts(_MOST_PARTS).rename({CONSTANT: "its average, whatever the inputs"})


def parts_table(network: NetworkExplanation, target: Target) -> Table | None:
    if not network.members:
        return None
    parts = parts_of(network)
    if multiplied := target.objective.logarithmic:
        shown = [f"{value:.3g}" if name == USUAL else f"x {value:#.4g}" for name, value in parts.map(np.exp).items()]
        shown.append(f"{network.forecast:.3g}")
    else:
        shown = _in_basis_points(pd.Series([*parts, network.forecast]))
    rows = list(zip([*parts.index, "forecast"], shown, strict=True))
    return Table(["this forecast, in parts", "variance" if multiplied else "bp"], rows, "forecast")


def states_table(machine: Machine, target: Target, most: int = 8) -> Table | None:
    """The busiest states, the current one, and how many visits the others had."""
    if machine.states.empty:
        return None
    listed, words = (machine.states.index < most) | (machine.states.index == machine.current), target.words.calls
    states, others = machine.states[listed], machine.states[~listed]
    rows = [
        (
            f"{state + 1}" + " (now)" * (state == machine.current),
            words[row["call"] > 0].split()[1],
            *(f"{row['visits']:,}", number(row["hit_rate"], ".1%")),
            *(f"{row['test_visits']:,}", number(row["test_hit_rate"], ".1%")),
        )
        for state, row in zip(states.index, states.to_dict("records"), strict=True)
    ]
    if len(others):
        rows.append((f"{len(others):,} more", "", f"{others.visits.sum():,}", "", f"{others.test_visits.sum():,}", ""))
    return Table(("state", "call", "training visits", "right", "test visits", "right"), rows, half=True)


def readings_table(network: NetworkExplanation) -> Table:
    rows = [
        (
            each.input,
            *(f"{value:.3g}" for value in (each.value, each.least, each.most)),
            "outside" if each.outside else f"{each.rank:.0%}",
        )
        for each in network.readings[:_MOST_READINGS]
    ]
    return Table(("input", "latest", "training low", "training high", "rank"), rows)


def _on_memory(network: NetworkExplanation) -> str:
    if network.fading is None:
        return ""
    if network.memory is None:
        return f"An input still sways it {network.fading.index[-1]} steps later."
    if not network.memory:
        return "It makes little or no use of its memory."
    return f"It remembers an input for {network.memory} more step{'s' * (network.memory > 1)}."


def _on_curve(curve: Curve) -> str:
    top, bottom = curve.values[curve.effects.argmax()], curve.values[curve.effects.argmin()]
    return f"The curve of [{curve.input}] is highest at {top:.3g} and lowest at {bottom:.3g}."


def _on_agreement(network: NetworkExplanation) -> str:
    up, down, upward = network.agreement.up, network.agreement.down, network.agreement.upward
    if network.members < 2 or upward is None:
        return ""
    side = "up" if upward > 0.5 else "down"
    if network.members in (up, down):
        return f"All its members pull this forecast {side}."
    force = f"{floor(100 * max(upward, 1 - upward))}% of their force is {side}ward"
    return f"Its members split {up} up to {down} down on this forecast, and {force}."


def _on_record(record: TrackRecord, target: Target) -> str:
    if (alike := record.alike) is None:
        return ""
    outcome = target.words.alike.format(**vars(alike))
    return f"Out of sample, the {alike.steps:,} forecasts nearest to this one in strength {outcome}."


def _in_basis_points(returns: "pd.Series[float]") -> list[str]:
    """With enough decimals to show the largest."""
    points = returns * _BASIS_POINTS
    decimals = min(max(2 - floor(log10(points.abs().max() or 1)), 1), 6)
    return [f"{value:+z.{decimals}f}" if value else "0" for value in points]


def _small(value: float, decimals: int) -> str:
    return f"{value:.{decimals}f}" if value >= 10**-decimals else f"under {10**-decimals}"


def _sentences(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
