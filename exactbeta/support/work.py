"""The state of an evaluation: precision, lock, meter, memo and the budget of a closed form.

flint's precision is global to the process, so the rest is too. It is all read and changed only
inside a `scope`, which holds the lock and puts everything back as it was.
"""

import math
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar

from flint import ctx

from . import limits
from .errors import Refused

V = TypeVar("V")
_TOO_LONG = "it would take more than the limit of about an hour of work"
_TOO_LONG_FOR_A_SIGN = "it would take more than the limit of a few seconds for a sign or a form"


class OutOfWork(Refused):
    """The next step would pass the allowance of work, or the limit of precision."""


class Postponed(Exception):
    """The work has passed the ceiling at which the caller wanted to think again."""


class Memo:
    """Values that neighbouring cells of a table share, forgotten when they fill about 25 MB."""

    CAPACITY = 200_000_000  # bits

    def __init__(self) -> None:
        self.values: dict[object, Any] = {}
        self.get = self.values.get
        self.bits = 0

    def keep(self, key: object, value: V, balls: int = 1) -> V:
        size = balls * (ctx.prec + 900) + 3000
        if self.bits + size > self.CAPACITY:
            self.clear()
        self.bits += size
        self.values[key] = value
        return value

    def clear(self) -> None:
        self.values.clear()
        self.bits = 0


class Hints(Protocol):
    """A place that outlasts the process, for what a search found. What is read is not trusted."""

    def read(self, key: str) -> str | None: ...
    def write(self, key: str, text: str) -> None: ...


class Work:
    """Work is in nominal microseconds, estimated before it is done, and never read off a clock."""

    __slots__ = ("allowance", "budget", "ceiling", "hints", "lock", "memo", "repeats", "spent")

    def __init__(self) -> None:
        self.lock, self.memo = threading.RLock(), Memo()
        self.spent = 0.0  # since the innermost scope began
        self.allowance = math.inf  # past it, a value is refused
        self.ceiling = math.inf  # past it, the work is handed back to the caller
        self.repeats = 1.0  # how many times the loops around the present step will take its like
        self.budget = 0  # digits allowed to the closed form that is being built
        self.hints: Hints | None = None  # while the disk cache is in use

    def spend(self, cost: float) -> None:
        self.spent = spent = self.spent + cost
        if spent > self.ceiling and self.ceiling <= self.allowance:
            raise Postponed
        if spent > self.allowance:
            self.spent = min(spent, self.allowance + 1)  # the step is not taken
            raise OutOfWork(_TOO_LONG if spent > limits.WORK else _TOO_LONG_FOR_A_SIGN)


WORK = Work()
MEMO, spend = WORK.memo, WORK.spend
if hasattr(os, "register_at_fork"):
    _lock = WORK.lock
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


class scope:
    """The state for a `with` block, with a meter that starts at 0.

    What is spent inside counts outside too, and an outer ceiling still holds.
    """

    __slots__ = ("allowance", "ceiling", "precision", "saved")

    def __init__(
        self, precision: int = 0, allowance: float = math.inf, ceiling: float = math.inf
    ) -> None:
        self.precision, self.allowance, self.ceiling = precision, allowance, ceiling

    def __enter__(self) -> None:
        work = WORK
        work.lock.acquire()
        self.saved = ctx.prec, ctx.cap, work.spent, work.allowance, work.ceiling, work.budget
        left = work.ceiling - work.spent
        work.ceiling = left if left < self.ceiling else self.ceiling
        work.spent, work.allowance = 0.0, self.allowance
        if self.precision:
            ctx.prec = self.precision

    def __exit__(self, *error: object) -> None:
        work = WORK
        ctx.prec, ctx.cap, spent, work.allowance, work.ceiling, work.budget = self.saved
        work.spent += spent
        work.lock.release()


@contextmanager
def unmetered() -> Iterator[None]:
    """For work of a bounded size whose result is kept. Its users pay for it, each time."""
    work = WORK
    saved = work.spent, work.allowance, work.ceiling
    work.allowance = work.ceiling = math.inf
    try:
        yield
    finally:
        work.spent, work.allowance, work.ceiling = saved


class one_of:
    """One of `count` like steps, in a `with` block. It is refused if they could not all be taken.

    So loops inside loops are refused at their first step, and not after an hour.
    """

    __slots__ = ("count", "saved")

    def __init__(self, count: int) -> None:
        self.count = count

    def __enter__(self) -> None:
        work = WORK
        self.saved = work.allowance, work.repeats
        work.repeats *= min(self.count, limits.WORK)
        work.allowance = min(work.allowance, work.spent + limits.WORK / work.repeats)

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if type(error) is OutOfWork and WORK.allowance < min(WORK.spent, self.saved[0]):
            error.args = (_TOO_LONG,)
        WORK.allowance, WORK.repeats = self.saved


class extra_bits:
    """Raise the working precision inside a `with` block, within a scope."""

    __slots__ = ("bits", "saved")

    def __init__(self, bits: int) -> None:
        self.bits = bits

    def __enter__(self) -> None:
        self.saved = ctx.prec
        if self.saved + self.bits > limits.PRECISION:
            raise OutOfWork(f"it needs more than the limit of {limits.PRECISION} bits of precision")
        ctx.prec = self.saved + self.bits

    def __exit__(self, *error: object) -> None:
        ctx.prec = self.saved


def product_cost(prec: int) -> float:
    """Nominal microseconds for one multiplication of balls."""
    return 0.11 + float((prec / 3600) ** 1.5)


def function_cost(prec: int) -> float:
    """Nominal microseconds for one logarithm or exponential."""
    return 0.3 + float((prec / 370) ** 1.55)


def series_cost(length: int, prec: int) -> float:
    """Nominal microseconds for one quotient of power series, as measured from 40 to 8,000 terms."""
    size = length * (prec + 300)
    return math.inf if size > limits.SERIES_BITS else float(size**1.1 / 480)
