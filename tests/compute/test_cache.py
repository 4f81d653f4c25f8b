"""Compiled code on disk, and the edits that outdate it."""

import os
import subprocess
import sys
from types import ModuleType

import numpy as np
import pytest

from evofx.compute.compiling import compiled, inlined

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

    cut, altered = (tmp_path / "cache/compiled").iterdir()
    cut.write_bytes(cut.read_bytes()[:100])
    altered.write_bytes(altered.read_bytes().replace(b"ELF", b"FLE") + b"\0")
    assert printed(start()) == ["compiling", "2", "1.5"]
    assert printed(start()) == ["2", "1.5"]

    (tmp_path / "code/helper.py").write_text(HELPER.format(10))
    assert printed(start()) == ["compiling", "11", "10.5"]


def test_with_nowhere_to_write_it_still_runs(start, tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's place")
    assert printed(start()) == ["compiling", "2", "1.5"]


LIBRARY = """
from collections import namedtuple
import numpy as np
from evofx.compute.compiling import inlined

Pair = namedtuple("Pair", "first second")
OFFSET, TABLE, UNUSED = 1, np.array([10, 20]), 5

@inlined
def helper(pair, factor=3):
    return factor * pair.first + TABLE[0]  # a comment

def unrelated():
    return 7
"""


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("a comment", "another\n", None),
        ("return 7", "return 8", None),
        ("20]), 5", "20]), 6", None),
        ("= 1,", "= 2,", 15),
        ("[10,", "[30,", 34),
        ("factor=3", "factor=4", 15),
        ("first +", "first -", -6),
        ("first second", "second first", 17),
    ],
)
def test_only_an_edit_that_a_function_depends_on_compiles_it_again(old, new, result, tmp_path, monkeypatch):
    def run(source):
        library = ModuleType("library")
        exec(source, vars(library))
        monkeypatch.setitem(sys.modules, "library", library)
        scope = {"__name__": "program", "library": library}
        exec("def total(pair): return library.helper(pair) + library.OFFSET", scope)
        total = compiled(scope["total"])
        return total(library.Pair(1, 2)), bool(total.stats.cache_hits)

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    assert run(LIBRARY) == (14, False)
    assert run(LIBRARY.replace(old, new)) == ((14, True) if result is None else (result, False))


def test_a_helper_may_fill_an_array_and_raise(tmp_path, monkeypatch):
    """Helpers skip Numba's own passes, through its private classes."""

    @inlined
    def fill(values, step):
        if step < 0:
            raise ValueError("negative")
        for row in range(len(values)):
            values[row] = step * row

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    fill_the_rest = compiled(lambda values, step: fill(values[1:], step))
    fill_the_rest(values := np.ones(4), 2)
    assert values.tolist() == [1, 0, 2, 4]
    with pytest.raises(ValueError, match="negative"):
        fill_the_rest(values, -1)
