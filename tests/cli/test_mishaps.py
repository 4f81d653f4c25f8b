"""Ctrl-C, a kill, a full disk and a second run."""

import errno
import io
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, redirect_stdout
from pathlib import Path

import pytest

from evofx import evaluate
from tests.rates import patterned

TRAIN = "train prices.csv --model elman --train 200 --test 20 --evaluations 2000 --jobs 1 --save"


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
def test_ctrl_c_and_then_a_kill_lose_nothing(evofx):
    partial = Path("broken.partial")

    def stopped_by(number):
        before = partial.exists() and partial.stat().st_mtime_ns
        line = [sys.executable, "-m", "evofx", *f"{TRAIN} broken --resume".split()]
        with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as process:
            while process.poll() is None and (partial.exists() and partial.stat().st_mtime_ns) == before:
                time.sleep(0.002)
            process.send_signal(number)
            return process.wait(), process.stderr.read()

    status, printed = stopped_by(signal.SIGINT)
    assert (status, printed.splitlines()[-1]) == (130, "Stopped.")
    assert "Traceback" not in printed
    assert stopped_by(signal.SIGKILL)[0] == -signal.SIGKILL
    assert evofx(f"{TRAIN} broken --resume").status == evofx(f"{TRAIN} unbroken").status == 0
    assert Path("broken").read_bytes() == Path("unbroken").read_bytes()


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
def test_a_killed_job_leaves_no_process_holding_its_output():
    endless = "for _ in on_processes(2, max, 0, iter(int, 1)): print(flush=True)"
    job = f"from evofx.compute.processes import on_processes\n{endless}"
    with subprocess.Popen([sys.executable, "-c", job], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout.readline() == b"\n"
        process.kill()
        process.communicate(timeout=60)


def heed_ctrl_c():
    """A job started in the background inherits a deaf ear."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_a_full_disk_still_shows_the_result(evofx, monkeypatch):
    def flush(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", flush)
    run = evofx("evaluate prices.csv --model linear --out results")
    assert (run.status, contents("results")) == (2, {})
    assert "No space left" in run.err
    assert "Verdict" in run.out


def test_a_forecast_is_repeated_in_its_own_folder_but_spares_the_scores(evofx):
    evofx("train prices.csv --model mean --save model --out scores")
    before = contents("scores")
    for line in ("forecast prices.csv --using model", "explain model prices.csv"):
        run = evofx(f"{line} --out scores")
        assert (run.status, run.out, contents("scores")) == (2, "", before)
        assert evofx(f"{line} --out scores/latest").status == evofx(f"{line} --out scores/latest").status == 0
        shutil.rmtree("scores/latest")


def test_a_simulation_is_refused_before_it_starts_beside_the_user_s_prices(evofx):
    before = contents(".")
    run = evofx("simulate --out .")
    assert (run.status, run.out, contents(".")) == (2, "", before)


def test_results_never_replace_what_the_command_reads(evofx):
    before = Path("prices.csv").rename("forecasts.csv").read_bytes()
    for series in ("forecasts.csv", "forecasts.csv#rate@12:00,UTC"):
        assert "would overwrite" in evofx(f"evaluate {series} --model mean --out .").err
    assert Path("forecasts.csv").read_bytes() == before


def test_a_name_that_starts_with_a_tilde_but_is_no_user_s_is_a_file(evofx):
    assert evofx("train prices.csv --model mean --save ~no-such-user.evofx --out ~no-such-user").status == 0
    assert evofx("forecast prices.csv --using ~no-such-user.evofx").status == 0
    assert Path("~no-such-user/result.json").exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("flag", ["", "--json"])
@pytest.mark.parametrize(("streams", "sink", "status"), [(1, "full", 2), (2, "full", 2), (2, "closed pipe", 0)])
def test_the_folder_is_written_though_nothing_can_be_printed(evofx, monkeypatch, flag, streams, sink, status):
    unread, pipe = os.pipe()
    os.close(unread)
    with ExitStack() as stack:
        stack.callback(os.close, pipe)
        patch = stack.enter_context(monkeypatch.context())
        for name in ("stdout", "stderr")[:streams]:
            failing = os.open("/dev/full", os.O_WRONLY) if sink == "full" else os.dup(pipe)
            patch.setattr(sys, name, stack.enter_context(os.fdopen(failing, "w")))
        run = evofx(f"screen prices.csv --model mean --out results {flag}")
    assert (run.status or 0) == status
    assert {"result.json", "screen.csv"} <= set(contents("results"))


@pytest.mark.parametrize("encoding", ["cp1252", "ascii", "utf-8"])
def test_print_shows_the_notices_in_any_encoding(evofx, encoding):
    result = evaluate(patterned().rate.rename("円"), models=["mean"])
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding)) as stream:
        print(result)
    stream.seek(0)
    text = " ".join(stream.read().split())
    assert result.notices
    assert all(notice.encode(encoding, "replace").decode(encoding) in text for notice in result.notices)


def test_the_command_prints_each_notice_once(evofx):
    run = evofx("evaluate prices.csv --model mean")
    assert "Notice:" in run.err
    assert "Notice:" not in run.out


@pytest.mark.parametrize("option", ["--save", "--save model --out"])
def test_a_name_that_is_too_long_is_bad_input(evofx, option):
    run = evofx(f"train prices.csv --model mean {option} {'n' * 300}")
    assert (run.status, run.out) == (2, "")
    assert "too long" in run.err
