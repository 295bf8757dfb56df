"""Clocks and printing."""

import math
import multiprocessing
import os
import subprocess
import sys
import time

from exactbeta.support.work import MEMO

FAILED = 5.0  # seconds charged to a peer that fails, hangs or is wrong
COMMAND = os.path.join(os.path.dirname(sys.executable), "exactbeta")


def seconds(function, before=MEMO.clear, budget=0.15):
    """The best time of a call. exactbeta's in-process memo is emptied before each."""
    best, spent, runs = math.inf, 0.0, 0
    while runs < 2 or (spent < budget and runs < 200):
        before()
        start = time.perf_counter()
        function()
        took = time.perf_counter() - start
        best, spent, runs = min(best, took), spent + took, runs + 1
        if took > 1:
            break
    return best


def _measure(function, pipe, budget):
    try:
        result = function()
        pipe.send(result)
        pipe.send(seconds(function, budget=budget))
    except Exception:  # a peer may raise anything
        pipe.send(None)


def peer_seconds(function, expected, limit=FAILED, budget=0.15):
    """A peer's time, or None if it fails, takes longer than `limit`, or has a wrong answer."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    child = context.Process(target=_measure, args=(function, theirs, budget))
    child.start()
    theirs.close()
    try:
        result = ours.recv() if ours.poll(limit) else None
        return ours.recv() if result and agrees(result, expected) else None
    except EOFError:
        return None
    finally:
        child.kill()
        child.join()


def agrees(found, expected):
    """Whether two printed numbers agree in all but the last five digits."""
    import mpmath

    digits = len(expected.partition("e")[0].replace(".", "").lstrip("-0"))
    with mpmath.workdps(len(expected) + 10):
        right = mpmath.mpf(expected)
        return abs(mpmath.mpf(found) - right) <= abs(right) * mpmath.mpf(10) ** (5 - digits)


def command_seconds(*args, repeat=3, program=COMMAND, **environment):
    """The best wall time of a whole command."""
    best = math.inf
    for _ in range(repeat):
        start = time.perf_counter()
        done = subprocess.run(
            [program, *args],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=os.environ | environment,
        )
        best = min(best, time.perf_counter() - start)
        if done.returncode > 1:
            raise RuntimeError(done.stderr.decode())
    return best


def geometric_mean(values):
    values = list(values)
    return math.exp(sum(map(math.log, values)) / len(values))


def short(number):
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def ms(time):
    return "-" if time is None else short(time * 1e3)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells):
    row(*cells)
    print("|:--" + "|--:" * (len(cells) - 1) + "|")
