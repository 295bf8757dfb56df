"""How long a call of the function under test may take."""

import signal
import sys
import time
from collections.abc import Callable

from exactbeta.running.workers import call_within
from exactbeta.support.errors import Stopped
from exactbeta.support.work import V

DEFAULT_SECONDS = 10.0  # a million times what a special function usually takes
# A function that hangs at one input hangs at many. After the first, a call is given only so many
# times as long as the slowest that has returned, but enough to outlast a busy machine's pauses.
_TIMES_THE_SLOWEST = 20
_LEAST_SECONDS = 0.2
_LOADING_SECONDS = 300.0  # a large library's import, from a cold disk


def _under_alarm(seconds: float, function: Callable[..., V], *args: object) -> V:
    """The alarm ends the process, even in C. A worker's own timer costs a thread each time."""
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        return function(*args)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


class Patience:
    """Makes calls in a child process, where one that hangs or aborts loses only its own row."""

    def __init__(self, timeout: float | None, load: Callable[[], None]) -> None:
        self.timeout, self.load = timeout, load
        self.slowest = 0.0
        self.has_hung = self.is_loaded = False

    def seconds(self) -> float:
        if self.timeout is not None:
            return self.timeout
        if not self.has_hung:
            return DEFAULT_SECONDS
        return min(max(_TIMES_THE_SLOWEST * self.slowest, _LEAST_SECONDS), DEFAULT_SECONDS)

    def within(self, function: Callable[..., V], *args: object) -> V:
        if not self.is_loaded:  # a new process's imports must not count against the call
            call_within(_LOADING_SECONDS, self.load)
            self.is_loaded = True
        seconds, start = self.seconds(), time.monotonic()
        result: V
        try:
            if sys.platform == "win32":  # it has no alarms
                result = call_within(seconds, function, *args)
            else:
                result = call_within(0, _under_alarm, seconds, function, *args)
        except Stopped:
            self.is_loaded = False
            if time.monotonic() - start < seconds:
                raise
            self.has_hung = True
            reason = f"it took more than the timeout of {seconds:.3g} s"
            raise Stopped(reason, reason) from None
        self.slowest = max(self.slowest, time.monotonic() - start)
        return result
