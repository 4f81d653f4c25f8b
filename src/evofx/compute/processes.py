"""Runs a long job's tasks on local processes, which end when their parent does."""

import gc
import os
import signal
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from itertools import chain
from threading import Thread
from typing import Any

from evofx.errors import InputError


def on_processes(count: int, function: Callable[[Any, Any], Any], shared: Any, tasks: Iterable[Any]) -> Iterator[Any]:
    """The tasks' results, in order. If a process is killed, the unfinished tasks get one more try, on fewer."""
    unfinished: deque[Any] = deque()

    def noted(task: Any) -> Any:
        unfinished.append(task)
        return task

    fresh = map(noted, tasks)
    for processes in (count, max(count // 2, 2)):  # given one, joblib would run the tasks in this process
        with suppress(BrokenExecutor):
            for result in _results(processes, function, shared, chain(list(unfinished), fresh)):
                unfinished.popleft()
                yield result
            return
    raise InputError("Worker processes keep being killed, most likely for lack of memory. Try again with --jobs 1.")


def _results(count: int, function: Callable[[Any, Any], Any], shared: Any, tasks: Iterable[Any]) -> Iterator[Any]:
    """joblib maps large arrays into all of its processes, and needs no guard in the user's script."""
    from joblib import Parallel, delayed, parallel_config

    with parallel_config(
        "loky",
        inner_max_num_threads=1,
        mmap_mode="c",
        idle_worker_timeout=10,
        initializer=_serve,
        initargs=[os.getpid()],
    ):
        parallel = Parallel(count, return_as="generator")
    yield from parallel(delayed(function)(shared, task) for task in tasks)


def _serve(parent: int) -> None:
    def outlive_no_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    gc.set_threshold(1_000_000)  # or the libraries are searched for garbage again and again as they load
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer
    if os.name == "posix":  # elsewhere a launcher may stand between us, and orphans keep their parent's number
        Thread(target=outlive_no_parent, daemon=True).start()
