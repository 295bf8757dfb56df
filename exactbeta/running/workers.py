"""What a process does when it works for another."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from exactbeta.support import cache_warning

_PR_SET_PDEATHSIG = 1


def _watch(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def become_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":  # this works even in the middle of a long call into C
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.name == "posix":  # where an orphan's parent changes
        threading.Thread(target=_watch, args=(parent,), daemon=True).start()


def run_batch(task: Callable[[Any], Any], rows: Sequence[Any], origin: int) -> tuple[Any, ...]:
    """The results, the seconds they took, and any warning for the parent to give."""
    if os.getpid() != origin:
        cache_warning.leave_to_parent()
    start = time.perf_counter()
    results = [task(row) for row in rows]
    return results, time.perf_counter() - start, cache_warning.first()
