import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest
from flint import ctx

from exactbeta import cli as command
from exactbeta.support.work import MEMO

os.environ["EXACTBETA_CACHE"] = "off"

ROOT = Path(__file__).parent.parent
EXACTBETA = [sys.executable, "-m", "exactbeta"]


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    ctx.prec = 53
    MEMO.clear()


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run the command in this process."""

    def run(*args):
        monkeypatch.setattr(sys, "argv", ["exactbeta", *map(str, args)])
        return Result(command._status(), *capsys.readouterr())

    return run


def process(*args, env=(), timeout=120, **options):
    """Run the command as its own process."""
    done = subprocess.run(
        [*EXACTBETA, *map(str, args)],
        capture_output=True,
        text=True,
        env=os.environ | dict(env),
        timeout=timeout,
        **options,
    )
    return Result(done.returncode, done.stdout, done.stderr)


@pytest.fixture
def start():
    started = []

    def run(*args, **options):
        options |= {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
        started.append(subprocess.Popen([*map(str, args)], **options))
        return started[-1]

    yield run
    for each in started:
        with suppress(ProcessLookupError):
            os.killpg(each.pid, signal.SIGKILL)
        each.communicate()
