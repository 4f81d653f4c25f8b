"""Runs tasks in order on threads, processes, any `Executor` or a Dask cluster."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from threading import current_thread, main_thread
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from evofx.compute.processes import on_processes
from evofx.errors import InputError, require_count

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
Watcher = Callable[[str, int, int], None]
"""Told the stage, the tasks done and the tasks in all."""

MOST_JOBS = 1024
_CONNECT_SECONDS = 5
_QUEUED_PER_WORKER = 8
_WORTH_PROCESSES = 1500  # slow fits: about eight seconds of work, which repays the one that processes take to start


def _same(value: Shared) -> Shared:
    return value


def unwatched(stage: str, done: int, total: int) -> None:
    """The watcher that shows nothing."""


@dataclass(frozen=True)
class Workers:
    """With no `submit`, tasks run on the calling thread. `share` places the data that all tasks use."""

    submit: Callable[..., Any] | None = None
    share: Callable[[Any], Any] = _same
    count: int = 1
    watch: Watcher = unwatched
    may_use_processes: bool = False

    def map(
        self, function: Callable[[Shared, Task], Outcome], shared: Any, tasks: Iterable[Task], slow_fits: int = 0
    ) -> Iterator[Outcome]:
        """`shared` comes from `share`. Only a few tasks are queued at a time, so memory stays flat.

        A job of many `slow_fits` leaves our threads for processes, since about half of a fit holds the GIL.
        """
        if self.submit is None:
            yield from (function(shared, task) for task in tasks)
            return
        if self.may_use_processes and slow_fits >= _WORTH_PROCESSES:
            yield from on_processes(self.count, function, shared, tasks)
            return
        queued: deque[Any] = deque()
        try:
            for task in tasks:
                queued.append(self.submit(function, shared, task))
                if len(queued) >= _QUEUED_PER_WORKER * self.count:
                    yield queued.popleft().result()
            while queued:
                yield queued.popleft().result()
        finally:
            for future in queued:
                future.cancel()


@contextmanager
def open_workers(
    jobs: int | None = None, scheduler: str | None = None, executor: Any = None, watch: Watcher = unwatched
) -> Iterator[Workers]:
    """`executor` is an `Executor` or a Dask client, and stays open afterwards."""
    if jobs is not None:
        require_count("--jobs", jobs, 1, MOST_JOBS)
    if scheduler is not None and executor is not None:
        raise InputError("Give either a scheduler's address or an executor, not both.")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(jobs or cores, 2 * cores) if executor is None else jobs or cores  # more threads only cost memory
    with plain_interrupts(), ExitStack() as stack:
        stack.enter_context(threadpool_limits(1))  # the tasks are the parallelism
        if scheduler is not None:
            executor = stack.enter_context(_connect(scheduler))
        if executor is None and count > 1:
            threads = ThreadPoolExecutor(count)
            stack.callback(threads.shutdown, wait=False)  # so that Ctrl-C does not wait for a long task
            yield Workers(threads.submit, count=count, watch=watch, may_use_processes=True)
        elif executor is None:
            yield Workers(watch=watch)
        elif isinstance(executor, Executor):
            yield Workers(executor.submit, count=count, watch=watch)
        elif hasattr(executor, "scheduler_info"):
            yield _on_cluster(executor, watch)
        else:
            raise InputError(f"executor must be a concurrent.futures.Executor or a Dask client, not {executor!r}.")


@contextmanager
def plain_interrupts() -> Iterator[None]:
    """Ctrl-C that arrives while compiled code returns an array is lost in a SystemError. This brings it back."""
    if current_thread() is not main_thread() or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    pressed = False

    def interrupt(*_: object) -> None:
        nonlocal pressed
        pressed = True
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except SystemError:
        if pressed:
            raise KeyboardInterrupt from None
        raise
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError('--scheduler needs Dask. Install evofx with its extra: pip install ".[dask]".') from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"No Dask scheduler answered at {address}. Start one with `dask scheduler`, or leave out --scheduler."
        ) from error
    try:
        with client:
            yield client
    except KilledWorker as error:
        raise InputError("The cluster's workers keep being killed. Give them more memory, or fewer threads.") from error


def _on_cluster(client: Any, watch: Watcher) -> Workers:
    try:
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except TimeoutError as error:
        raise InputError("The Dask cluster has no workers. Start some with `dask worker ADDRESS`.") from error
    submit = partial(client.submit, pure=False)
    # Data goes up once as a task, not by scatter, so that the scheduler can restore it when a worker dies.
    return Workers(submit, partial(submit, _same), sum(client.nthreads().values()), watch)
