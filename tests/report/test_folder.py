"""A folder holds one run, whole, and evofx replaces only what it wrote."""

import errno
import json
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pandas as pd
import pytest

from evofx import InputError
from evofx.report.folder import MANIFEST
from evofx.report.page import Page
from evofx.report.saved import Saved, files_of


@dataclass(frozen=True)
class Full(Saved):
    FILES = Saved.FILES | {
        name: lambda result: pd.DataFrame({"run": [result.run]}) for name in ("forecasts.csv", "anything.csv")
    }

    run: int

    def to_dict(self):
        return {"run": self.run}


class Brief(Full):
    FILES = Saved.FILES


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_an_earlier_run_and_a_killed_one_s_drafts_go_and_other_files_stay(tmp_path):
    Full(1).save(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / ".evofx-1.tmp").write_text("half")
    (tmp_path / ".evofx-2.tmp" / "new").mkdir(parents=True)
    Brief(2).save(tmp_path)
    assert set(contents(tmp_path)) == {"result.json", "notes.txt", MANIFEST}
    assert json.loads((tmp_path / "result.json").read_text()) == {"run": 2}


@pytest.mark.parametrize("later", [Full, Brief])
def test_an_edited_file_is_neither_replaced_nor_removed(tmp_path, later):
    Full(1).save(tmp_path)
    (tmp_path / "anything.csv").write_text("run\n7\n")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"changes made to anything\.csv"):
        later(2).save(tmp_path)
    assert contents(tmp_path) == before
    (tmp_path / "anything.csv").rename(tmp_path / "mine.csv")
    later(2).save(tmp_path)


@pytest.mark.parametrize("make", [Path.touch, Path.mkdir, lambda path: path.symlink_to("elsewhere")])
def test_the_user_s_file_of_the_same_name_is_kept(tmp_path, make):
    make(tmp_path / "anything.csv")
    with pytest.raises(InputError, match=r"overwrite anything\.csv"):
        Full(1).save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["anything.csv"]


def test_an_earlier_run_s_file_that_this_run_read_is_kept(tmp_path):
    Full(1).save(tmp_path)
    read = files_of(f"{tmp_path}/../{tmp_path.name}/anything.csv#run")
    with pytest.raises(InputError, match="this run uses"):
        Full(2, files_read=read).save(tmp_path)
    Brief(2, files_read=read).save(tmp_path)
    assert set(contents(tmp_path)) == {"result.json", "anything.csv", MANIFEST}
    Full(3).save(tmp_path)


@pytest.mark.parametrize("fault", [OSError(errno.EIO, "Input/output error"), KeyboardInterrupt()])
@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_a_failure_at_any_point_leaves_the_earlier_run(tmp_path, monkeypatch, call, fault):
    Full(1).save(tmp_path)
    before, real = contents(tmp_path), getattr(os, call)

    def faulty(*arguments):
        if next(calls) == failing:
            raise fault
        return real(*arguments)

    monkeypatch.setattr(os, call, faulty)
    for failing in range(4 if call == "fsync" else 8):  # noqa: B007 - faulty reads it
        calls = count()
        with pytest.raises((InputError, KeyboardInterrupt)):
            Full(2).save(tmp_path)
        assert contents(tmp_path) == before


@pytest.mark.skipif(os.name != "posix", reason="needs a lock on the folder")
def test_runs_that_share_a_folder_do_not_mix(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda run: Full(run).save(tmp_path / "shared"), range(8)))
    Full(json.loads((tmp_path / "shared/result.json").read_text())["run"]).save(tmp_path / "alone")
    assert contents(tmp_path / "shared") == contents(tmp_path / "alone")


def without_manifest(folder, forecasts):
    result = {"series": "a", "target": "return", "test_steps": 2, "models": {"mean": {}}, "verdict": {}}
    (folder / "result.json").write_text(json.dumps(result, indent=2) + "\n")
    (folder / "forecasts.csv").write_bytes(forecasts)
    (folder / "screen.csv").write_bytes(b"series,test_steps,best,text,error\n")
    (folder / "prices.csv").write_bytes(b"date,price,fundamental\n2020-01-01,1,1\n")
    Page("A report", []).save(folder / "report.html")


FORECASTS = b"origin,time,actual,mean,low,high\n1,2,0,0,0,0\n2,3,0,0,0,0\n"


def test_a_folder_without_a_manifest_is_known_by_its_content(tmp_path):
    without_manifest(tmp_path, FORECASTS)
    Brief(1).save(tmp_path)
    assert set(contents(tmp_path)) == {"result.json", "prices.csv", MANIFEST}


@pytest.mark.parametrize(
    "edited", [FORECASTS + b"3,4,0,0,0,0\n", FORECASTS.replace(b"\n", b"\r\n"), FORECASTS.replace(b"\n", b",note\n")]
)
def test_edits_are_seen_without_a_manifest(tmp_path, edited):
    without_manifest(tmp_path, edited)
    with pytest.raises(InputError, match=r"forecasts\.csv"):
        Full(1).save(tmp_path)


def test_a_changed_figure_is_seen_by_its_date_without_a_manifest(tmp_path):
    without_manifest(tmp_path, FORECASTS)
    for name in ("result.json", "report.html"):
        os.utime(tmp_path / name, (1e9, 1e9))
    with pytest.raises(InputError, match=r"forecasts\.csv"):
        Full(1).save(tmp_path)


def test_a_report_replaces_only_a_report(tmp_path):
    for title in ("First", "Second"):
        Page(title, []).save(tmp_path / "page.html")
    (tmp_path / "page.html").write_text("<html>mine</html>")
    with pytest.raises(InputError, match="not an evofx report"):
        Page("Third", []).save(tmp_path / "page.html")
