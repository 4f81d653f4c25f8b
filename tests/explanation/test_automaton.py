from itertools import combinations

import numpy as np
import pytest

from evofx.explanation.automaton import extract
from evofx.explanation.rules import simple_rule
from evofx.features.feature import Feature
from evofx.features.moves import lagged
from evofx.networks import BinaryElman
from evofx.targets import target_named


def random_network(rng, hidden, inputs):
    network = BinaryElman(hidden)
    units = np.hstack([rng.integers(-3, 4, (hidden, inputs)), rng.integers(-1, 2, (hidden, hidden + 1))])
    return network, units.ravel()


@pytest.mark.parametrize(("hidden", "inputs"), [(2, 1), (4, 1), (4, 2), (12, 3)])
def test_the_automaton_gives_the_networks_outputs_on_random_series(hidden, inputs):
    rng = np.random.default_rng([hidden, inputs])
    for _ in range(25):
        network, genes = random_network(rng, hidden, inputs)
        x, resets = rng.normal(size=(400, inputs)).round(1), rng.random(400) < 0.02  # rounded, so that some are zero
        automaton = extract(network.unpack(genes, inputs))
        assert np.array_equal(automaton.calls[automaton.states(x, resets)], network.predict(genes, x, resets))


def test_some_sequence_of_inputs_tells_any_two_states_apart():
    rng, sizes = np.random.default_rng(0), []
    for _ in range(40):
        network, genes = random_network(rng, 4, 1)
        automaton = extract(network.unpack(genes, 1))
        sizes.append(len(automaton.calls))
        for pair in combinations(range(sizes[-1]), 2):
            reached = {pair}
            while fresh := {tuple(ends) for each in reached for ends in automaton.moves[list(each)].T} - reached:
                reached |= fresh
            assert any(automaton.calls[one] != automaton.calls[other] for one, other in reached)
    assert max(sizes) > 4


def test_units_that_never_reach_the_output_add_no_states():
    network = BinaryElman(3)
    contrarian, echo, echo_of_echo = [1, 0, 0, 0, -1], [0, 1, 0, 0, 0], [0, 0, 1, 0, 0]
    automaton = extract(network.unpack([*contrarian, *echo, *echo_of_echo], 1))
    assert len(automaton.calls) == 2
    assert automaton.calls[automaton.entry].tolist() == [1, -1]


def test_too_many_inputs_are_not_extracted():
    network, genes = random_network(np.random.default_rng(0), 2, 40)
    assert extract(network.unpack(genes, 40)) is None


RULES = {
    "the opposite of the last move of rate": lambda s: -s,
    "the same direction as the lag-3 move of rate": lambda s: lagged(s, 2),
    "a fall, whatever it sees": lambda s: -np.abs(s),
    "a rise when the last move of rate and the lag-2 move of rate go the same way, and a fall otherwise": (
        lambda s: s * lagged(s, 1)
    ),
    "a rise when the last move of rate is up and the lag-2 move of rate is down, and a fall otherwise": (
        lambda s: np.minimum(s, -lagged(s, 1))
    ),
    "a fall when the last move of rate and the 2 before it are mostly up, and a rise otherwise": (
        lambda s: -np.sign(s + lagged(s, 1) + lagged(s, 2))
    ),
}
SIGNS = np.random.default_rng(0).choice([-1.0, 1.0], 1000)


@pytest.mark.parametrize("text", RULES)
def test_simple_behaviour_is_put_in_words(text):
    rule = simple_rule(RULES[text](SIGNS), SIGNS[:, None], [Feature("rate", "sign")], target_named())
    assert (rule.text, rule.match) == (text, 1)


def test_behaviour_that_is_not_simple_gets_no_words():
    parity = SIGNS * lagged(SIGNS, 1) * lagged(SIGNS, 2)
    assert simple_rule(parity, SIGNS[:, None], [Feature("rate", "sign")], target_named()) is None
