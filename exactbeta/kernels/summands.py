"""The two functions g whose mean over a binomial count the quantities need.

For both, every derivative of even order from 2 up is positive and decreasing on k > 0, and g is
convex and above -1. The bounds in `binomial_sum` and `binomial_moments` rest on that.
"""

from itertools import accumulate
from typing import Protocol

from flint import arb, arb_series, ctx, fmpq, fmpz

from exactbeta.support.work import MEMO

from .balls import Scalar, identity
from .gamma import log_gamma


def _log_whole(k: int) -> arb:
    """ln k. At high precision a run of numbers is far cheaper through the primes that it shares."""
    if ctx.prec <= 1000 or k >> 26:
        return arb(k).log()
    total = arb(0)
    for prime, count in fmpz(k).factor():
        key = ("values", int(prime), ctx.prec)
        known = MEMO.get(key)
        total += count * (MEMO.keep(key, arb(prime).log()) if known is None else known)
    return total


class Summand(Protocol):
    key: object

    def at(self, k: int) -> arb:
        """g(k)."""

    def run(self, start: int, count: int) -> list[arb]:
        """g at `count` consecutive whole numbers."""

    def series(self, point: arb, length: int) -> arb_series:
        """The Taylor series of g about `point`."""


class LogGamma:
    """g(k) = ln Gamma(k + a)."""

    def __init__(self, a: Scalar) -> None:
        self.a = a
        self.key = identity(a)

    def at(self, k: int) -> arb:
        return log_gamma(self.a + k)

    def run(self, start: int, count: int) -> list[arb]:
        first = self.a + start
        if type(first) is fmpq and first.height_bits() < 24 and ctx.prec > 1000:
            p, q = int(first.p), int(first.q)
            steps = [_log_whole(p + i * q) - _log_whole(q) for i in range(count - 1)]
        else:
            ball = arb(first)
            steps = [(ball + i).log() for i in range(count - 1)]
        return list(accumulate(steps, initial=self.at(start)))

    def series(self, point: arb, length: int) -> arb_series:
        return arb_series([point + self.a, 1], prec=length).lgamma()


class XLogX:
    """g(k) = k ln k."""

    key: object = "k ln k"

    def at(self, k: int) -> arb:
        return _log_whole(k or 1) * k

    def run(self, start: int, count: int) -> list[arb]:
        return [self.at(k) for k in range(start, start + count)]

    def series(self, point: arb, length: int) -> arb_series:
        x = arb_series([point, 1], prec=length)
        return x * x.log()
