"""Parallel work behind one interface: in this process, in local processes, or on a Dask cluster."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from cdc_core.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_WORKERS = 256
_MAX_ON_WINDOWS = 61  # a process pool there refuses more
SCHEDULER_WAIT_SECONDS = 20
_IN_FLIGHT_PER_WORKER = 3
_WORKER_NICENESS = 9  # all results pass through the parent, so it should never wait for a core


class Executor:
    """Runs the work in the calling thread. Its subclasses give the same results."""

    workers = 1

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in the order of `items`, which are read only a little ahead of them.

        `function` is defined at the top of a module, or is a `partial` of one. It must be safe to
        run twice on one item, as happens when a cluster loses a worker.
        """
        return map(function, items)


class _ProcessExecutor(Executor):
    def __init__(self, pool: ProcessPoolExecutor, workers: int) -> None:
        self.pool = pool
        self.workers = workers

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        items = iter(items)
        head = list(islice(items, 2))
        if len(head) < 2:  # not worth starting a process
            yield from map(function, head)
            return
        try:
            yield from _in_order(
                lambda item: self.pool.submit(function, item), chain(head, items), self.workers
            )
        except BrokenProcessPool as error:
            raise ChildProcessError(
                "A worker process died, perhaps for lack of memory. Try again with fewer --workers."
            ) from error


class _DaskExecutor(Executor):
    def __init__(self, client: Any) -> None:
        self.client = client
        self.workers = max(1, sum(client.nthreads().values()))

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        def submit(item: Item) -> Any:
            # Inside a partial, the item is not searched for Dask's own keys and futures.
            return self.client.submit(partial(function, item), pure=False)

        return _in_order(submit, items, self.workers)


def _in_order(submit: Callable[[Item], Any], items: Iterable[Item], workers: int) -> Iterator[Any]:
    futures: deque[Any] = deque()
    try:
        for item in items:
            futures.append(submit(item))
            if len(futures) >= workers * _IN_FLIGHT_PER_WORKER:
                yield futures.popleft().result()
        while futures:
            yield futures.popleft().result()
    finally:
        for future in futures:
            future.cancel()


def collect_garbage_seldom(briefly: bool = False) -> None:
    """Posts in memory are millions of objects and few cycles. A pass over them all takes a second.

    A pass over the young ones stops every thread too, so a server makes those `briefly`, and more often.
    """
    gc.set_threshold(*((5_000, 1, 20_000) if briefly else (20_000, 10, 1_000)))


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even by `kill -9`."""
    collect_garbage_seldom()
    if os.name == "posix":
        os.nice(_WORKER_NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def exit_after_parent() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=exit_after_parent, daemon=True).start()


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            'A scheduler needs Dask. In Namesake\'s source folder, run: pip install ".[dask]"'
        ) from error
    try:
        client = Client(scheduler, timeout=SCHEDULER_WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r} ({error}). Give the address that "
            "`dask scheduler` printed, such as tcp://127.0.0.1:8786."
        ) from error
    try:
        client.wait_for_workers(1, timeout=SCHEDULER_WAIT_SECONDS)
    except TimeoutError as error:
        client.close()
        raise InputError(
            f"The Dask scheduler at {scheduler!r} has no workers. Start some with `dask worker {scheduler}`."
        ) from error
    return client


def _available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def open_executor(workers: int | None = None, scheduler: str | None = None) -> Iterator[Executor]:
    """A Dask cluster if `scheduler` is given, else `workers` local processes (by default one a core)."""
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"Cannot use {workers} workers. Give a number from 1 to {MAX_WORKERS}.")
    workers = min(workers or _available_cores(), _MAX_ON_WINDOWS if sys.platform == "win32" else MAX_WORKERS)
    if scheduler:
        client = _connect(scheduler)
        try:
            yield _DaskExecutor(client)
        finally:
            client.close()
    elif workers == 1:
        yield Executor()
    else:
        # Forking would copy the locks that a server's other threads hold.
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
        try:
            yield _ProcessExecutor(pool, workers)
        finally:
            pool.shutdown(cancel_futures=True)
