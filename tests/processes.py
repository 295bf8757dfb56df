"""Watching the processes that a test has started."""

import time
from contextlib import suppress

import psutil


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def is_running(worker):
    with suppress(psutil.NoSuchProcess):
        return worker.status() != psutil.STATUS_ZOMBIE
    return False


def busy_workers(parent, count):
    def busy():
        children = psutil.Process(parent.pid).children(recursive=True)
        return sum(child.cpu_times().user > 0.3 for child in children) >= count and children

    return wait_for(busy)
