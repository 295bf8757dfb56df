"""A task mapped over rows, in order and in bounded memory: here, on all cores, or on a cluster."""

import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, TypeVar

from exactbeta.digits.notation import whole_number
from exactbeta.support import cache_warning
from exactbeta.support.errors import InputError, Refused, clip, require
from exactbeta.support.work import Postponed, scope

from .workers import become_worker, run_batch

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

R = TypeVar("R")
V = TypeVar("V")

_POOL_SECONDS = 0.08  # work that repays starting processes
_BATCH_SECONDS = 0.04
_LARGEST_BATCH = 1000


class RunOptions(TypedDict, total=False):
    """The keywords of `Running`, for the functions that pass them on."""

    jobs: int | None
    executor: "Executor | None"
    scheduler: str | None
    timeout: float | None
    cache: bool
    progress: bool


class Running(NamedTuple):
    """How to run. None of this can change a digit."""

    jobs: int | None = 1  # None: all cores, once the work repays it
    executor: "Executor | None" = None
    scheduler: str | None = None  # the address of a Dask scheduler
    timeout: float | None = None  # seconds for one value
    cache: bool = True
    progress: bool = False

    def checked(self) -> "Running":
        if self.jobs is not None:
            whole_number("jobs", self.jobs, 1, 1024)
        if self.timeout is not None and not 1e-6 <= self.timeout <= 1e8:
            raise InputError(f"the timeout must be from 1e-6 to 1e8 seconds, got {self.timeout}")
        return self


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class _Pool(NamedTuple):
    executor: "Executor"
    workers: int
    processes: Any = None  # by pid, if the pool is ours to watch and to kill


@contextmanager
def _local_pool(jobs: int) -> Iterator[_Pool]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    # A fork server's children are not ours, so they could not tell when we die.
    chosen = multiprocessing.get_start_method(allow_none=True)
    method = chosen or ("fork" if sys.platform == "linux" else "spawn")
    context = multiprocessing.get_context(method.replace("forkserver", "spawn"))
    pool: Any = ProcessPoolExecutor(jobs, context, become_worker, (os.getpid(),))
    try:
        yield _Pool(pool, jobs, pool._processes)
    finally:  # `shutdown` alone would wait for cells that nobody wants any more
        for process in list(pool._processes.values()):
            process.kill()
        pool._result_queue._writer.close()  # or the pool waits for the rest of a half-sent result
        pool.shutdown()
        multiprocessing.set_start_method(chosen, force=True)  # spawning fixes it


@contextmanager
def _cluster(address: str) -> Iterator[_Pool]:
    distributed = require("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=5, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"no Dask scheduler answers at '{clip(address)}'") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=30)
            yield _Pool(client.get_executor(pure=False), max(sum(client.nthreads().values()), 2))
        except (OSError, distributed.KilledWorker, distributed.CancelledError) as error:
            raise Refused(f"the Dask cluster failed: {clip(str(error), 200)}") from None


def _batched(task: Callable[[R], V], rows: Iterator[R], pool: _Pool, size: int) -> Iterator[V]:
    from concurrent.futures import BrokenExecutor, wait

    waiting: deque[Future[Any]] = deque()
    try:
        while True:
            while len(waiting) < 4 * pool.workers and (batch := list(islice(rows, size))):
                waiting.append(pool.executor.submit(run_batch, task, batch, os.getpid()))
            if not waiting:
                return
            # A process pool misses a worker that dies while it sends a result.
            while pool.processes and not wait([waiting[0]], timeout=0.5).done:
                if not all(process.is_alive() for process in list(pool.processes.values())):
                    raise BrokenExecutor
            results, seconds, warning = waiting.popleft().result()
            cache_warning.report(warning)
            size = min(_batch_size(seconds / len(results)), 2 * size)
            yield from results
    except BrokenExecutor:
        raise Refused("a worker process died, perhaps for lack of memory") from None
    finally:
        for future in () if pool.processes else waiting:
            future.cancel()


def _batch_size(seconds_per_row: float) -> int:
    return max(1, min(int(_BATCH_SECONDS / (seconds_per_row + 1e-9)), _LARGEST_BATCH))


def _results(
    task: Callable[[R], V], rows: Iterator[R], running: Running, total: int | None
) -> Iterator[V]:
    jobs, size = min(running.jobs or cores(), total or 1024), 1
    if running.executor is not None:
        yield from _batched(task, rows, _Pool(running.executor, max(jobs, cores())), size)
        return
    if running.scheduler is None and jobs == 1:
        yield from map(task, rows)
        return
    if running.scheduler is None and running.jobs is None:  # start here, and see what it costs
        spent = 0.0
        for done, row in enumerate(rows, 1):
            start = time.perf_counter()
            try:
                with scope(ceiling=_POOL_SECONDS * 1e6):
                    result = task(row)
            except Postponed:
                rows = chain([row], rows)
                break
            spent += time.perf_counter() - start
            yield result
            left = 3 * done if total is None else total - done
            if spent > _POOL_SECONDS / 8 and spent / done * left > 2 * _POOL_SECONDS and left > 1:
                size = max(_batch_size(spent / done) // 4, 1)
                break
        else:
            return
    with _cluster(running.scheduler) if running.scheduler else _local_pool(jobs) as pool:
        yield from _batched(task, rows, pool, size)


def run(
    task: Callable[[R], V], rows: Iterable[R], running: Running, total: int | None = None
) -> Iterator[V]:
    """task(row) for each row, in order. `task` must pickle, and return its failures."""
    results = _results(task, iter(rows), running, total)
    if not running.progress:
        return results
    from threading import RLock

    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        monitor_interval = 0  # no thread, since workers may be forked

    Bar.set_lock(RLock())  # tqdm's own would fix the caller's multiprocessing start method
    bar: Iterable[V] = Bar(results, total=total, unit=" rows", delay=0.5, leave=False)
    return iter(bar)
