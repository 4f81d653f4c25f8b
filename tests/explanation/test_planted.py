"""On a series with a planted rule, the explanation must describe that rule."""

from functools import cache

import numpy as np
import pytest

import evofx
from benchmarks.planted import RULES, planted
from evofx.models import NETWORKS
from tests.rates import NOON

PLANTED = RULES | {"index": lambda z, x: x[-3], "contrarian": lambda z, x: -np.sign(z[-1])}


def evaluate(data, models, **options):
    inputs = [evofx.load(data["index"], when=NOON)]
    return evofx.evaluate(data.rate, when=NOON, inputs=inputs, models=models, train=800, test=1000, **options)


@cache
def explained(rule, model, **options):
    return evaluate(planted(PLANTED[rule], 0, 1200, 0.55), [model], **options).explain().networks[model]


@pytest.mark.parametrize("model", NETWORKS)
@pytest.mark.parametrize(("rule", "source", "lag"), [("echo", "rate", 4), ("index", "index", 3)])
def test_the_planted_input_and_lag_are_named(rule, source, lag, model):
    network = explained(rule, model)
    first = network.drivers[0]
    assert (first.source, first.lag) == (source, lag)
    assert first.share > 0.5
    assert network.contributions.std().idxmax() == first.name == f"{source}, lag {lag}"


def test_both_lags_of_an_interaction_are_named():
    assert {driver.lag for driver in explained("parity", "binary-elman").drivers[:2]} == {1, 2}


def test_a_lag_that_is_reached_only_through_memory_is_named():
    network = explained("index", "elman", plain=True, hidden=4)  # it is shown only the latest step
    assert network.drivers[0].name == "index, lag 3"
    assert network.fading.idxmax() == 2 <= network.memory


def test_a_contrarian_automaton_is_put_in_words_with_its_record():
    machine = explained("contrarian", "binary-elman").machine
    assert machine.rule.text == "the opposite of the last move of rate"
    states, moves = machine.states, np.sign(np.diff(planted(PLANTED["contrarian"], 0, 1200, 0.55).rate))
    assert (states.visits.sum(), states.test_visits.sum()) == (800, 398)
    hits = (states.hit_rate * states.visits).sum() / 800
    assert hits == pytest.approx(np.mean(moves[1:801] != moves[:800]), abs=2 * (1 - machine.rule.match) + 1e-9)


def test_the_curve_has_the_planted_shape():
    curve = explained("bump", "rbf").curves[0]
    assert curve.input == "index move, lag 1"
    inside = np.abs(curve.values) < 2.5
    assert np.corrcoef(curve.effects[inside], np.exp(-(curve.values[inside] ** 2)))[0, 1] > 0.95
    assert np.interp(curve.latest, curve.values, curve.effects) == pytest.approx(curve.latest_effect, abs=0.01)


def test_stronger_forecasts_of_a_real_pattern_have_the_better_record():
    network = explained("echo", "rbf")
    groups, record = network.record.groups, network.record
    assert sum(group.steps for group in groups) == 398
    assert groups[0].high < groups[-1].outcome
    assert all(group.most < record.strength or group.least > record.strength for group in {*groups} - {record.alike})


def test_an_input_beyond_those_of_training_is_flagged():
    data = planted(RULES["linear"], 0, 1200, 0.55)
    calm = evaluate(data, ["rbf"], plain=True).explain()
    assert "never trained" not in " ".join(repr(calm).split())

    data.loc[data.index[-1], "rate"] *= 1.2
    shocked = evaluate(data, ["rbf"], plain=True).explain()
    assert "rate return, lag 1" in [reading.input for reading in shocked.networks["rbf"].readings if reading.outside]
    assert "never trained on values like the latest of rate return, lag 1" in " ".join(repr(shocked).split())


def test_members_agree_on_a_strong_signal():
    data = planted(RULES["linear"], 0, 1200, 0.55)
    data.loc[data.index[-1], "rate"] = 1.01 * data.rate.iloc[-2]
    agreement = evaluate(data, ["rbf"]).explain().networks["rbf"].agreement
    assert agreement.up > agreement.down
    assert agreement.upward > 0.9
