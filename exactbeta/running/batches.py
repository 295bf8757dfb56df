"""A task mapped over rows, in order and in bounded memory: here, on all cores, or on a cluster."""

import math
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

from exactbeta.support import cache_warning
from exactbeta.support.errors import InputError, Refused, Stopped, clip, require
from exactbeta.support.work import Postponed, V, scope

from .options import Running
from .rows import RowBlock

if TYPE_CHECKING:
    from concurrent.futures import Future

R = TypeVar("R")
Task: TypeAlias = Callable[[list[R]], list[V]]  # from a batch to a result for each of its rows
Submit: TypeAlias = "Callable[..., Future[Any]]"
_POOL_SECONDS = 0.08  # work that repays starting processes
_BATCH_SECONDS = 0.06  # long beside the trip to a worker, and short beside a reader's patience
_LARGEST_BATCH = 4000
_SURPRISE = 1e6  # nominal microseconds at which a batch turns out to hold costly rows


class _Source(Generic[R]):
    """Items in batches of any number of rows. A `RowBlock` counts for its rows, and can be cut."""

    def __init__(self, items: Iterable[R]) -> None:
        self.items, self.held = iter(items), deque[R]()

    def take(self, size: int) -> list[R]:
        batch, left = [], size
        while left > 0:
            item: Any = self.held.popleft() if self.held else next(self.items, self)
            if item is self:
                break
            if type(item) is RowBlock and len(item.places) > size:
                self.held.appendleft(item.part(size, None))  # type: ignore[arg-type]
                item = item.part(0, size)
            batch.append(item)
            left -= len(item.places) if type(item) is RowBlock else 1
        return batch


def _next_size(size: int, seconds_per_row: float) -> int:
    return max(1, min(int(_BATCH_SECONDS / (seconds_per_row + 1e-9)), 4 * size, _LARGEST_BATCH))


def _timed(task: Task[R, V], batch: list[R], origin: int) -> tuple[list[V], float, str | None]:
    """The results, the seconds that each took, and any warning for the parent to give."""
    if os.getpid() != origin:
        cache_warning.leave_to_parent()
    start = time.perf_counter()
    results = task(batch)
    return results, (time.perf_counter() - start) / len(results), cache_warning.first()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def _local_pool(jobs: int) -> Iterator[tuple[Submit, int]]:
    from concurrent.futures import ThreadPoolExecutor
    from queue import SimpleQueue

    from .workers import Worker

    workers, idle = [Worker() for _ in range(jobs)], SimpleQueue[Worker]()
    for worker in workers:
        idle.put(worker)

    def stop() -> None:
        for worker in workers:
            worker.stop()

    def call(function: Callable[..., object], *args: object) -> object:
        worker = idle.get()
        try:
            return worker.call(function, *args)
        except Stopped:
            stop()  # or the run would wait for earlier batches that nobody wants any more
            raise
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(jobs)
    try:
        yield (lambda *request: threads.submit(call, *request)), jobs
    finally:
        stop()
        threads.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Submit, int]]:
    distributed = require("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=5, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"no Dask scheduler answers at '{clip(address)}'") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=30)
            yield client.get_executor(pure=False).submit, max(sum(client.nthreads().values()), 2)
        except (OSError, distributed.KilledWorker, distributed.CancelledError) as error:
            raise Refused(f"the Dask cluster failed: {clip(str(error), 200)}") from None


def _elsewhere(
    task: Task[R, V], source: _Source[R], submit: Submit, workers: int, size: int = 1
) -> Iterator[list[V]]:
    from concurrent.futures import BrokenExecutor

    waiting: deque[Future[Any]] = deque()
    try:
        while True:
            while len(waiting) < 4 * workers and (batch := source.take(size)):
                waiting.append(submit(_timed, task, batch, os.getpid()))
            if not waiting:
                return
            results, seconds, warning = waiting.popleft().result()
            cache_warning.report(warning)
            size = min(_next_size(size, seconds), 2 * size)
            yield results
    except BrokenExecutor:
        raise Refused("a worker process died, perhaps for lack of memory") from None
    finally:
        for future in waiting:
            future.cancel()


def _results(
    task: Task[R, V], source: _Source[R], running: Running, total: int | None
) -> Iterator[list[V]]:
    jobs, size = min(running.jobs or cores(), total or 1024), 1
    if running.executor is not None:
        yield from _elsewhere(task, source, running.executor.submit, max(jobs, cores()))
        return
    done, spent = 0, 0.0
    while running.scheduler is None and (jobs == 1 or running.jobs is None):
        # Start here, and see what it costs. A costly row must not hold up the rest of its batch.
        if not (batch := source.take(size)):
            return
        ceiling = _SURPRISE if size > 1 else math.inf if jobs == 1 else _POOL_SECONDS * 1e6
        try:
            with scope(ceiling=ceiling):
                results, seconds, _ = _timed(task, batch, os.getpid())
        except Postponed:
            source.held.extendleft(reversed(batch))
            size = 1
            if jobs == 1:
                continue
            break
        yield results
        size = 1 if running.timeout else _next_size(size, seconds)
        done, spent = done + len(results), spent + seconds * len(results)
        left = 3 * done if total is None else total - done
        if min(jobs, left) > 1 and spent > _POOL_SECONDS / 8 and seconds * left > 2 * _POOL_SECONDS:
            size = max(min(size, left // (4 * jobs)), 1)
            break
    with _cluster(running.scheduler) if running.scheduler else _local_pool(jobs) as pool:
        yield from _elsewhere(task, source, *pool, size)


def _with_bar(batches: Iterable[list[V]], total: int | None) -> Iterator[list[V]]:
    from threading import RLock

    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        monitor_interval = 0  # no thread, since workers may be forked

    Bar.set_lock(RLock())  # tqdm's own would fix the caller's multiprocessing start method
    with Bar(total=total, unit=" rows", delay=0.5, leave=False) as bar:
        for results in batches:
            bar.update(len(results))
            yield results


def _with_progress(batches: Iterable[list[V]], total: int | None) -> Iterator[list[V]]:
    """A command counts on its line. A caller's own stderr may be a notebook's, and gets a bar."""
    from . import progress

    if (line := progress.current()) is None:
        yield from _with_bar(batches, total)
        return
    done = 0
    line.count(done, total)
    try:
        for results in batches:
            done += len(results)
            line.count(done, total)
            yield results
    finally:
        line.count(0, None)


def run_batches(
    task: Task[R, V], items: Iterable[R], running: Running, total: int | None = None
) -> Iterator[list[V]]:
    """task(batch) for batches of the items, in order. It must pickle, and return its failures."""
    batches = _results(task, _Source(items), running, total)
    return _with_progress(batches, total) if running.progress else batches


def _each(task: Callable[[R], V], batch: list[R]) -> list[V]:
    return [*map(task, batch)]


def run(
    task: Callable[[R], V], rows: Iterable[R], running: Running, total: int | None = None
) -> Iterator[V]:
    """Likewise, for a task that takes one row at a time."""
    return chain.from_iterable(run_batches(partial(_each, task), rows, running, total))
