"""Child processes that make calls for us, and that really end when told to.

A long call into Arb or GMP holds the interpreter and ignores signals, so only a process can be
stopped. A timeout needs one inside a Dask worker too, where multiprocessing allows no children.
"""

import atexit
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, NoReturn

from exactbeta.support import cache_warning
from exactbeta.support.errors import Stopped
from exactbeta.support.work import WORK, V

_PR_SET_PDEATHSIG = 1


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(2)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":  # this works even in the middle of a long call into C
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.name == "posix":  # where an orphan's parent changes
        threading.Thread(target=watch, daemon=True).start()


def _serve(parent: int, requests: IO[bytes], answers: IO[bytes]) -> NoReturn:
    try:
        _follow(parent)
        cache_warning.leave_to_parent()
        WORK.ceiling = float("inf")  # a fork may come from inside a scope
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)  # someone else's function may use the standard streams
        os.dup2(2, 1)
        while True:
            request = pickle.load(requests)
            try:
                seconds, function, args = pickle.loads(request)
                if seconds:  # faulthandler's own C thread needs no interpreter
                    faulthandler.dump_traceback_later(seconds, file=nowhere, exit=True)
                answer: tuple[object, object] = function(*args), None
            except Exception as error:
                answer = None, error
            faulthandler.cancel_dump_traceback_later()
            pickle.dump((*answer, cache_warning.first()), answers)
            answers.flush()
    finally:
        os._exit(2)


class Worker:
    """One process, which makes one call at a time."""

    def __init__(self) -> None:
        self.parent, self.folder = os.getpid(), os.getcwd()
        self._process: subprocess.Popen[bytes] | None = None
        self._status: int | None = None
        self._reaping = threading.Lock()
        (asked, asking), (answered, answering) = os.pipe(), os.pipe()
        # A fork starts in a millisecond and not a hundred, but is safe only without threads.
        if sys.platform == "linux" and threading.active_count() == 1:
            self.pid = os.fork()
            if not self.pid:
                os.close(asking)
                os.close(answered)
                _serve(self.parent, open(asked, "rb"), open(answering, "wb"))  # noqa: SIM115
        else:
            # -P: the current folder may be a stranger's, so nothing is imported from it.
            command = [sys.executable, "-P", "-m", __name__, str(self.parent)]
            self._process = subprocess.Popen(command, stdin=asked, stdout=answering)
            self.pid = self._process.pid
        os.close(asked)
        os.close(answering)
        self._requests, self._answers = open(asking, "wb"), open(answered, "rb")  # noqa: SIM115

    def call(self, function: Callable[..., V], *args: object, seconds: float | None = None) -> V:
        request, start = pickle.dumps((seconds, function, args)), time.monotonic()
        try:
            pickle.dump(request, self._requests)
            self._requests.flush()
            result, error, warning = pickle.load(self._answers)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            reason = "its process died, perhaps for lack of memory"
            self.stop()
            # Its exit status cannot tell: faulthandler may crash while it reads a running stack.
            if seconds and time.monotonic() - start >= seconds:
                reason = f"it took more than the timeout of {seconds:g} s"
            raise Stopped(f"not decided: {reason}", reason) from None
        except BaseException:
            self.stop()
            raise
        cache_warning.report(warning)
        if error is not None:
            raise error
        value: V = result
        return value

    @property
    def is_usable(self) -> bool:
        return self._status is None and (self.parent, self.folder) == (os.getpid(), os.getcwd())

    def stop(self) -> int | None:
        """End it, whatever it is doing, and give its exit status."""
        with self._reaping:
            if self._status is None and self.parent == os.getpid():
                if self._process:
                    self._process.kill()
                    self._status = self._process.wait()
                else:
                    os.kill(self.pid, signal.SIGKILL)
                    self._status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        return self._status

    def __del__(self) -> None:
        with suppress(OSError, AttributeError):
            self.stop()
            self._answers.close()
            self._requests.close()


_local = threading.local()
atexit.register(vars(_local).clear)


def call_within(seconds: float, function: Callable[..., V], *args: object) -> V:
    """function(*args) in this thread's own worker. Raises `Stopped` when the time is up."""
    if not hasattr(_local, "worker") or not _local.worker.is_usable:
        _local.worker = Worker()
    worker: Worker = _local.worker
    return worker.call(function, *args, seconds=seconds)


if __name__ == "__main__":
    _serve(int(sys.argv[1]), open(os.dup(0), "rb"), open(os.dup(1), "wb"))  # noqa: SIM115
