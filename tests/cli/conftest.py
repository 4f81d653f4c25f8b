import sys
from types import SimpleNamespace

import pytest

from evofx.cli import main
from tests.rates import patterned


@pytest.fixture
def evofx(monkeypatch, capsys, tmp_path):
    """Run a command line in a folder that holds prices.csv."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    patterned().rate.to_csv("prices.csv")

    def run(line):
        monkeypatch.setattr(sys, "argv", ["evofx", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=printed.out, err=printed.err)

    return run
