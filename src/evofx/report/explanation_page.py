"""The page of `explain`, whose parts also stand in a contest's report."""

from dataclasses import replace

from evofx.explanation.explanation import Explanation
from evofx.explanation.networks import NetworkExplanation
from evofx.report import evolution_charts, verdict_blocks
from evofx.report import explanation_charts as charts
from evofx.report import explanation_text as text
from evofx.report.automaton_chart import MOST_STATES, automaton
from evofx.report.page import NOTEBOOK_HINT, Block, Note, Page, Section
from evofx.report.skill_section import by_strength
from evofx.targets import Target

_MOST_CURVES = 5


def page(found: Explanation, command: str) -> Page:
    ending = [*verdict_blocks.notices(found.notices), verdict_blocks.provenance(command)]
    return _titled(found, [section(found), *ending])


def summary(found: Explanation) -> Page:
    answer, *networks = text.sections(found)
    folded = [replace(each, folded=True) for each in networks]
    return _titled(found, [answer, *folded, *verdict_blocks.notices(found.notices, NOTEBOOK_HINT)])


def section(found: Explanation) -> Section:
    """The answer for the forecast as a whole. The networks, which each tell their own story, are folded away."""
    target, record = found.subject, found.record
    networks = [
        Section(f"Inside {name}", _network(name, network, target), folded=True)
        for name, network in found.networks.items()
    ]
    strength = by_strength("ensemble", record.groups, record.alike, target)
    return Section("What made this forecast", [*text.headline(found), strength, *networks])


def _titled(found: Explanation, sections: list[Section]) -> Page:
    verdict = Section("Verdict", verdict_blocks.verdict(found.verdict, found.forecast, found.step))
    return Page(text.title(found), [verdict, *sections], f"From the price of {found.forecast.observed}")


def _network(name: str, network: NetworkExplanation, target: Target) -> list[Block | None]:
    blocks: list[Block | None] = [text.on_network(network, target), text.on_trust(network, target)]
    if network.drivers:
        blocks += [charts.drivers(name, network), charts.parts(name, network, target)]
    if machine := network.machine:
        drawing, states = automaton(name, machine, target), text.states_table(machine, target, MOST_STATES)
        instead = Note("It has too many states or inputs to draw, so here are its busiest states.") if states else None
        blocks += [text.on_machine(machine), drawing or instead, states]
    blocks += [charts.curve(name, curve, target) for curve in network.curves[:_MOST_CURVES]]
    blocks += [
        charts.fading(name, network),
        by_strength(name, network.record.groups, network.record.alike, target),
    ]
    if network.readings:
        blocks.append(Section("Latest inputs against those of training", [text.readings_table(network)], folded=True))
    if evolution := evolution_charts.charts(name, network):
        story: list[Block] = [text.on_evolution(network), *evolution]
        blocks.append(Section("How it evolved, over generations and windows", story, folded=True))
    return blocks
