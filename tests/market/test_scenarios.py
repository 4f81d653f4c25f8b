"""Scenarios as people type them, good and bad."""

import re
from pathlib import Path

import numpy as np
import pytest

from evofx import InputError
from evofx.market import SHIPPED, Scenario, read_scenario, scenario

CLEAN = 'name = "Zürich"\nsteps = 7000\n[chartists]\nstrength = 2.0\n[[forecasters]]\nmodel = "rbf"\n'


def read(folder, content):
    path = folder / "mine.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_scenario(path)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "  # why\n\n\t"),
        CLEAN.replace("7000", "7e3").replace("2.0", "2"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    found = read(tmp_path, content)
    assert (found.name, found.steps, found.chartists.strength) == ("Zürich", 7000, 2)
    assert found == read(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("steps = 5", "steps: Should be greater than or equal to 100, not 5."),
        ("steps = 150.5", "steps: Should be a valid integer"),
        ('seed = "1"', "seed: Should be a valid integer"),
        ("seed = true", "seed: Should be a valid integer"),
        ("[market_maker]\nspread_bp = -1", "market_maker.spread_bp: Should be greater"),
        ("[market_maker]\nimpact = nan", "market_maker.impact: Should be a finite number"),
        ('[market_maker]\nfill = "mid"', "market_maker.fill: Should be 'mean' or 'last'"),
        ("[market_maker]\nspread = 1", "market_maker: Unknown field 'spread'. Did you mean spread_bp?"),
        ("[Market-Maker]", "Did you mean market_maker?"),
        ("chartists = 5", "chartists: Should be a table"),
        ("[chartists]\nseed = 3", "chartists: `seed` belongs at the top of the file"),
        ('[forecasters]\nmodel = "rbf"', "each headed [[forecasters]]"),
        ("[[forecasters]]\ncount = 3", "forecasters[1].model: This field is required."),
        ('forecasters = [{model = "rbf"}, {model = "Elmann"}]', "forecasters[2].model: Unknown model 'Elmann'. Did"),
        ('[[forecasters]]\nmodel = "garch"', "forecasters[1].model: Unknown model"),
        ("[[forecasters]]\nmodel = 3", "forecasters[1].model: 3 is not a model"),
        ('[[forecasters]]\nmodel = "rbf"\nsearch = "best"', "forecasters[1].search: Unknown search"),
        ("[[forecasters]]\nmodel = rbf\n", "The line is `model = rbf`"),
        ("seed = 1\nsteps = 7,000", "The line is `steps = 7,000`"),
        ("seed = 1\nseed = 2", "The line is `seed = 2`"),
        ("[rule_followers]\ncount = 0\n[noise_traders]\ncount = 0", "`count` fields add up to 0"),
        ("[rule_followers]\ncount = 1e12", "rule_followers.count: Should be less than"),
        ("steps = 1e9", "steps: Should be less than or equal to 100000"),
        ('steps = 1e5\n[[forecasters]]\nmodel = "rbf"\nrefit = 1', "Raise `refit`"),
        ('steps = 1e5\n[[forecasters]]\nmodel = "rbf"\ntrain = 20_000\nfits = 10', "their models would read"),
        (CLEAN.encode("cp1252"), "saved as UTF-8"),
        pytest.param("#" * 200_000, "too large", id="huge"),
    ],
)
def test_a_bad_scenario_names_its_field(tmp_path, content, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(tmp_path, content)


def test_a_missing_file_lists_the_shipped_scenarios():
    with pytest.raises(InputError, match="bubbles, crowd, default"):
        read_scenario("bubble")


def test_numpy_numbers_are_numbers():
    found = read_scenario({"rule_followers": {"count": np.int64(5), "pace": np.float32(0.5)}}, seed=np.int64(3))
    assert (found.seed, found.rule_followers.count, found.rule_followers.pace) == (3, 5, 0.5)


def test_a_taken_name_gets_a_number():
    found = read_scenario({}, ["rbf", "rbf", {"model": "mean", "name": "market maker"}])
    assert list(found.groups)[2:] == ["rbf", "rbf 2", "market maker 2"]


@pytest.mark.parametrize("source", [*SHIPPED, {"name": 'a "b"\\\n💶', "fundamental": {"drift": 1e-7}}])
def test_a_scenario_written_as_toml_reads_back(tmp_path, source):
    assert read(tmp_path, read_scenario(source).to_toml()) == read_scenario(source)


def test_the_manual_has_every_field_and_a_valid_example(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "simulator.md").read_text(encoding="utf-8")
    names = {
        name
        for table in (*scenario.ScenarioPart.__subclasses__(), *scenario.Traders.__subclasses__())
        for name in table.model_fields
    }
    assert [name for name in names if not re.search(rf"`\[*{name}\]*`", manual)] == []
    assert read(tmp_path, re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1]) != Scenario(name="mine")
