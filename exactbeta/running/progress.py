"""The line on a terminal that shows a command at work: its time so far, and any count of rows.

A child process draws it. A thread would make forks unsafe, and a signal's handler would wait for a
long call into Arb to return. The two share a few numbers, and take turns at the terminal.
"""

import math
import mmap
import os
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import NoReturn, TextIO, cast

_QUIET = 1.0  # seconds without output before the line appears; a quick command shows none
_TICK = 0.2  # seconds between drawings
_COLUMNS = 80  # if the terminal does not say
# The shared numbers: the width of what is drawn, the time of the last output, and the rows.
_DRAWN, _WRITTEN, _DONE, _TOTAL, _COUNTING_SINCE = _FIELDS = range(5)


def _is_in_background(terminal: int) -> bool:
    try:
        return os.tcgetpgrp(terminal) != os.getpgrp()
    except OSError:  # it is not our controlling terminal, so it has no jobs of ours
        return False


class Line:
    def __init__(self, terminal: int, lock: int) -> None:
        """`lock` is the descriptor of any file. Its lock ends with the process that holds it."""
        self._terminal, self._lock = terminal, lock
        self._shared = memoryview(mmap.mmap(-1, 8 * len(_FIELDS))).cast("d")
        self._start = self._shared[_WRITTEN] = time.monotonic()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        import fcntl  # which, like fork, Windows lacks

        fcntl.lockf(self._lock, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.lockf(self._lock, fcntl.LOCK_UN)

    def count(self, done: int, total: int | None) -> None:
        """Rows that are done; 0 starts a new count, and 0 of None ends it."""
        if not done:
            self._shared[_COUNTING_SINCE] = time.monotonic()
        self._shared[_DONE], self._shared[_TOTAL] = float(done), float(total or 0)

    def _text(self) -> str:
        from tqdm import tqdm

        now, done, total = time.monotonic(), int(self._shared[_DONE]), int(self._shared[_TOTAL])
        width = (os.get_terminal_size(self._terminal).columns or _COLUMNS) - 1
        if not (done or total):
            return f"working [{tqdm.format_interval(now - self._start)}]"[:width]
        seconds = now - self._shared[_COUNTING_SINCE]
        return str(tqdm.format_meter(done, total or None, seconds, width, ascii=True, unit=" rows"))

    def _is_quiet(self) -> bool:
        return time.monotonic() > self._shared[_WRITTEN] + _QUIET

    def _draw(self, text: str) -> None:
        """In place of what was drawn. The cursor is left at the start of the line."""
        if text or self._shared[_DRAWN]:
            os.write(self._terminal, f"\r{text.ljust(int(self._shared[_DRAWN]))}\r".encode())
            self._shared[_DRAWN] = float(len(text))

    def keep_drawing(self, parent: int) -> NoReturn:
        try:
            while os.getppid() == parent:
                # A job in the background would draw over what is being typed.
                if self._is_quiet() and not _is_in_background(self._terminal):
                    text = self._text()
                    with self._turn():
                        if self._is_quiet():
                            self._draw(text)
                time.sleep(_TICK)
        finally:
            os._exit(0)

    def write(self, stream: TextIO, text: str) -> int:
        """Other output takes the line's place. The line never covers one that is unfinished."""
        with self._turn():
            self._draw("")
            written = stream.write(text)
            stream.flush()
            if text:
                self._shared[_WRITTEN] = time.monotonic() if text.endswith("\n") else math.inf
        return written

    def end(self, child: int) -> None:
        with self._turn():
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            self._draw("")


class _Sharing:
    """A stream to the terminal, which clears the line before it writes."""

    def __init__(self, stream: TextIO, line: Line) -> None:
        self._stream, self.line = stream, line

    def write(self, text: str) -> int:
        return self.line.write(self._stream, text)

    def __getattr__(self, name: str) -> object:
        return getattr(self._stream, name)


def current() -> Line | None:
    """The line of the command that is running, if it has one."""
    return sys.stderr.line if isinstance(sys.stderr, _Sharing) else None


@contextmanager
def showing() -> Iterator[None]:
    """Show progress during a `with` block. Stderr must be a terminal."""
    with ExitStack() as stack:
        try:
            lock = stack.enter_context(tempfile.TemporaryFile())
            line, parent = Line(sys.stderr.fileno(), lock.fileno()), os.getpid()
            child = os.fork()
        except OSError:  # the work matters more than its progress
            pass
        else:
            if not child:
                os.closerange(0, 2)  # or a pipe's reader would wait for this process too
                line.keep_drawing(parent)
            stack.callback(line.end, child)
            stack.enter_context(redirect_stderr(cast(TextIO, _Sharing(sys.stderr, line))))
            if sys.stdout.isatty():
                stack.enter_context(redirect_stdout(cast(TextIO, _Sharing(sys.stdout, line))))
        yield
