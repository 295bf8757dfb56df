"""The two functions g whose mean over a binomial count the quantities need.

For both, every derivative of even order from 2 up is positive and decreasing on k > 0, and g is
convex and above -1. The bounds in `binomial_sum` and `binomial_moments` rest on that.
"""

from itertools import accumulate
from math import gcd
from operator import mul, sub
from typing import Protocol

from flint import arb, arb_series, ctx, fmpq

from exactbeta.support.work import MEMO

from .balls import HALF, ZERO, Scalar, identity
from .gamma import log_gamma

_SHARED_BITS = 500  # above this a logarithm costs more than looking for factors
# Products of small primes. Each number that shares a part of itself with one is split there.
_PRIMES = 2 * 3 * 5 * 7, 3 * 11 * 13 * 19 * 29 * 37 * 43 * 53, 5 * 17 * 23 * 31 * 41 * 47 * 59 * 61


class _Logs(dict[int, arb]):
    """ln k by k. At high precision a run of numbers is far cheaper through its shared factors."""

    def __missing__(self, k: int) -> arb:
        for primes in _PRIMES:
            if 1 < (factor := gcd(k, primes)) < k:
                value = self[k] = self[factor] + self[k // factor]
                break
        else:
            value = self[k] = arb(k).log()
        return value


def _logs(numbers: range) -> list[arb]:
    """The logarithms of positive whole numbers."""
    if ctx.prec <= _SHARED_BITS or numbers.stop >> 24:  # larger numbers share too few factors
        return [arb(k).log() for k in numbers]
    key = ("values", "logs", ctx.prec)
    logs: _Logs = MEMO.get(key) or MEMO.keep(key, _Logs())
    MEMO.bits += len(numbers) * (ctx.prec + 900)
    return [*map(logs.__getitem__, numbers)]


class Summand(Protocol):
    key: object
    a: Scalar  # this and `power` are the a and d of `binomial_factorial`
    power: int

    def line(self, k: Scalar) -> Scalar:
        """The linear part of its factorial series."""

    def at(self, k: int) -> arb:
        """g(k)."""

    def run(self, start: int, count: int) -> list[arb]:
        """g at `count` consecutive whole numbers."""

    def series(self, point: arb, length: int) -> arb_series:
        """The Taylor series of g about `point`."""


class LogGamma:
    """g(k) = ln Gamma(k + a)."""

    power = 1

    def __init__(self, a: Scalar) -> None:
        self.a = a
        self.key = identity(a)

    def line(self, k: Scalar) -> Scalar:
        return ((2 * arb.pi()).log() - 1) / 2 - k

    def at(self, k: int) -> arb:
        return log_gamma(self.a + k)

    def run(self, start: int, count: int) -> list[arb]:
        first = self.a + start
        if type(first) is fmpq and ctx.prec > _SHARED_BITS:
            p, q = int(first.p), int(first.q)
            unit = _logs(range(q, q + 1))[0]
            steps = [x - unit for x in _logs(range(p, p + count * q, q))]
        else:
            ball = arb(first)
            steps = [(ball + i).log() for i in range(count)]
        # One ln Gamma costs as much as the whole run, so a run starts from its neighbour's end.
        key = ("values", self.key, "ends", ctx.prec)
        ends: dict[int, arb] = MEMO.get(key) or MEMO.keep(key, {})
        if start not in ends and start + count in ends:
            values = [*accumulate(reversed(steps), sub, initial=ends[start + count])][::-1]
        else:
            values = [*accumulate(steps, initial=ends[start] if start in ends else self.at(start))]
        ends[start], ends[start + count] = values[0], values[-1]
        return values[:-1]

    def series(self, point: arb, length: int) -> arb_series:
        return arb_series([point + self.a, 1], prec=length).lgamma()


class XLogX:
    """g(k) = k ln k."""

    key: object = "k ln k"
    a: Scalar = ZERO
    power = 2

    def line(self, k: Scalar) -> Scalar:
        return -HALF

    def at(self, k: int) -> arb:
        return arb(k or 1).log() * k

    def run(self, start: int, count: int) -> list[arb]:
        counts = range(start or 1, start + count)
        return [arb(0)] * (start == 0) + [*map(mul, _logs(counts), counts)]

    def series(self, point: arb, length: int) -> arb_series:
        x = arb_series([point, 1], prec=length)
        return x * x.log()
