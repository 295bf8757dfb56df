"""Small tools for numbers that are either exact rationals or balls."""

import math
from functools import lru_cache
from typing import TypeAlias

from flint import arb, ctx, fmpq

from exactbeta.support import limits
from exactbeta.support.errors import Refused, Unresolved
from exactbeta.support.work import extra_bits, function_cost, spend

Scalar: TypeAlias = fmpq | arb

ZERO, HALF, ONE = fmpq(0), fmpq(1, 2), fmpq(1)
LN2 = math.log(2)
_UNIT = arb(0, 1)
_EXPONENT_BITS = int(limits.VALUE_EXPONENT_DIGITS * math.log2(10))


def magnitude(x: Scalar) -> int:
    """log2 |x| to within 2, for choosing methods and guard bits; 0 for zero."""
    if type(x) is fmpq:
        return x.p.bit_length() - x.q.bit_length() if x else 0
    if not x.is_finite():
        raise Unresolved("an intermediate value has no finite enclosure")
    mantissa, exponent = x.abs_upper().man_exp()
    return int(exponent + mantissa.bit_length())


def rough(x: Scalar | int) -> float:
    """x as a float for estimates, held to sizes whose squares cannot overflow or vanish."""
    value = float(arb(x))
    if 1e-100 < abs(value) < 1e100:
        return value
    if value != value:
        raise Unresolved("an intermediate value has no finite enclosure")
    return math.copysign(min(max(abs(value), 1e-100), 1e100), value)


def plus_minus(bound: arb) -> arb:
    """A ball around zero that holds every error of at most |bound|."""
    return _UNIT * bound


@lru_cache(maxsize=256)
def power_of_two(exponent: int) -> arb:
    return arb((1, exponent))


def identity(x: Scalar) -> object:
    """A hashable key that two scalars share only if they are the same rational or ball."""
    if type(x) is fmpq:
        return int(x.p), int(x.q)
    return x.mid().man_exp(), x.rad().man_exp()


def dyadic(x: arb) -> fmpq | None:
    """The midpoint of x as a rational, unless its exponent is too large to write out."""
    return x.mid().fmpq() if abs(magnitude(x.mid())) < limits.RATIONAL_BITS else None


def log(x: Scalar) -> arb:
    """ln x for x > 0, accurate near 1 too when x is rational."""
    if type(x) is not fmpq:
        result: arb = x.log()
        return result
    ball = arb(x)
    return arb(x - ONE).log1p() if 0.9 < float(ball) < 1.1 else ball.log()


def exp(x: Scalar) -> arb:
    """e^x, refusing a result whose exponent is past the limit."""
    ball = arb(x)
    if abs(float(ball)) < 256:
        return ball.exp()
    if not ball.rel_accuracy_bits() > 0:
        raise Unresolved("an exponent is not known well enough")
    size = magnitude(x)
    if size > _EXPONENT_BITS:
        raise Refused(
            f"a value's exponent would pass the limit of {limits.VALUE_EXPONENT_DIGITS} digits"
        )
    with extra_bits(size):
        spend(function_cost(ctx.prec))
        return arb(x).exp()
