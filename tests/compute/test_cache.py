"""Compiled code on disk, seen from new processes."""

import os
import subprocess
import sys

import pytest

HELPER = "from evofx.compute.compiling import inlined\n\n@inlined\ndef offset():\n    return {}\n"
PROGRAM = """
from evofx.compute.caching import on_first_compile
from evofx.compute.compiling import compiled
from helper import offset

@compiled
def shifted(value):
    return value + offset()

on_first_compile(lambda: print("compiling"))
print(shifted(1), shifted(0.5))
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/helper.py").write_text(HELPER.format(1))
    (tmp_path / "code/program.py").write_text(PROGRAM)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    command = [sys.executable, "-B", tmp_path / "code/program.py"]
    return lambda: subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def printed(process):
    output = process.communicate()[0]
    assert process.returncode == 0
    return output.split()


def test_the_cache_is_shared_repaired_and_kept_up_to_date(start, tmp_path):
    assert [printed(process)[-2:] for process in [start(), start()]] == [["2", "1.5"]] * 2
    assert sorted(path.name for path in (tmp_path / "code").iterdir()) == ["helper.py", "program.py"]

    cut, altered = (tmp_path / "cache/evofx").iterdir()
    cut.write_bytes(cut.read_bytes()[:100])
    altered.write_bytes(altered.read_bytes().replace(b"ELF", b"FLE") + b"\0")
    assert printed(start()) == ["compiling", "2", "1.5"]
    assert printed(start()) == ["2", "1.5"]

    (tmp_path / "code/helper.py").write_text(HELPER.format(10))
    assert printed(start()) == ["compiling", "11", "10.5"]


def test_with_nowhere_to_write_it_still_runs(start, tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's place")
    assert printed(start()) == ["compiling", "2", "1.5"]
