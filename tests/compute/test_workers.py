import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import pytest
from distributed import Client, LocalCluster

import evofx
from evofx.compute.workers import open_workers
from tests.rates import QUICK, patterned, random_walk

RATE = patterned().rate
OPTIONS = QUICK | {"models": ["elman", "linear"], "test": 30, "reruns": 2}


@pytest.fixture(scope="module")
def alone():
    return evofx.evaluate(RATE, **OPTIONS, jobs=1)


def assert_same(result, other):
    assert result.forecasts.equals(other.forecasts)
    assert result.to_dict() == other.to_dict()


def test_threads_change_nothing_and_the_seed_does(alone):
    assert_same(evofx.evaluate(RATE, **OPTIONS, jobs=2), alone)
    with ThreadPoolExecutor(3) as executor:
        assert_same(evofx.evaluate(RATE, **OPTIONS, executor=executor), alone)
    assert not evofx.evaluate(RATE, **OPTIONS, seed=1).forecasts.elman.equals(alone.forecasts.elman)


def test_the_processes_of_a_long_job_change_nothing(alone, monkeypatch):
    monkeypatch.setattr("evofx.compute.workers._WORTH_PROCESSES", 1)
    monkeypatch.setattr(ThreadPoolExecutor, "submit", None)
    assert_same(evofx.evaluate(RATE, **OPTIONS, jobs=2), alone)
    long, options = random_walk(6000), OPTIONS | {"test": 2000, "reruns": 0}  # its inputs are shared by a memory map
    assert_same(evofx.evaluate(long, **options, jobs=2), evofx.evaluate(long, **options, jobs=1))


def test_a_model_forecasts_the_same_whoever_else_runs(alone):
    assert evofx.evaluate(RATE, **OPTIONS | {"models": ["rbf", "elman"]}).forecasts.elman.equals(alone.forecasts.elman)


def test_a_cluster_gives_the_threaded_result_though_a_worker_is_killed(alone):
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with LocalCluster(**settings) as cluster, Client(cluster, set_as_default=False) as client:
        assert_same(evofx.evaluate(RATE, **OPTIONS, scheduler=cluster.scheduler_address), alone)
        series, few = [RATE, random_walk(), "no such file"], {"models": ["linear"]}
        assert evofx.screen(series, **few, executor=client).to_dict() == evofx.screen(series, **few).to_dict()
        victim, killed = cluster.workers[0].process.process, []

        def kill_midway(stage, done, total):
            if stage == "Walking forward" and done >= total // 4 and not killed:
                killed.append(victim._process.kill())

        assert_same(evofx.evaluate(RATE, **OPTIONS, executor=client, progress=kill_midway), alone)
        assert not victim.is_alive()


def test_an_unreachable_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr("evofx.compute.workers._CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(evofx.InputError, match="No Dask scheduler answered"):
            evofx.evaluate(RATE, scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


@pytest.mark.parametrize(("pressed", "seen"), [(True, KeyboardInterrupt), (False, SystemError)])
def test_ctrl_c_that_compiled_code_swallows_is_still_ctrl_c(request, pressed, seen):
    request.addfinalizer(
        partial(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
    )
    with pytest.raises(seen), open_workers(1):
        with suppress(KeyboardInterrupt):
            if pressed:
                signal.raise_signal(signal.SIGINT)
        raise SystemError("returned a result with an exception set")
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
