"""The page of `explain`, whose parts also stand in a contest's report."""

from evofx.explanation.explanation import Explanation
from evofx.explanation.networks import NetworkExplanation
from evofx.report import contest_blocks, evolution_charts
from evofx.report import explanation_charts as charts
from evofx.report import explanation_text as text
from evofx.report.automaton_chart import MOST_STATES, automaton
from evofx.report.contest_charts import by_strength
from evofx.report.page import Block, Note, Page, Section
from evofx.targets import Target

_MOST_CURVES = 5


def page(found: Explanation, command: str) -> Page:
    verdict = Section("Verdict", contest_blocks.verdict(found.verdict, found.forecast))
    ending = [*contest_blocks.notices(found.notices), contest_blocks.provenance(command)]
    return Page(text.title(found), [verdict, *parts(found), *ending], f"From {found.forecast.origin}")


def parts(found: Explanation) -> list[Section]:
    target, record = found.subject, found.record
    strength = by_strength("ensemble", record.groups, record.alike, target)
    return [
        Section(
            "Ensemble", [text.on_ensemble(found), text.ensemble_table(found), strength, Note(text.glossary(found))]
        ),
        *(Section(name, _network(name, network, target)) for name, network in found.networks.items()),
    ]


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
