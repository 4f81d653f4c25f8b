"""Downloads, against a server on the loopback address and a stand-in for yfinance."""

import errno
import io
import os
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from typer.testing import CliRunner

from evofx.cli import app
from evofx.data import download, ecb, load, update_ecb
from evofx.errors import InputError

FRED = b"observation_date,DEXUSEU\n2020-01-13,1.1\n2020-01-14,\n2020-01-15,1.2\n"
PAGE = b"<!DOCTYPE html><html><body>Too many requests</body></html>"


class Handler(BaseHTTPRequestHandler):
    """Gives the server's answers in turn, and then the last for ever: a body, a status, "silence" or "half"."""

    def do_GET(self):
        self.server.asked.append(self.path)
        answer = self.server.answers[min(len(self.server.asked), len(self.server.answers)) - 1]
        if answer == "silence":
            self.server.closing.wait()
            return
        body = answer if isinstance(answer, bytes) else FRED[:40]
        self.send_response(answer if isinstance(answer, int) else 200)
        self.send_header("Content-Length", str(len(FRED if answer == "half" else body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.asked, server.closing = [FRED], [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name in ("EVOFX_ECB_URL", "EVOFX_FRED_URL"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}/data")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "FIRST_PAUSE_SECONDS", 0)
        monkeypatch.setitem(sys.modules, "yfinance", None)
        yield server
        server.closing.set()
        server.shutdown()


def archive(change):
    """The bundled history, with its list of lines changed."""
    with zipfile.ZipFile(Path(ecb.__file__).with_name("eurofxref-hist.zip")) as bundled:
        lines = bundled.read("eurofxref-hist.csv").splitlines()
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as changed:
        changed.writestr("eurofxref-hist.csv", b"\n".join(change(lines)))
    return stream.getvalue()


@pytest.fixture(scope="module")
def newer():
    return archive(lambda lines: [lines[0], b"2099-01-05" + lines[1][10:], *lines[1:]])


def last_day():
    return str(load("EURUSD").times[-1].date())


def test_update_says_what_it_now_has(server, newer):
    server.answers = [503, newer]
    days = len(load("EURUSD").values) + 1
    said = CliRunner().invoke(app, ["data", "update"]).stdout
    assert said.startswith(f"The ECB history now has {days:,} days up to 2099-01-05, 1 day more than before.")
    assert last_day() == "2099-01-05"
    assert update_ecb().added == 0


def test_a_bad_answer_leaves_the_cache_whole(server, cache, newer):
    server.answers = [newer]
    update_ecb()
    older, short = archive(list), archive(lambda lines: [lines[0], b"2099-01-06" + lines[1][10:]])
    for answer in (PAGE, b"", newer[:9999], older, short, archive(lambda lines: lines[:1])):
        server.answers = [answer]
        with pytest.raises(InputError, match="Nothing changed"):
            update_ecb()
    assert [path.read_bytes() for path in cache.iterdir()] == [newer]


def test_a_damaged_or_older_cache_gives_way_to_the_bundled_history(server, cache, newer):
    bundled, server.answers = last_day(), [newer]
    path = update_ecb().path
    path.write_bytes(archive(lambda lines: [lines[0], *lines[9:]]))
    assert last_day() == bundled
    path.write_bytes(newer.replace(b"1.1789", b"1.1788"))
    assert last_day() == bundled
    assert "is damaged" in load("EURUSD").notices[0]
    update_ecb()
    assert last_day() == "2099-01-05"


def test_runs_that_share_a_cache_never_see_half_a_file(server, cache, newer):
    server.answers = [newer]

    def update_and_load(_):
        update_ecb()
        return last_day()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(update_and_load, range(4))) == ["2099-01-05"] * 4
    assert len(list(cache.iterdir())) == 1


@pytest.fixture(params=["ecb", "fred"])
def refresh(request, server, cache, newer):
    """A cached copy that is due for replacing, and the command that replaces it."""
    ecb_case = request.param == "ecb"
    server.answers = [archive(list), newer] if ecb_case else [FRED, FRED + b"2020-01-16,1.3\n"]
    command = ["data", "update"] if ecb_case else ["data", "show", "fred:DEXUSEU"]
    CliRunner().invoke(app, command)
    (path,) = cache.rglob("*.*")
    os.utime(path, (0, 0))
    return path, command


def test_a_full_disk_leaves_the_copy_whole(server, refresh, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path, command = refresh
    monkeypatch.setattr(os, "fsync", full)
    done = CliRunner().invoke(app, command)
    assert "No space left" in str(done.exception) or "no copy was kept" in done.output
    assert [each.read_bytes() for each in path.parent.iterdir()] == server.answers[:1]


def test_a_kill_while_writing_leaves_the_copy_whole(server, refresh):
    path, command = refresh
    script = "import os, evofx.cli; os.fsync = lambda _: os._exit(9); evofx.cli.main()"
    assert subprocess.run([sys.executable, "-c", script, *command], check=False).returncode == 9
    assert path.read_bytes() == server.answers[0]
    CliRunner().invoke(app, command)
    assert path.read_bytes() == server.answers[1]


def test_fred_is_asked_once_an_hour(server, cache):
    for _ in range(2):
        assert load("fred:dexuseu").values.tolist() == [1.1, 1.2]
    assert server.asked == ["/data?id=DEXUSEU"]
    os.utime(cache / "fred" / "DEXUSEU.csv", (0, 0))
    server.answers = [b"DATE,DEXUSEU\n2020-01-13,.\n2020-01-14,-1\n"]
    assert load("fred:DEXUSEU=level").values.tolist() == [-1]


@pytest.mark.parametrize(
    ("answer", "tries", "message"),
    [
        (404, 1, "404 Not Found. Check that NOPE is a FRED series"),
        (500, 3, "it answered 500"),
        (429, 3, "it answered 429"),
        ("silence", 3, "silent for 0.3 seconds"),
        ("half", 3, "Cannot reach FRED"),
        (PAGE, 1, "a web page or with no data"),
        (b"", 1, "a web page or with no data"),
        (FRED * 99, 1, "too large"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_failures_are_bounded_and_plain(server, cache, monkeypatch, answer, tries, message):
    monkeypatch.setattr(download, "SILENCE_SECONDS", 0.3 if answer == "silence" else 15)
    monkeypatch.setattr(download, "MAX_DOWNLOAD_BYTES", 1000)
    server.answers = [answer]
    with pytest.raises(InputError, match=message):
        load("fred:NOPE")
    assert len(server.asked) == tries
    assert not cache.exists()


def test_offline_an_old_copy_serves_with_a_notice(server, cache):
    load("fred:DEXUSEU")
    os.utime(cache / "fred" / "DEXUSEU.csv", (1e9, 1e9))
    server.shutdown()
    server.server_close()
    assert any("copy downloaded on 2001-09" in notice for notice in load("fred:DEXUSEU").notices)
    for ask in (update_ecb, lambda: load("fred:DFF")):
        with pytest.raises(InputError, match="you seem to be offline"):
            ask()


@pytest.mark.parametrize("trouble", ["refusal", "proxy"])
def test_an_old_copy_also_serves_after_a_refusal_or_with_an_unusable_proxy(server, cache, monkeypatch, trouble):
    load("fred:DEXUSEU")
    os.utime(cache / "fred" / "DEXUSEU.csv", (1e9, 1e9))
    server.answers = [403]
    if trouble == "proxy":
        monkeypatch.setenv("all_proxy", f"socks://127.0.0.1:{server.server_port}")
    assert any("copy downloaded on 2001-09" in notice for notice in load("fred:DEXUSEU").notices)
    with pytest.raises(
        InputError, match="^Cannot download.*403 Forbidden" if trouble == "refusal" else "check the proxy"
    ):
        load("fred:DFF")


def test_a_damaged_copy_is_downloaded_again(server, cache):
    load("fred:DEXUSEU")
    (cache / "fred" / "DEXUSEU.csv").write_bytes(bytes(99))
    assert load("fred:DEXUSEU").values.tolist() == [1.1, 1.2]


def test_a_cache_that_cannot_be_written_costs_only_a_notice(cache):
    cache.write_text("a file in the folder's place")
    assert any("no copy was kept" in notice for notice in load("fred:DEXUSEU").notices)


class RateLimitError(Exception):
    pass


class TickerMissingError(Exception):
    pass


def fake_yahoo(monkeypatch, *answers):
    left = list(answers)

    def history(**options):
        assert options["timeout"]
        if isinstance(answer := left.pop(0), Exception):
            raise answer
        return answer

    errors = SimpleNamespace(YFRateLimitError=RateLimitError, YFTickerMissingError=TickerMissingError)
    module = SimpleNamespace(Ticker=lambda _: SimpleNamespace(history=history), exceptions=errors)
    monkeypatch.setitem(sys.modules, "yfinance", module)


def test_yahoo_keeps_the_exchanges_dates_and_unadjusted_closes(monkeypatch):
    days = pd.date_range("2020-01-13", periods=2, tz="Asia/Tokyo", name="Date")
    bars = pd.DataFrame({"Open": 1.5, "High": 3.0, "Low": 1.0, "Close": [1.1, 1.2], "Adj Close": 0.5}, days)
    fake_yahoo(monkeypatch, OSError("reset"), bars)
    series = load("yahoo:EURUSD=X")
    assert (series.name, series.label(series.times[0]), series.values.tolist()) == (
        "EURUSD=X",
        "2020-01-13",
        [1.1, 1.2],
    )
    assert load("yahoo:EURUSD=X#High").values.tolist() == [3, 3]


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ([RateLimitError()], "limiting your requests"),
        ([TickerMissingError()], "no prices for X"),
        ([pd.DataFrame(columns=["Open", "Close"])], "no data"),
        ([OSError("no route")] * 3, "offline"),
    ],
)
def test_yahoo_failures(monkeypatch, answers, message):
    fake_yahoo(monkeypatch, *answers)
    with pytest.raises(InputError, match=message):
        load("yahoo:X")


def test_yahoo_names_its_extra():
    with pytest.raises(InputError, match=r"\[yahoo\]"):
        load("yahoo:X")
