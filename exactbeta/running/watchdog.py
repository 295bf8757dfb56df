"""Calls that really end on time.

A long call into Arb or GMP holds the interpreter and ignores signals, so the call runs in a child
process, which `faulthandler`'s own C thread ends when the time is up.
"""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from exactbeta.support import cache_warning
from exactbeta.support.errors import ExactBetaError, Refused

from .workers import become_worker

_local = threading.local()


def _stop(child: "subprocess.Popen[bytes]") -> None:
    child.kill()
    with suppress(OSError), child:
        pass


def _child() -> "subprocess.Popen[bytes]":
    child: subprocess.Popen[bytes] | None = getattr(_local, "child", None)
    if child is None or _local.owner != os.getpid() or child.poll() is not None:
        # -P: the current folder may be a stranger's, so nothing is imported from it.
        command = [sys.executable, "-P", "-m", __name__, str(os.getpid())]
        pipe = subprocess.PIPE
        child = _local.child = subprocess.Popen(command, stdin=pipe, stdout=pipe)
        _local.owner = os.getpid()
        atexit.register(_stop, child)
    return child


def call_within(seconds: float, function: Callable[..., Any], args: Sequence[object]) -> Any:
    child = _child()
    assert child.stdin is not None and child.stdout is not None
    try:
        pickle.dump((seconds, function, args), child.stdin)
        child.stdin.flush()
        result, warning = pickle.load(child.stdout)
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        timed_out = child.wait() == 1
        _stop(child)
        reason = (
            f"it took more than the timeout of {seconds:g} s" if timed_out else "its process died"
        )
        raise Refused(f"not decided: {reason}") from None
    except BaseException:
        _stop(child)
        raise
    cache_warning.report(warning)
    if isinstance(result, ExactBetaError):
        raise result
    return result


def _serve(parent: int) -> None:
    become_worker(parent)
    cache_warning.leave_to_parent()
    # The pipes move off the standard streams, which someone else's function may use.
    requests, answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    with open(os.devnull, "r+") as nowhere, suppress(EOFError, BrokenPipeError):
        os.dup2(nowhere.fileno(), 0)
        os.dup2(2, 1)
        while True:
            seconds, function, args = pickle.load(requests)
            faulthandler.dump_traceback_later(seconds, file=nowhere, exit=True)
            answer = _attempt(function, args), cache_warning.first()
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(answer, answers)
            answers.flush()


def _attempt(function: Callable[..., Any], args: Sequence[object]) -> Any:
    try:
        return function(*args)
    except ExactBetaError as error:
        return error


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
