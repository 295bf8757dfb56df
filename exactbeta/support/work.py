"""The state that kernels share: the working precision and a meter of estimated work.

Both are global to the process, as `flint.ctx` is, so they are used only while `LOCK` is held.
"""

import os
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from flint import ctx

from . import limits
from .errors import Refused

V = TypeVar("V")

LOCK = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=LOCK.acquire, after_in_parent=LOCK.release, after_in_child=LOCK.release
    )


class OutOfWork(Refused):
    """The next step would pass the allowance of work."""


class Lengthy(Exception):
    """The value costs more than the caller wants to spend in this process."""


class extra_bits:
    """Raise the working precision inside a `with` block."""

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


class Meter:
    """Adds up estimates of work, in nominal microseconds, before the work is done.

    It refuses what would pass `allowance`, and calls `when_costly` once when a value turns out to
    be worth a look in the disk cache. Past `hurry` it raises `Lengthy`.
    """

    __slots__ = ("allowance", "hurry", "spent", "when_costly")

    def __init__(self) -> None:
        self.spent = 0.0
        self.allowance = float("inf")
        self.hurry = float("inf")
        self.when_costly: Callable[[], None] | None = None

    def spend(self, cost: float) -> None:
        self.spent += cost
        if self.spent > limits.WORTH_STORING:
            if self.when_costly is not None:
                notify, self.when_costly = self.when_costly, None
                notify()
            if self.spent > self.hurry:
                raise Lengthy
            if self.spent > self.allowance:
                if self.spent > limits.WORK:
                    raise OutOfWork("it would take more than the limit of about an hour of work")
                raise OutOfWork("a sign inside it would take more than a few seconds to tell")


METER = Meter()
spend = METER.spend


def in_a_hurry(allowance: float, function: Callable[..., V], *args: object) -> V:
    """function(*args), or `Lengthy` as soon as one value is estimated to cost more than this."""
    with LOCK:
        saved, METER.hurry = METER.hurry, allowance
        try:
            return function(*args)
        finally:
            METER.hurry = saved


def product_cost(prec: int) -> float:
    """Nominal microseconds for one multiplication of balls."""
    return 0.11 + float((prec / 3600) ** 1.5)


def function_cost(prec: int) -> float:
    """Nominal microseconds for one logarithm or exponential."""
    return 0.3 + float((prec / 370) ** 1.55)


class Memo:
    """Values that neighbouring cells of a table share, forgotten when they fill about 25 MB."""

    CAPACITY = 200_000_000  # bits

    def __init__(self) -> None:
        self.values: dict[Any, Any] = {}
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


MEMO = Memo()
