"""The line that shows a command at work."""

import os
import pty
import subprocess
import sys

from conftest import EXACTBETA

SHARED = """
import sys
from exactbeta.running import progress
progress._QUIET, progress._TICK = 0, 0.01
with progress.showing():
    sys.stdin.readline()
    print("done")
"""


def read_until(terminal, ending):
    shown = b""
    while ending not in shown:
        shown += os.read(terminal, 200)
    return shown


def test_a_single_value_shows_progress():
    ours, theirs = pty.openpty()
    command = [*EXACTBETA, "eval", "sum(sin(k^2),k=1..1e8)"]
    with subprocess.Popen(command, stderr=theirs) as parent:
        os.close(theirs)
        try:
            assert read_until(ours, b"]").startswith(b"\rworking [")
        finally:
            parent.kill()
    os.close(ours)


def test_output_takes_the_lines_place():
    ours, theirs = pty.openpty()
    streams = {"stdin": subprocess.PIPE, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([sys.executable, "-c", SHARED], **streams) as parent:
        os.close(theirs)
        shown = read_until(ours, b"]")
        parent.stdin.close()
        shown += read_until(ours, b"done")
    os.close(ours)
    assert parent.returncode == 0
    assert b"\r" + b" " * len("working [00:00]") + b"\rdone" in shown


def test_nothing_is_drawn_without_a_terminal(cli, monkeypatch):
    monkeypatch.setattr(os, "fork", None)
    assert cli("eval", "1/4", "--digits", 2) == (0, "0.25\n", "")


def test_a_progress_bar_on_a_terminal():
    import fcntl
    import pty
    import struct
    import termios

    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
    command = [*EXACTBETA, "table", "gamma", "x=1..1e7", "-o", "t.csv", "--jobs", "1"]
    with subprocess.Popen(command, stderr=theirs) as parent:
        shown = b""
        while b"]" not in shown:
            shown += os.read(ours, 200)
        parent.kill()
    os.close(ours), os.close(theirs)
    assert b"/10000000 [" in shown
